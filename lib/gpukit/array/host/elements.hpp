// Schedules element-wise host work: chunks, rows, tiles and streaming. It knows no element type.
#pragma once

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/host/pool.hpp"
#include "gpukit/simd/memory.hpp"

namespace gpukit::host {

using detail::Block;

/// A shorter row of cheap arithmetic is done sooner by `short_rows` than by a call of its own.
inline constexpr Index shortest_direct_row = 512;

/// The loops that are compiled for each functor.
class ElementKernel {
 public:
  /// `n` adjacent elements of every operand, from position `first`.
  virtual void row(char* const* start, Index n, Index first, simd::Store store) const = 0;
  virtual void strided(const Block& block) const = 0;
  /// Rows of adjacent elements, too short to repay a call each. Only if `has_short_rows`.
  virtual void short_rows(const Block& block) const { strided(block); }

  bool is_simd = false;  ///< Only a kernel of lib/gpukit/simd honours `store`.
  bool has_short_rows = false;
  int cost = loop_cost;

 protected:
  ~ElementKernel() = default;
};

void run_elements(const Pool& pool, const detail::ElementPlan& plan, const ElementKernel& kernel);

}  // namespace gpukit::host
