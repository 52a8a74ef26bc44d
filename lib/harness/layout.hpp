// Lays an operand out in its storage, between guards.
#pragma once

#include <cstdint>

#include "gpukit/protocol/case.hpp"
#include "gpukit/reference/placement.hpp"

namespace gpukit {

inline constexpr std::int64_t guard_bytes = 512;

/// Throws `Error` for a shape that no machine could hold, before arithmetic on it can overflow.
void require_addressable(const reference::Extents& shape, DType dtype);

/// Each operand `number` gets its own pitch, step and margins, so that a kernel cannot use one
/// operand's strides for another. An `offset` above 0 moves the operand off its alignment by
/// `offset + number` elements.
reference::Placement place(const reference::Extents& shape, DType dtype, Layout layout,
                           std::int64_t number, std::int64_t offset);

}  // namespace gpukit
