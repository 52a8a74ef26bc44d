// Where this process stands in a parallel job, and the file names that follow from it.
#include "gpukit/run/placement.hpp"

#include <filesystem>

#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

struct Placeholders {
  bool host = false;
  bool rank = false;
  bool device = false;
};

std::string expanded(std::string text, const JobPlacement& placement, Placeholders& used) {
  const Rank rank = placement.rank.value_or(Rank{});
  const std::pair<bool&, std::string> values[] = {
      {used.host, placement.host},
      {used.rank, std::to_string(rank.rank)},
      {used.device, std::to_string(placement.device.value_or(rank.local_rank))}};
  for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open)) {
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) break;
    const std::string name = text.substr(open, close + 1 - open);
    const auto& [is_used, value] =
        values[index_of_name("placeholder", name, {"{host}", "{rank}", "{device}"})];
    is_used = true;
    text.replace(open, name.size(), value);
    open += value.size();
  }
  return text;
}

bool tell_ranks_apart(Placeholders used, const Rank& rank, bool device_is_own) {
  if (rank.world_size == 1 || used.rank) return true;
  const bool one_node = rank.world_size && rank.world_size == rank.local_size;
  return (one_node || used.host) && (rank.local_size == 1 || (used.device && device_is_own));
}

}  // namespace

JobPlacement take_place() {
  JobPlacement placement;
  placement.host = host_name();
  placement.rank = launcher_rank(current_environment());
  if (placement.rank) {
    const CoreShare share =
        share_of_cores(*placement.rank, cores_in_starting_mask(), topology().cores);
    confine_to(share.cores);
    placement.shares_cores = !share.exclusive;
  }
  return placement;
}

OwnPath parse_own_path(std::string_view pattern, const JobPlacement& placement) {
  Placeholders used;
  const std::string path = expanded(std::string(pattern), placement, used);
  const std::optional<Rank>& rank = placement.rank;
  if (!rank || tell_ranks_apart(used, *rank, placement.device_is_own)) return {path};
  std::filesystem::path own = pattern;
  own.replace_extension(".rank{rank}" + own.extension().string());
  return {expanded(own, placement, used), true};
}

}  // namespace gpukit
