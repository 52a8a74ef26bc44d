// The host loops of one reduction.
#pragma once

#include <atomic>

#include "gpukit/array/detail/unbounded.hpp"
#include "gpukit/array/host/columns.hpp"
#include "gpukit/array/host/lines.hpp"
#include "gpukit/array/host/transform.hpp"
#include "gpukit/array/host/vector_kernels.hpp"

namespace gpukit::host {

/// Independent accumulators let the compiler vectorise without reordering anything itself.
template <class Fold, class... X>
[[gnu::noinline]] typename Fold::State fold_interleaved(LocalCopy<Fold> fold, Index n, Index first,
                                                        const X*... in) {
  using State = typename Fold::State;
  constexpr Index most_ways = std::max<Index>(256 / sizeof(State), 2);
  const Index ways = std::min(n, most_ways);
  alignas(64) char bytes[most_ways * sizeof(State)];
  auto* states = reinterpret_cast<State*>(bytes);
  states[0] = fold.lift(first, in[0]...);
  for (Index w = 1; w < ways; ++w) states[w] = fold.lift(first + w, in[w]...);
  Index i = ways;
  for (; i + most_ways <= n; i += most_ways) {
#ifndef __CUDACC__
#pragma GCC unroll 1
#endif
    for (Index w = 0; w < most_ways; ++w) {
      states[w] = fold.combine(states[w], fold.lift(first + i + w, in[i + w]...));
    }
  }
  State state = states[0];
  for (Index w = 1; w < ways; ++w) state = fold.combine(state, states[w]);
  for (; i < n; ++i) state = fold.combine(state, fold.lift(first + i, in[i]...));
  return state;
}

/// Of `n >= 1` adjacent elements, in any order, and without the fold's start.
template <class Fold, class... X>
typename Fold::State fold_row(const Fold& fold, Index n, Index first, const X*... in) {
  if constexpr (HasVectorFold<Fold, const X...>) {
    return vector_fold(fold, {n, first}, in...);
  } else {
    return fold_interleaved<Fold>(fold, n, first, in...);
  }
}

/// What reductions and scans share: combining elements into states.
template <class Fold, bool Commutes, class... In>
class FoldKernel : public LineKernel {
 protected:
  using State = typename Fold::State;
  using Pointers = detail::Pointers<1 + sizeof...(In)>;
  static constexpr bool has_simd = HasVectorFold<Fold, typename In::Element...>;
  static constexpr bool has_column_fold = HasColumnFold<Fold, typename In::Element...>;

  FoldKernel(const LinePlan& plan, const Fold& fold) : plan_(plan), fold_(fold) {
    state_bytes = sizeof(State);
    is_simd = has_simd;
    has_columns = has_column_fold;
  }
  ~FoldKernel() = default;

  /// Visits the part of one lane's line that the tile covers.
  template <class Visit>
  void for_each_block_of(const LaneTile& tile, Index lane, const Visit& visit) const {
    const Index* strides = plan_.line.strides[0];
    const Pointers line = Pointers::from(tile.start).moved(plan_.lanes.strides[0], lane);
    if (plan_.line.rank > 1) return for_each_block(plan_.line, line.at, tile.along, visit);
    const Pointers start = line.moved(strides, tile.along.begin);
    visit(Block{start.at, tile.along.begin, 1, tile.along.size(), strides, strides});
  }

  const LinePlan& plan_;
  const Fold& fold_;

 private:
  void start(void* states, Index count) const final {
    const State value = fold_.start;
    for (Index i = 0; i < count; ++i) static_cast<State*>(states)[i] = value;
  }

  void prepend(const void* earlier, void* later, Index count) const final {
    auto* states = static_cast<State*>(later);
    for (Index i = 0; i < count; ++i) {
      states[i] = fold_.combine(static_cast<const State*>(earlier)[i], states[i]);
    }
  }

  void accumulate(const LaneTile& tile, void* erased, bool fresh) const final {
    auto* states = static_cast<State*>(erased);
    if (tile.across) {
      if constexpr (has_column_fold) {
        return accumulate_columns<In...>(tile, states, fresh);
      } else {
        return accumulate_across(tile, states, fresh);
      }
    }
    if constexpr (has_simd) {
      if (tile.lanes > 1 && tile.along.size() > 0 && (In::is_unit(plan_.line.strides[0]) && ...)) {
        return accumulate_rows(tile, states, fresh);
      }
    }
    for (Index lane = 0; lane < tile.lanes; ++lane) {
      bool unset = fresh;
      for_each_block_of(tile, lane, [&](const Block& block) {
        accumulate_block(block, states[lane], std::exchange(unset, false));
      });
    }
  }

  void accumulate_rows(const LaneTile& tile, State* states, bool fresh) const {
    const Row row{tile.along.size(), tile.along.begin};
    const Pointers first = Pointers::from(tile.start).moved(plan_.line.strides[0], row.first);
    for (Index lane = 0; lane < tile.lanes; ++lane) {
      const State next =
          vector_fold(fold_, row, In::in(first.moved(plan_.lanes.strides[0], lane))...);
      states[lane] = fresh ? next : fold_.combine(states[lane], next);
    }
  }

  template <class Only>
  void accumulate_columns(const LaneTile& tile, State* states, bool fresh) const {
    using X = std::remove_const_t<typename Only::Element>;
    const Lanes lanes{
        tile.start[1], tile.lanes, plan_.lanes.strides[0][1], tile.along, plan_.line.strides[0][1],
        sizeof(X)};
    for_each_columns(lanes, [&](const Columns& part) {
      const simd::Matrix<char>& x = part.matrix;
      alignas(64) State results[simd::most_columns];
      column_fold(fold_,
                  simd::Matrix<X>{reinterpret_cast<const X*>(x.first), x.rows, x.columns, x.pitch},
                  results);
      State* own = states + part.lane;
      const Index count = part.lanes;
      for (Index k = 0; k < part.period; ++k) {
        const bool starts = fresh && part.position + k == tile.along.begin;
        for (Index i = 0; i < count; ++i) {
          State next = results[k * count + i];
          if constexpr (!std::is_arithmetic_v<State>) {
            next.position = part.position + next.position * part.period + k;
          }
          own[i] = starts ? next : fold_.combine(own[i], next);
        }
      }
    });
  }

  void accumulate_across(const LaneTile& tile, State* states, bool fresh) const {
    LocalCopy<Fold> fold = fold_;
    const Index* strides = plan_.lanes.strides[0];
    const Index lanes = tile.lanes;
    for (Index j = tile.along.begin; j < tile.along.end; ++j, fresh = false) {
      const Pointers p = Pointers::from(tile.start).moved(plan_.line.strides[0], j);
      if (!fresh && (In::is_unit(strides) && ...)) {
        GPUKIT_INDEPENDENT_LOOP
        for (Index i = 0; i < lanes; ++i) {
          states[i] = fold.combine(states[i], fold.lift(j, In::in(p)[i]...));
        }
        continue;
      }
      for (Index i = 0; i < lanes; ++i) {
        const State next = fold.lift(j, *In::in(p.moved(strides, i))...);
        states[i] = fresh ? next : fold.combine(states[i], next);
      }
    }
  }

  [[gnu::noinline]] void accumulate_block(const Block& block, State& state, bool fresh) const {
    const bool down = Commutes && block.columns < shortest_vector_row && block.rows > block.columns;
    const Index runs = down ? block.columns : block.rows;
    for (Index run = 0; run < runs; ++run, fresh = false) {
      const auto p =
          Pointers::from(block.start).moved(down ? block.strides : block.row_strides, run);
      const State next =
          fold_run(p, down ? block.row_strides : block.strides, down ? block.rows : block.columns,
                   block.first + run * (down ? 1 : block.columns), down ? block.columns : 1);
      state = fresh ? next : fold_.combine(state, next);
    }
  }

  /// Of `n >= 1` elements, whose positions go from `first` in steps of `step`.
  State fold_run(const Pointers& p, const Index* strides, Index n, Index first, Index step) const {
    if constexpr (Commutes) {
      if (n >= shortest_vector_row && step == 1 && (In::is_unit(strides) && ...)) {
        return fold_row(fold_, n, first, In::in(p)...);
      }
    }
    if constexpr (has_simd && is_comparison<decltype(Fold::operation)>) {
      if (n >= 4 * shortest_vector_row) return fold_gathered<In...>(p, strides, n, first, step);
    }
    const auto lifted = [&](Index i) -> State {
      return fold_.lift(first + i * step, *In::in(p.moved(strides, i))...);
    };
    // Grouping by four keeps the order, and leaves only one step in four waiting for the last.
    State state = lifted(0);
    Index i = 1;
    for (; i + 4 <= n; i += 4) {
      const State left = fold_.combine(lifted(i), lifted(i + 1));
      const State right = fold_.combine(lifted(i + 2), lifted(i + 3));
      state = fold_.combine(state, fold_.combine(left, right));
    }
    for (; i < n; ++i) state = fold_.combine(state, lifted(i));
    return state;
  }

  template <class Only>
  State fold_gathered(const Pointers& p, const Index* strides, Index n, Index first,
                      Index step) const {
    constexpr Index piece = 512;
    alignas(64) std::remove_const_t<typename Only::Element> gathered[piece];
    State state = fold_.lift(first, *Only::in(p));
    for (Index i = 0; i < n; i += piece) {
      const Index count = std::min(piece, n - i);
      for (Index j = 0; j < count; ++j) gathered[j] = *Only::in(p.moved(strides, i + j));
      State next = vector_fold(fold_, {count, i}, gathered);
      if constexpr (!std::is_arithmetic_v<State>) next.position = first + next.position * step;
      state = fold_.combine(state, next);
    }
    return state;
  }
};

template <class Fold, class Out, class... In>
class ReductionKernel final : public FoldKernel<Fold, true, In...> {
 public:
  static constexpr bool can_leave_range = detail::can_leave_range<Fold, typename In::Element...>;

  ReductionKernel(const LinePlan& plan, const Fold& fold)
      : FoldKernel<Fold, true, In...>(plan, fold) {}

  void write(const LaneTile& tile, void* states) const override {
    using Result = typename Out::Element;
    const LinePlan& plan = this->plan_;
    for (Index lane = 0; lane < tile.lanes; ++lane) {
      const auto& state = static_cast<const typename Fold::State*>(states)[lane];
      *reinterpret_cast<Result*>(tile.start[0] + lane * plan.lanes.strides[0][0]) =
          static_cast<Result>(this->fold_.finish(state, plan.line.size));
    }
    if constexpr (can_leave_range) {
      Index in_range = 0;
      for (Index lane = 0; lane < tile.lanes; ++lane) {
        const auto& state = static_cast<const typename Fold::State*>(states)[lane];
        in_range += detail::is_in_range<decltype(Fold::operation)>(state) ? 1 : 0;
      }
      if (in_range != tile.lanes) left_range_.store(true, std::memory_order_relaxed);
    }
  }

  /// Whether any result that was written may be spoilt by a part that overflowed or underflowed.
  bool left_range() const { return left_range_; }

 private:
  mutable std::atomic<bool> left_range_ = false;
};

template <class Fold, class Out, class... In>
void reduce(const Pool& pool, const LinePlan& plan, const Fold& fold,
            [[maybe_unused]] detail::Slots<Out, In...> slots) {
  using Kernel = ReductionKernel<Fold, Out, In...>;
  const Kernel kernel(plan, fold);
  run_reduction(pool, plan, kernel);
  if constexpr (Kernel::can_leave_range) {
    if (!kernel.left_range()) return;
    host::reduce(pool, plan, detail::unbounded<typename In::Element...>(fold), slots);
  }
}

}  // namespace gpukit::host
