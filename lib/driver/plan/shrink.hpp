// Shrinks a case that fails to a small and ordinary one that still does.
#pragma once

#include <functional>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

/// Tries fewer threads, the default of each other axis and parameter, and smaller shapes. Every
/// candidate for which `fails` holds is taken, so the last such is the result.
Case shrink(Case spec, const WorkloadInfo& workload, const std::function<bool(const Case&)>& fails);

}  // namespace gpukit
