// What an operand holds before the kernel runs.
#pragma once

#include <cstdint>
#include <functional>

#include "gpukit/harness/element.hpp"
#include "gpukit/reference/accuracy.hpp"

namespace gpukit {

struct Contents {
  /// Writes every element. `key` comes from the seed, and differs between operands.
  std::function<void(const reference::Elements&, const ElementType&, std::uint64_t key)> write;

  /// Throws `Error`, before anything is allocated, if these contents do not suit the operand.
  std::function<void(const ViewForm&)> admit = {};
};

/// `write(position, element)` is called once for each element, in row-major order.
Contents by_position(std::function<void(const std::int64_t* position, void* element)> write);

}  // namespace gpukit
