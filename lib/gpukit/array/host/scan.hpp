// The host loops of one scan.
#pragma once

#include <cmath>

#include "gpukit/array/host/reduce.hpp"

namespace gpukit::host {

template <class Fold, class Out, class In>
class ScanKernel final : public FoldKernel<Fold, Fold::known_to_commute, In> {
  using Base = FoldKernel<Fold, Fold::known_to_commute, In>;
  using State = typename Fold::State;
  using Result = typename Out::Element;
  using Pointers = detail::Pointers<2>;
  static constexpr bool has_simd = HasVectorScan<Fold, typename Out::Element, typename In::Element>;
  static_assert(!has_simd || sizeof(State) == 8, "scan_in_blocks holds states of this size");

 public:
  ScanKernel(const LinePlan& plan, const Fold& fold, bool exclusive)
      : Base(plan, fold), exclusive_(exclusive) {
    this->is_simd = has_simd;
  }

  void write(const LaneTile& tile, void* erased) const override {
    auto* carries = static_cast<State*>(erased);
    if constexpr (has_simd) {
      if (tile.across && !this->plan_.lanes_interleave()) return scan_short_lines(tile, carries);
    }
    if (tile.across) return scan_across(tile, carries);
    const LinePlan& plan = this->plan_;
    if (plan.line.rank == 1) {
      const Pointers p = Pointers::from(tile.start).moved(plan.line.strides[0], tile.along.begin);
      return scan_runs(
          {p.at, 0, tile.lanes, tile.along.size(), plan.lanes.strides[0], plan.line.strides[0]},
          tile, carries, 1);
    }
    // A line of several dimensions is the only one.
    for_each_block(plan.line, tile.start, tile.along,
                   [&](const Block& block) { scan_runs(block, tile, carries, 0); });
  }

  bool agree([[maybe_unused]] const void* scanned, [[maybe_unused]] const void* totalled,
             [[maybe_unused]] Index count) const override {
    if constexpr (has_range) {
      const auto* first = static_cast<const State*>(scanned);
      return std::equal(first, first + count, static_cast<const State*>(totalled), in_same_range);
    } else {
      return true;
    }
  }

  bool in_range([[maybe_unused]] const void* totals, [[maybe_unused]] Index count) const override {
    if constexpr (has_range) {
      const auto* first = static_cast<const State*>(totals);
      return std::all_of(first, first + count, detail::is_in_range<Op, State>);
    } else {
      return true;
    }
  }

 private:
  using Op = decltype(Fold::operation);
  static constexpr bool has_range = Fold::known_to_commute && !std::is_integral_v<State>;

  /// Rounding may move a value within its range. Only for a product is zero a range of its own.
  static bool in_same_range(const State& a, const State& b) {
    const auto alike = [](auto x, auto y) {
      return (std::isfinite(x) && std::isfinite(y)) || x == y || (std::isnan(x) && std::isnan(y));
    };
    if (detail::is_in_range<Op>(a) != detail::is_in_range<Op>(b)) return false;
    if constexpr (detail::is_complex<State>) {
      return alike(a.real(), b.real()) && alike(a.imag(), b.imag());
    } else {
      return alike(a, b);
    }
  }

  /// One lane after another, so that the carry stays in a register and memory is read in order.
  void scan_short_lines(const LaneTile& tile, State* carries) const {
    // So few floats can be added as they are.
    constexpr bool adds_floats = std::is_same_v<Result, float> && std::is_same_v<Op, op::Add>;
    using Carry = std::conditional_t<adds_floats, float, State>;
    const Index steps[] = {this->plan_.line.strides[0][0], this->plan_.line.strides[0][1]};
    const Index strides[] = {this->plan_.lanes.strides[0][0], this->plan_.lanes.strides[0][1]};
    const Pointers first = Pointers::from(tile.start).moved(steps, tile.along.begin);
    const Index lanes = tile.lanes;
    const Index length = tile.along.size();
    const bool exclusive = exclusive_;
    if constexpr (Real<Result> && std::is_same_v<Op, op::Add>) {
      const Index row_bytes = length * Index{sizeof(Result)};
      // Nothing follows a whole line, so the carries can stay behind.
      if (length > 0 && length == this->plan_.line.size && Out::is_unit(steps) &&
          In::is_unit(steps) && strides[0] == row_bytes && strides[1] == row_bytes) {
        const auto prefix = exclusive ? simd::Prefix::exclusive : simd::Prefix::inclusive;
        return simd::cumsum_rows<Result>(Out::in(first), In::in(first), lanes, length,
                                         static_cast<Result>(this->fold_.start), prefix,
                                         tile.store);
      }
    }
    for (Index i = 0; i < lanes; ++i) {
      auto carry = static_cast<Carry>(carries[i]);
      for (Index j = 0; j < length; ++j) {
        const Pointers p = first.moved(strides, i).moved(steps, j);
        const Carry before = std::exchange(carry, Op{}(carry, static_cast<Carry>(*In::in(p))));
        *Out::in(p) = static_cast<Result>(exclusive ? before : carry);
      }
      carries[i] = carry;
    }
  }

  void scan_across(const LaneTile& tile, State* carries) const {
    LocalCopy<Fold> fold = this->fold_;
    const Index strides[] = {this->plan_.lanes.strides[0][0], this->plan_.lanes.strides[0][1]};
    const Index lanes = tile.lanes;
    const bool exclusive = exclusive_;
    for (Index j = tile.along.begin; j < tile.along.end; ++j) {
      const Pointers p = Pointers::from(tile.start).moved(this->plan_.line.strides[0], j);
      if (Out::is_unit(strides) && In::is_unit(strides)) {
        GPUKIT_INDEPENDENT_LOOP
        for (Index i = 0; i < lanes; ++i) {
          fold.advance(carries[i], Out::in(p)[i], In::in(p)[i], exclusive);
        }
        continue;
      }
      for (Index i = 0; i < lanes; ++i) {
        const Pointers q = p.moved(strides, i);
        fold.advance(carries[i], *Out::in(q), *In::in(q), exclusive);
      }
    }
  }

  /// Scans each row of the block. With a `carry_step` of 0 they all carry on from one another.
  [[gnu::noinline]] void scan_runs(const Block& block, const LaneTile& tile, State* carries,
                                   Index carry_step) const {
    LocalCopy<Fold> fold = this->fold_;
    const Index strides[] = {block.strides[0], block.strides[1]};
    const Index n = block.columns;
    const bool exclusive = exclusive_;
    for (Index row = 0; row < block.rows; ++row, carries += carry_step) {
      const Pointers p = Pointers::from(block.start).moved(block.row_strides, row);
      if constexpr (has_simd) {
        if (n >= shortest_vector_row && Out::is_unit(strides) && In::is_unit(strides)) {
          const auto prefix = exclusive ? simd::Prefix::exclusive : simd::Prefix::inclusive;
          *carries = vector_scan(fold, {n, 0, tile.store, tile.lookahead}, prefix, *carries,
                                 Out::in(p), In::in(p));
          continue;
        }
      }
      State carry = *carries;
      GPUKIT_UNROLLED_LOOP
      for (Index i = 0; i < n; ++i) {
        const Pointers q = p.moved(strides, i);
        fold.advance(carry, *Out::in(q), *In::in(q), exclusive);
      }
      *carries = carry;
    }
  }

  bool exclusive_;
};

template <class Fold, class Out, class In>
void scan(const Pool& pool, const LinePlan& plan, const Fold& fold, bool exclusive,
          detail::Slots<Out, In>) {
  run_scan(pool, plan, ScanKernel<Fold, Out, In>(plan, fold, exclusive));
}

}  // namespace gpukit::host
