// What an operand holds before the kernel runs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "gpukit/harness/element.hpp"
#include "gpukit/reference/accuracy.hpp"

namespace gpukit {

struct Contents {
  /// Writes every element. `key` comes from the seed, and differs between operands.
  std::function<void(const reference::Elements&, const ElementType&, std::uint64_t key)> write;

  /// Throws `Error`, before anything is allocated, if these contents do not suit the operand.
  std::function<void(const ViewForm&)> admit = {};
};

// A value depends on the seed, the operand and its position, but not on the layout or the backend.

/// From `low` up to, but without, `high`. Both parts of a complex number are drawn.
Contents uniform(double low, double high);

/// For reals and complex numbers.
Contents normal(double mean, double deviation);

/// A .npy file with the operand's shape and element type.
Contents npy(const std::string& path);

/// `write(position, element)` is called once for each element, in row-major order.
Contents by_position(std::function<void(const std::int64_t* position, void* element)> write);

}  // namespace gpukit
