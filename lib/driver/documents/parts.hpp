// The cases of a foreign program, which are parts of its run: their ids, and their names for
// people.
#pragma once

#include <string>
#include <string_view>

namespace gpukit {

/// The time of a part that did not happen. Ratios are taken of times, so none may be 0.
inline constexpr double least_part_s = 1e-9;

/// The wall time of a whole run, or the time in the region of `--within`.
inline constexpr const char* total_case = "total";
/// Outside Kokkos's lifetime, and what is left of that lifetime.
inline constexpr const char* startup_case = "startup";
inline constexpr const char* host_case = "host";
inline constexpr const char* allocate_case = "allocate";
inline constexpr const char* fence_case = "fence";
/// Sums, which `ab` judges since their members may come and go.
inline constexpr const char* kernels_case = "kernels";
inline constexpr const char* copies_case = "copies";

/// A part that takes less than this share of Kokkos's lifetime fails no job.
inline constexpr double trifle_share = 0.01;

/// What stands before the first slash, such as `kernel`.
std::string family_of_case(std::string_view id);

/// False for `total`, regions and sums. The others add up to `total`.
bool is_exclusive_part(std::string_view id);

/// A kernel without a label goes by its type's name. This gives that demangled and without its
/// namespaces, and any other label as it is.
std::string readable_label(std::string_view label);
std::string readable_id(std::string_view id);

/// For the id of a lambda, the function that holds it, however Kokkos and the compiler spell that.
/// Otherwise it is empty.
std::string home_of_lambda(std::string_view id);

}  // namespace gpukit
