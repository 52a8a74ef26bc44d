// Where an array's elements live.
#pragma once

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

/// `shared` is unified memory, and `pinned` is host memory that the device sees. On a CPU backend
/// all three are host memory.
enum class MemoryKind { device, shared, pinned };
constexpr auto enum_names(MemoryKind) { return names("device", "shared", "pinned"); }

}  // namespace gpukit
