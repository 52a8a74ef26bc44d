// Where this process stands in a parallel job, and the file names that follow from it.
#include "driver/run/placement.hpp"

#include <algorithm>
#include <filesystem>

#include "driver/run/node_meeting.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"
#include "gpukit/system/kernel_files.hpp"
#include "gpukit/system/shares.hpp"

namespace gpukit {
namespace {

/// A launcher starts a node's ranks well within this.
constexpr double meeting_patience_s = 3;

/// What every rank of the node says that it has.
std::vector<std::vector<int>> exchange_cores(NodeMeeting& meeting, const std::vector<Core>& own) {
  NodeMeeting::Words words(own.size());
  for (std::size_t i = 0; i < own.size(); ++i) words[i] = std::to_string(own[i].id);
  std::vector<std::vector<int>> all;
  // Another may have come later than this one, and still be waiting for the rest.
  for (const NodeMeeting::Words& said : meeting.exchange(words, 2 * meeting_patience_s)) {
    std::vector<int>& ids = all.emplace_back();
    for (const std::string& id : said) ids.push_back(leading_integer(id).value_or(-1));
  }
  return all;
}

void take_cores(JobPlacement& placement) {
  Rank& rank = *placement.rank;
  NodeMeeting& meeting = *placement.meeting;
  std::vector<Core> cores = cores_in_starting_mask();
  const auto lacks = [](const std::vector<int>& ids, const Core& core) {
    return std::find(ids.begin(), ids.end(), core.id) == ids.end();
  };

  const std::vector<std::vector<int>> bound = exchange_cores(meeting, cores);
  const bool all_came = rank.local_size ? meeting.size() == *rank.local_size
                                        : meeting.size() > 1 || rank.likely_local_size == 1;
  // A silent rank has cores all the same, so all must then go by their numbers.
  const auto is_silent = [](const std::vector<int>& ids) { return ids.empty(); };
  placement.has_met_all = all_came && meeting.is_heard() && std::ranges::none_of(bound, is_silent);
  if (placement.has_met_all) {
    // An even spread leaves some nodes one rank short, and no more.
    placement.is_assumed = !rank.local_size && meeting.size() + 1 < rank.likely_local_size;
    const std::vector<int> dealt = deal_cores(bound)[meeting.place()];
    std::erase_if(cores, [&](const Core& core) { return lacks(dealt, core); });
  } else {
    placement.is_assumed = !rank.local_size || cores.size() < topology().cores.size();
    const CoreShare share = share_of_cores(rank, cores, topology().cores);
    cores = share.cores;
    placement.shares_cores = !share.exclusive;
  }
  confine_to(cores);

  const std::vector<std::vector<int>> taken = exchange_cores(meeting, cores);
  for (std::size_t other = 0; other < taken.size(); ++other) {
    for (const Core& core : cores) {
      if (other != meeting.place() && !lacks(taken[other], core)) placement.shares_cores = true;
    }
  }
}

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
    placement.meeting = std::make_shared<NodeMeeting>(*placement.rank, meeting_patience_s);
    take_cores(placement);
  }
  return placement;
}

void take_device(JobPlacement& placement, std::vector<std::string> cards, std::optional<int> asked,
                 double timeout_s) {
  placement.device = asked;
  placement.device_is_own = !asked;
  if (!placement.meeting) return;

  const int count = static_cast<int>(cards.size());
  std::optional<int> fixed = asked;
  if (!placement.has_met_all && count > 0) {
    const Rank& rank = *placement.rank;
    fixed = asked.value_or(rank.local_rank % count);
    const bool one_each = !asked && rank.local_size && *rank.local_size <= count;
    placement.device_is_own = one_each;
    placement.is_assumed = placement.is_assumed || !one_each;
    // One card is what each rank sees where the launcher gives each its own.
    placement.shares_device = !asked && count > 1 && rank.local_size > count;
  }
  for (int card = 0; fixed && card < count; ++card) {
    if (card != *fixed) cards[card].clear();
  }

  const std::vector<NodeMeeting::Words> visible = placement.meeting->exchange(cards, timeout_s);
  const std::vector<int> dealt = deal_cards(visible);
  const std::size_t own = placement.meeting->place();
  // For a rank without a card, `{device}` is its local rank, which may be another's card.
  const auto without = std::count(dealt.begin(), dealt.end(), -1);
  if (without > 0 && without < std::ssize(dealt)) placement.device_is_own = false;
  if (dealt[own] < 0) return;
  placement.device = dealt[own];
  for (std::size_t other = 0; other < dealt.size(); ++other) {
    if (other == own || dealt[other] < 0) continue;
    if (dealt[other] == dealt[own]) placement.device_is_own = false;
    if (visible[other][dealt[other]] == cards[dealt[own]]) placement.shares_device = true;
  }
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
