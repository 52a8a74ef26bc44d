// A hash of an operand's memory, by which a later round knows an answer that has been checked.
#pragma once

#include <cstdint>

#include "gpukit/harness/operand.hpp"

namespace gpukit {

/// Covers elements, gaps and guards, but of scratch only the guards. Beyond 4 MiB it takes that
/// much, evenly spread, and both ends of the elements.
std::uint64_t digest_of(const Operand& operand, Device& device, std::uint64_t key);

}  // namespace gpukit
