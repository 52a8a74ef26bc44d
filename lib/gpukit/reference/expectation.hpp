// What a workload must produce: passes of inputs, each with its check.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "gpukit/core/error.hpp"
#include "gpukit/reference/storage.hpp"

namespace gpukit {

/// The case has no meaning, for the reason in the message. It is skipped, not failed.
class Unsupported : public Error {
 public:
  using Error::Error;
};

}  // namespace gpukit

namespace gpukit::reference {

/// What one call was given, and what it left behind.
struct Evidence {
  std::vector<Source> inputs;  ///< In the order of their declaration, in-out operands included.
  Storage output;
  std::int64_t earlier_calls = 0;
};

struct Pass {
  std::string name;
  Pattern inputs;  ///< Each input draws its own values from it.
  std::function<Validation(const Evidence&)> check;
};

/// The last pass is the one that is timed and dumped, so it has the most ordinary values.
using Expectation = std::vector<Pass>;

/// Kokkos leaves some results open that the array library defines.
enum class Promise { kokkos, array_library };

}  // namespace gpukit::reference
