// What the readers of other tools' files share.
#include "driver/documents/imports.hpp"

#include <memory_resource>
#include <unordered_map>

namespace gpukit {

void number_repeated_ids(std::vector<Result>& results) {
  // The keys view the ids of first holders, which do not change again.
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<std::string_view, int> holders(&arena);
  holders.reserve(results.size());
  std::vector<std::string*> repeats;
  for (Result& result : results) {
    if (!holders.try_emplace(result.spec.id, 1).second) repeats.push_back(&result.spec.id);
  }
  for (std::string* id : repeats) {
    const std::string name = *id;
    while (holders.contains(*id)) *id = name + '#' + std::to_string(++holders.at(name));
    holders.emplace(*id, 1);
  }
}

}  // namespace gpukit
