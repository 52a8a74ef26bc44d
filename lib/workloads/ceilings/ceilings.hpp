// ceiling.*: the least work that moves memory in each pattern, and the most arithmetic, as measures
// of the hardware's limits. This is all that needs no Kokkos, and so is not compiled in each
// worker.
//
// No one kernel is fastest at every cache level, so each workload offers rivals and the driver
// takes the best. On a CPU they are bare vector kernels, one call to a thread.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "gpukit/array/host/pool.hpp"
#include "gpukit/harness/declaration.hpp"

namespace gpukit::ceilings {

/// What a rival computes from its operands x, y and out, which are declared in that order.
enum class Operation { sum, dot, fill, copy, add, increment, multiply_add };

/// Not zero, since some processors skip stores of zero over zero. All its bytes are the same.
inline constexpr double fill_value = 0x1.c3c3c3c3c3c3cp-60;

/// A case whose operands and expectation are declared. Operands are counted as in the declaration:
/// `y` is `x` where there is one input, and `out` is `y` for work in place.
struct Rival {
  std::string name;
  Operation operation = Operation::sum;
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t out = 0;
};

/// Registers every ceiling. `declare_kernel` gives each case its kernel.
void register_all(const std::function<void(Declaration&, const Rival&)>& declare_kernel);

using SharedPool = std::shared_ptr<const host::Pool>;
void declare_host_kernel(Declaration& declaration, const Rival& rival, const SharedPool& pool);

}  // namespace gpukit::ceilings
