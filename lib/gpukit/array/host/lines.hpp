// Schedules host reductions and scans over lanes and parts of lines. It knows no element type.
#pragma once

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/host/pool.hpp"
#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/scan.hpp"

namespace gpukit::host {

using detail::Block;
using detail::LinePlan;

/// Neighbouring lanes, and a stretch of their lines. Kernels keep one state for each lane.
struct LaneTile {
  char* const* start;  ///< Position 0 of the first lane's line.
  Index lanes;
  Range along;
  /// Whether to step all lanes together, position by position, or else one lane after another. The
  /// line then has one dimension.
  bool across;
  simd::Store store;
  Index lookahead = simd::usual_lookahead;
};

/// The loops that are compiled for each fold.
class LineKernel {
 public:
  /// For a scan: sets the states to the fold's start.
  virtual void start(void* states, Index count) const = 0;
  /// Combines the tile's elements into the states, whose values are ignored if `fresh`.
  virtual void accumulate(const LaneTile& tile, void* states, bool fresh) const = 0;
  /// later[i] = earlier[i] combined with later[i]
  virtual void prepend(const void* earlier, void* later, Index count) const = 0;
  /// A reduction combines its start with each state, unless the lines are empty, and writes the
  /// results. A scan writes the tile, and carries the states along.
  virtual void write(const LaneTile& tile, void* states) const = 0;
  /// For a scan: whether the states that it ran up to match those made from the totals of its
  /// parts. A part's total can overflow, or underflow, where no prefix does.
  virtual bool agree(const void* /*scanned*/, const void* /*totalled*/, Index /*count*/) const {
    return true;
  }
  /// For a scan in place, which cannot be run again: false if any of these totals may have left
  /// the range.
  virtual bool in_range(const void* /*totals*/, Index /*count*/) const { return true; }

  int state_bytes = 0;
  bool is_simd = false;
  bool has_matrix_kernels = false;  ///< Vector kernels for a whole tile, `across` or of rows.

 protected:
  ~LineKernel() = default;
};

void run_reduction(const Pool& pool, const LinePlan& plan, const LineKernel& kernel);
void run_scan(const Pool& pool, const LinePlan& plan, const LineKernel& kernel);

}  // namespace gpukit::host
