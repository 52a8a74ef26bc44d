// An entry's cases for one workload, backend and dtype: small enough to count before expanding.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpukit/plan/entry.hpp"
#include "gpukit/plan/offerings.hpp"
#include "gpukit/plan/param_sweep.hpp"
#include "gpukit/plan/plan.hpp"

namespace gpukit {

/// Stands in for the last-level cache of a backend that reports none.
inline constexpr std::int64_t assumed_cache_bytes = std::int64_t{32} << 20;

struct Sweep {
  Offer offer;
  DType dtype;
  std::vector<ParamSweep> params;
  std::vector<Layout> layouts;
  std::vector<MemoryKind> memories;
  std::vector<int> threads;
  std::vector<std::vector<std::int64_t>> shapes;
  std::vector<Variant> variants;

  /// A double, since the product can pass 64 bits.
  [[nodiscard]] double count() const;
};

/// Those that are not empty. One that passes `max_cases` may be cut short, and is the last.
std::vector<Sweep> sweeps_of(const Entry& entry, const Offer& offer, const Offerings& offerings);

/// Every case, with the variant changing fastest and then the shape. `unsupported` is filled in.
/// A variant that a parameter does not affect gets its default each time, so ids may repeat.
std::vector<PlannedCase> expand(const Sweep& sweep);

/// Whether the case asks for a dimension that its shape does not have.
bool has_dim_beyond_rank(const Case& spec);

}  // namespace gpukit
