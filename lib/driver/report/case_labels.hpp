// The parts of a case, spelt for tables and plots.
#pragma once

#include <string>

#include "driver/judge/rivals.hpp"

namespace gpukit {

/// A case that was read from Google Benchmark's JSON has only its name.
bool has_axes(const Case& spec);

/// The backend, and the thread count where the case sets one: `openmp, 4 threads`.
std::string backend_label(const Case& spec);

/// What the rivals share beyond the defaults, of layout, memory kind and parameters:
/// `pitched alpha=2`.
std::string options_text(const Rivals& rivals);

/// All that they share but workload and backend: `f32 2^16 pitched`.
std::string problem_text(const Rivals& rivals);

/// What tells a case from its rivals: `tiled tile=8`.
std::string variant_text(const Case& spec, const Rivals& rivals);

}  // namespace gpukit
