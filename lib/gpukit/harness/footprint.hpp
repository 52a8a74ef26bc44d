// Counts a case's bytes: those that it moves, and those that it needs.
#pragma once

#include <cstdint>

#include "gpukit/harness/declaration.hpp"

namespace gpukit {

/// Distinct logical elements, per call: no padding, no write-allocate, and a broadcast input once.
struct Movement {
  std::int64_t read = 0;
  std::int64_t written = 0;
  std::int64_t working_set = 0;  ///< The cache lines that are touched, scratch included.
  Traffic traffic = Traffic::none;
  std::optional<Mix> mix;
};

/// A product's length is known only once the kernel has run.
Movement movement_of(const Declaration& declaration);

/// Whether the host may use the memory in place. Touching a GPU's shared memory would migrate it.
bool is_in_reach(const BackendInfo& backend, Residence residence);

/// How an operand gets its start back between timed calls.
enum class Restoring {
  none,     ///< Calls leave it as it is, or it does not matter what they leave.
  tile,     ///< From a short stretch of poison, over and over.
  copy,     ///< From a copy beside it.
  rewrite,  ///< By the host, since it is too large to be worth a copy.
};
Restoring restoring_of(const Declaration& declaration, const Operand& operand);

/// Of all the operands, guards and gaps included.
std::int64_t storage_bytes(const Declaration& declaration);

/// The size of the buffer that cold mode sweeps.
std::int64_t sweep_bytes(const BackendInfo& backend);

/// The most that a case holds at once.
struct MemoryNeed {
  std::int64_t host = 0;
  std::int64_t device = 0;
};
MemoryNeed memory_need(const Declaration& declaration, const std::optional<Sampling>& sampling);

/// Throws `Error` unless the need fits in the memory that is free now.
void require_free_memory(const MemoryNeed& need, Device& device);

}  // namespace gpukit
