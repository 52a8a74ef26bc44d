// Names the GPUs that a process can see.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit {

/// Sixteen bytes, as nvidia-smi spells a UUID.
std::string uuid_text(const void* bytes);

/// Those of `all` that `list` names by number, in its order, as Kokkos reads
/// `KOKKOS_VISIBLE_DEVICES`. A null list names all. Throws `Error` for a number that `all` lacks.
std::vector<std::string> visible_cards(const std::vector<std::string>& all, const char* list);

/// The last cache of an AMD GPU, which HIP does not report, or 0 if it has none. `architecture` is
/// as in `gfx942:xnack-`. Where the cards of one architecture differ, this is the largest.
std::int64_t amd_level_3_bytes(std::string_view architecture);

}  // namespace gpukit
