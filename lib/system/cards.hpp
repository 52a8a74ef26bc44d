// Names the GPUs that a process can see.
#pragma once

#include <string>
#include <vector>

namespace gpukit {

/// Sixteen bytes, as nvidia-smi spells a UUID.
std::string uuid_text(const void* bytes);

/// Those of `all` that `list` names by number, in its order, as Kokkos reads
/// `KOKKOS_VISIBLE_DEVICES`. A null list names all. Throws `Error` for a number that `all` lacks.
std::vector<std::string> visible_cards(const std::vector<std::string>& all, const char* list);

}  // namespace gpukit
