// Which instruction set the kernels use.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpukit::simd {

/// The targets that are compiled in and that this CPU supports, best first, in lower case: for
/// example `avx3` (AVX-512), `avx2`, `sse4`, `scalar`.
std::vector<std::string> supported_targets();

/// The target in use: the best one, until `select_target` is called.
std::string current_target();

/// Takes any letter case. Throws `InputError`, which lists the supported targets. No kernel may be
/// running.
void select_target(std::string_view name);

namespace detail {
/// An Intel core gains from being told of the lines that it will store to, and from writing some
/// outputs backwards. An AMD core loses up to a quarter by either. Only tests change it.
extern bool is_intel;
}  // namespace detail

}  // namespace gpukit::simd
