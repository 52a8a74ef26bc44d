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

// These two take the states of lines of elements `X`, without the fold's start.

/// False if a part may have overflowed or underflowed where the result does not.
template <class Fold, class... X>
bool are_in_range([[maybe_unused]] const Fold& fold,
                  [[maybe_unused]] const typename Fold::State* states,
                  [[maybe_unused]] Index count) {
  Index spoilt = 0;
  if constexpr (detail::can_leave_range<Fold, X...>) {
    for (Index i = 0; i < count; ++i) {
      const auto total = fold.combine(fold.start, states[i]);
      spoilt += detail::is_in_range<decltype(Fold::operation)>(total) ? 0 : 1;
    }
  }
  return spoilt == 0;
}

template <class Fold, class Result>
[[gnu::always_inline]] inline void write_results(const Fold& given, Result* out,
                                                 const typename Fold::State* states, Index count,
                                                 Index length) {
  LocalCopy<Fold> fold = given;
  GPUKIT_INDEPENDENT_LOOP
  for (Index i = 0; i < count; ++i) {
    out[i] = static_cast<Result>(fold.finish(fold.combine(fold.start, states[i]), length));
  }
}

/// What reductions and scans share: combining elements into states.
template <class Fold, bool Commutes, class... In>
class FoldKernel : public LineKernel {
 protected:
  using State = typename Fold::State;
  using Pointers = detail::Pointers<1 + sizeof...(In)>;
  static constexpr bool has_simd = HasVectorFold<Fold, typename In::Element...>;
  static constexpr bool has_matrix_folds = HasMatrixFolds<Fold, typename In::Element...>;

  FoldKernel(const LinePlan& plan, const Fold& fold) : plan_(plan), fold_(fold) {
    state_bytes = sizeof(State);
    is_simd = has_simd;
    has_matrix_kernels = has_matrix_folds;
  }
  ~FoldKernel() = default;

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
      if constexpr (has_matrix_folds) {
        return accumulate_columns<In...>(tile, states, fresh);
      } else {
        return accumulate_across(tile, states, fresh);
      }
    }
    if (tile.lanes > 1) return accumulate_rows(tile, states, fresh);
    for_each_block(plan_.line, tile.start, tile.along, [&](const Block& block) {
      accumulate_block(block, *states, std::exchange(fresh, false));
    });
  }

  /// Where there are several lines, each has one dimension.
  [[gnu::noinline]] void accumulate_rows(const LaneTile& tile, State* states, bool fresh) const {
    const Row row{tile.along.size(), tile.along.begin};
    const Index* steps = plan_.line.strides[0];
    const Index* strides = plan_.lanes.strides[0];
    const Pointers first = Pointers::from(tile.start).moved(steps, row.first);
    const bool is_adjacent = (In::is_unit(steps) && ...);
    if constexpr (has_matrix_folds) {
      if (is_adjacent && fresh && row.n >= simd::fewest_columns) {
        return row_fold(fold_, matrix_at<In>(first.at[1], tile.lanes, row.n, strides[1])...,
                        row.first, states);
      }
    }
    const auto fold_line = [&](const Pointers& p) -> State {
      if constexpr (has_simd) {
        if (is_adjacent) return vector_fold(fold_, row, In::in(p)...);
      }
      return fold_run(p, steps, row.n, row.first, 1);
    };
    for (Index lane = 0; lane < tile.lanes; ++lane) {
      const State next = fold_line(first.moved(strides, lane));
      states[lane] = fresh ? next : fold_.combine(states[lane], next);
    }
  }

  /// The pitch is in bytes.
  template <class Only, class X = std::remove_const_t<typename Only::Element>>
  static simd::Matrix<X> matrix_at(const char* first, Index rows, Index columns, Index pitch) {
    return {reinterpret_cast<const X*>(first), rows, columns, pitch / Index{sizeof(X)}};
  }

  template <class Only>
  void accumulate_columns(const LaneTile& tile, State* states, bool fresh) const {
    const Lanes lanes{tile.start[1],
                      tile.lanes,
                      plan_.lanes.strides[0][1],
                      tile.along,
                      plan_.line.strides[0][1],
                      sizeof(typename Only::Element)};
    for_each_columns(lanes, [&](const Columns& part) {
      const auto x = matrix_at<Only>(part.first, part.rows, part.columns, part.pitch);
      const bool starts = fresh && part.position == tile.along.begin;
      if (starts && part.columns == part.lanes) {
        column_fold(fold_, x, part.position, states + part.lane);
      } else {
        combine_columns(part, x, states + part.lane, starts);
      }
    });
  }

  template <class X>
  [[gnu::noinline]] void combine_columns(const Columns& part, const simd::Matrix<X>& x,
                                         State* states, bool fresh) const {
    alignas(64) State results[most_tile_lanes];
    column_fold(fold_, x, 0, results);
    const Index lanes = part.lanes;
    if constexpr (!std::is_arithmetic_v<State>) {
      for (Index k = 0; k < part.period; ++k) {
        for (State& own : std::span(results + k * lanes, lanes)) {
          own.position = part.position + own.position * part.period + k;
        }
      }
    }
    for (Index half = part.period / 2 * lanes; half >= lanes; half /= 2) {
      GPUKIT_INDEPENDENT_LOOP
      for (Index i = 0; i < half; ++i) results[i] = fold_.combine(results[i], results[half + i]);
    }
    for (Index i = 0; i < lanes; ++i) {
      states[i] = fresh ? results[i] : fold_.combine(states[i], results[i]);
    }
  }

  void accumulate_across(const LaneTile& tile, State* states, bool fresh) const {
    LocalCopy<Fold> fold = fold_;
    // A copy, which no store to a state can alias.
    Index strides[1 + sizeof...(In)];
    std::copy_n(plan_.lanes.strides[0], 1 + sizeof...(In), strides);
    const Index lanes = tile.lanes;
    for (Index j = tile.along.begin; j < tile.along.end; ++j, fresh = false) {
      const Pointers p = Pointers::from(tile.start).moved(plan_.line.strides[0], j);
      const auto lifted = [&](Index i) { return fold.lift(j, *In::in(p.moved(strides, i))...); };
      if (fresh) {
        for (Index i = 0; i < lanes; ++i) states[i] = lifted(i);
      } else if ((In::is_unit(strides) && ...)) {
        GPUKIT_INDEPENDENT_LOOP
        for (Index i = 0; i < lanes; ++i) {
          states[i] = fold.combine(states[i], fold.lift(j, In::in(p)[i]...));
        }
      } else {
        GPUKIT_INDEPENDENT_LOOP
        for (Index i = 0; i < lanes; ++i) states[i] = fold.combine(states[i], lifted(i));
      }
    }
  }

  [[gnu::noinline]] void accumulate_block(const Block& block, State& state, bool fresh) const {
    // Short rows are folded down their columns, in bands that stay in the first-level cache.
    constexpr Index band = 256;
    const bool down = Commutes && block.columns < shortest_vector_row && block.rows > block.columns;
    for (Index top = 0; top < block.rows; top += down ? band : 1) {
      const Pointers row = Pointers::from(block.start).moved(block.row_strides, top);
      const Index n = down ? std::min(band, block.rows - top) : block.columns;
      for (Index column = 0; column < (down ? block.columns : 1); ++column, fresh = false) {
        const State next =
            fold_run(row.moved(block.strides, column), down ? block.row_strides : block.strides, n,
                     block.first + top * block.columns + column, down ? block.columns : 1);
        state = fresh ? next : fold_.combine(state, next);
      }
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
  using State = typename Fold::State;

 public:
  static constexpr bool can_leave_range = detail::can_leave_range<Fold, typename In::Element...>;

  ReductionKernel(const LinePlan& plan, const Fold& fold)
      : FoldKernel<Fold, true, In...>(plan, fold) {}

  void write(const LaneTile& tile, void* erased) const override {
    using Result = typename Out::Element;
    const Fold& fold = this->fold_;
    const auto* states = static_cast<const State*>(erased);
    const Index length = this->plan_.line.size;
    const Index stride = this->plan_.lanes.strides[0][0];
    auto* out = reinterpret_cast<Result*>(tile.start[0]);
    if (length > 0 && !are_in_range<Fold, typename In::Element...>(fold, states, tile.lanes)) {
      left_range_.store(true, std::memory_order_relaxed);
    }
    if (length > 0 && stride == Index{sizeof(Result)}) {
      return write_results(fold, out, states, tile.lanes, length);
    }
    for (Index i = 0; i < tile.lanes; ++i) {
      const State total = length > 0 ? fold.combine(fold.start, states[i]) : fold.start;
      out[i * (stride / Index{sizeof(Result)})] = static_cast<Result>(fold.finish(total, length));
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
