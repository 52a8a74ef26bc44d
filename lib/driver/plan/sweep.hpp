// An entry's cases for one workload on one backend: the cross product of its axes.
#pragma once

#include "driver/plan/offerings.hpp"
#include "driver/plan/plan.hpp"

namespace gpukit {

/// Stands in for the last-level cache of a backend that reports none.
inline constexpr std::int64_t assumed_cache_bytes = std::int64_t{32} << 20;

/// The variant changes fastest, and then the shape. One that a parameter does not affect gets its
/// default each time, so ids may repeat. More than `room` cases are refused before they are made.
std::vector<PlannedCase> sweep_cases(const Entry& entry, const Offer& offer,
                                     const Offerings& offerings, std::size_t room);

/// The thread counts, where `max` is `most`.
std::vector<int> counts_in(const std::vector<ThreadRange>& ranges, int most);

/// Whether the case asks for a dimension that its shape does not have.
/// The parameter that names a dimension which the shape lacks, or null.
const ParamInfo* dimension_beyond_rank(const Case& spec, const WorkloadInfo& workload);

/// All of its instances together.
std::int64_t last_level_cache_bytes(const BackendInfo& backend);

}  // namespace gpukit
