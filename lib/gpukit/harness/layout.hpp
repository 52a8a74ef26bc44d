// Lays an operand out in its storage, between guards.
#pragma once

#include <cstdint>

#include "gpukit/harness/element.hpp"
#include "gpukit/protocol/case.hpp"
#include "gpukit/reference/placement.hpp"

namespace gpukit {

inline constexpr std::int64_t guard_bytes = 512;

/// Throws `Error` for a shape that no machine could hold, before arithmetic on it can overflow.
void require_addressable(const reference::Extents& shape, DType dtype);

/// The guards are wide enough for one step too far in every dimension, as a stencil might take.
/// `layout` applies only to a strided form without strides of its own. There each operand `number`
/// gets its own pitch, step and margins, so that a kernel cannot use one operand's strides for
/// another. An `offset` above 0 moves the operand off its alignment by `offset + number` elements.
reference::Placement place(const ViewForm& form, Layout layout, std::int64_t number,
                           std::int64_t offset = 0);

/// For memory that has no room for guards. Throws `Error` if the form's strides leave gaps.
reference::Placement place_without_guards(const ViewForm& form);

}  // namespace gpukit
