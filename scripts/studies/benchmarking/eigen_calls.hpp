// One operation on dense, row-major operands, and Eigen's call for it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace gpukit::study {

struct Task {
  std::string workload;
  std::string dtype;
  int dim;  ///< -1 for all elements.
  std::int64_t rows;
  std::int64_t columns;
};

/// Each starts on a cache line.
struct Operands {
  void* out;
  const void* x;
  const void* y;
};

/// Makes one call this many times.
using Batch = std::function<void(std::int64_t)>;

/// The compiler may inline the call, but has to take all memory as changed after each.
template <class Call>
Batch batch_of(Call call) {
  return [call](std::int64_t calls) {
    for (std::int64_t i = 0; i < calls; ++i) {
      call();
      asm volatile("" : : : "memory");
    }
  };
}

inline constexpr float fill_value = 42;
inline constexpr float triad_alpha = 3;

/// Empty if there is no such operation.
Batch eigen_batch(const Task& task, const Operands& operands);

std::string eigen_version();

}  // namespace gpukit::study
