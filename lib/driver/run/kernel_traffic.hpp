// The bytes that a Kokkos application's kernels move, and how near that is to the hardware's limit.
#pragma once

#include "driver/launch/kokkos_program.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {

/// Runs the program once more, and gives bytes and bandwidth to those of its timed kernels in the
/// report for which pages can tell. Throws only `Interrupted`.
void add_kernel_bytes(const KokkosProgram& program, Report& report);

/// Has the workers measure the ceilings for those kernels, on as many threads as each had.
void add_kernel_ceilings(const WorkerSet& workers, const Settings& settings, Report& report);

}  // namespace gpukit
