// The flags and environment that a worker is started with.
#pragma once

#include <string>
#include <vector>

#include "driver/launch/worker.hpp"
#include "gpukit/system/rank.hpp"

namespace gpukit {

std::vector<std::string> worker_flags(const WorkerOptions& options);

/// `user`, with OpenMP's threads counted and bound unless the user has chosen how.
Environment worker_environment(Environment user);

/// The variables that steer OpenMP, Kokkos, the GPU runtimes and the allocator.
Environment runtime_settings(const Environment& environment);

/// The same file, by a path that slashes fill up to `length`. A program keeps its path on its
/// stack, and often on its heap, so a longer one would shift the data of only one of two builds.
std::string padded_path(std::string path, std::size_t length);

/// The words, quoted as a POSIX shell needs them.
std::string shell_command(std::vector<std::string> words);

inline constexpr std::string_view cpu_profiler = "perf record -g --";

/// The shell command that has the worker time this request for some seconds, under a profiler.
std::string profile_command(const WorkerOptions& options, const Request& request);

/// The shell command that has the worker run this request by itself.
std::string reproduce_command(const WorkerOptions& options, const Request& request);

/// The shell command that has this driver check a case `repeat` times, with that worker.
std::string validate_command_line(const WorkerOptions& options, const std::string& id,
                                  std::uint64_t seed, int repeat);

}  // namespace gpukit
