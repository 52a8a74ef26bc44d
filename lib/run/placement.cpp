// Where this process stands in a parallel job, and the file names that follow from it.
#include "gpukit/run/placement.hpp"

#include <filesystem>
#include <vector>

#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

const std::vector<std::string> placeholders = {"{host}", "{rank}", "{device}"};

/// Calls `replace` with the index of each placeholder, and puts its answer there.
template <class Replace>
std::string replace_placeholders(std::string text, const Replace& replace) {
  for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open)) {
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) break;
    const std::size_t length = close + 1 - open;
    const std::string value =
        replace(index_of_name("placeholder", text.substr(open, length), placeholders));
    text.replace(open, length, value);
    open += value.size();
  }
  return text;
}

bool tells_ranks_apart(const std::string& pattern, const JobPlacement& placement) {
  const std::string spelt =
      replace_placeholders(pattern, [](std::size_t index) { return placeholders[index]; });
  const auto has = [&](const char* name) { return spelt.find(name) != std::string::npos; };
  const Rank& rank = *placement.rank;
  if (rank.world_size == 1 || has("{rank}")) return true;
  const bool one_node = rank.world_size && rank.world_size == rank.local_size;
  return (one_node || has("{host}")) &&
         (rank.local_size == 1 || (has("{device}") && placement.device_is_own));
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

WorkerSet open_placed_workers(const std::vector<std::string>& paths, const WorkerOptions& options,
                              JobPlacement& placement) {
  const std::optional<Rank>& rank = placement.rank;
  WorkerSet workers =
      open_workers(paths, options, rank ? std::optional(rank->local_rank) : std::nullopt);
  placement.device = workers.shared.device;
  const bool one_each = rank && rank->local_size && *rank->local_size <= workers.device_count();
  placement.device_is_own = !placement.device || (!options.device && one_each);
  return workers;
}

std::string expand_path(const std::string& pattern, const JobPlacement& placement) {
  const Rank rank = placement.rank.value_or(Rank{});
  const std::vector<std::string> values = {
      placement.host, std::to_string(rank.rank),
      std::to_string(placement.device.value_or(rank.local_rank))};
  return replace_placeholders(pattern, [&](std::size_t index) { return values[index]; });
}

std::string pattern_for_one_rank(const std::string& pattern, const JobPlacement& placement) {
  if (!placement.rank || tells_ranks_apart(pattern, placement)) return pattern;
  std::filesystem::path path = pattern;
  const std::string extension = path.extension();
  return path.replace_extension(".rank{rank}" + extension);
}

}  // namespace gpukit
