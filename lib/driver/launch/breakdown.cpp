// Turns the tables that the Kokkos Tools library filled in into the parts of a run.
#include "driver/launch/breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "driver/documents/parts.hpp"
#include "driver/launch/program_run.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::string id_of_slot(const LabelTable::Slot& slot) {
  if (slot.activity == Activity::allocate) return allocate_case;
  if (slot.activity == Activity::fence) return fence_case;
  const std::string_view label(slot.text, std::min<std::size_t>(slot.length, sizeof slot.text));
  std::string id = slot.activity == Activity::region ? "region/"
                   : slot.activity == Activity::copy ? "copy/"
                                                     : "kernel/";
  id += printable(label);
  if (label.size() < slot.length) id += fmt::format("...{:016x}", slot.hash);
  return std::string(trimmed(id));
}

/// One part, on each rank.
struct RankTimes {
  std::vector<double> seconds;
  std::vector<double> calls;

  [[nodiscard]] std::size_t slowest() const {
    return std::ranges::max_element(seconds) - seconds.begin();
  }
};

/// `total` holds the time that each rank was busy, since all ranks wait for the slowest.
std::map<std::string, RankTimes> times_by_id(const std::vector<RankTally>& ranks) {
  std::map<std::string, RankTimes> times;
  const auto entry = [&](const std::string& id) -> RankTimes& {
    const std::vector<double> zeros(ranks.size());
    return times.try_emplace(id, RankTimes{zeros, zeros}).first->second;
  };
  for (const char* id : {total_case, kernels_case, copies_case, allocate_case, fence_case})
    entry(id);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    // Labels that differ only in spaces at their end share an id, and add up.
    for (const auto& [id, slot] : ranks[rank].parts) {
      if (slot.calls == 0 && slot.nanoseconds == 0) continue;
      std::vector<std::string> sums = {id};
      if (slot.activity != Activity::region) sums.emplace_back(total_case);
      if (slot.activity == Activity::kernel) sums.emplace_back(kernels_case);
      if (slot.activity == Activity::copy) sums.emplace_back(copies_case);
      for (const std::string& sum : sums) {
        entry(sum).seconds[rank] += 1e-9 * static_cast<double>(slot.nanoseconds);
        entry(sum).calls[rank] += static_cast<double>(slot.calls);
      }
    }
  }
  return times;
}

}  // namespace

RankTally tally_from_label_table(std::string_view bytes) {
  const auto table = std::make_unique<LabelTable>();
  if (bytes.size() != sizeof *table) {
    throw NoAnswer(Status::error, "damaged the table of its kernels' times");
  }
  std::memcpy(table.get(), bytes.data(), bytes.size());
  if (table->labels > LabelTable::most_labels) {
    throw NoAnswer(Status::error,
                   fmt::format("has more than {} labels. Keep counters out of them, or use "
                               "`--program command`",
                               LabelTable::most_labels));
  }
  RankTally tally{static_cast<int>((table->owner - 1) % (1U << 31)),
                  table->finalised >= table->initialised, table->device_calls > 0,
                  table->launchers > table->initialised,
                  1e-9 * static_cast<double>(table->counted_ns)};
  for (const LabelTable::Slot& slot : table->slots) {
    if (slot.hash != 0) tally.parts.push_back({id_of_slot(slot), slot});
  }
  std::ranges::sort(tally.parts, {}, [](const CountedPart& part) { return part.slot.order; });
  return tally;
}

Outcomes outcomes_of_tallies(const std::vector<RankTally>& ranks, std::optional<double> wall_s) {
  const double counted_s = std::ranges::max(ranks, {}, &RankTally::counted_s).counted_s;
  const double total_s = std::max(wall_s.value_or(counted_s), least_part_s);
  Outcomes outcomes;
  const auto add = [&](const std::string& id, double seconds) -> Outcome& {
    Outcome& outcome = outcomes[id] = unchecked_outcome(id, {std::max(seconds, least_part_s)});
    outcome.part = {seconds / total_s, trifle_share * counted_s};
    return outcome;
  };

  double busy_s = 0;
  for (const auto& [id, times] : times_by_id(ranks)) {
    const double most_s = times.seconds[times.slowest()];
    Outcome& outcome = add(id, id == total_case ? total_s : most_s);
    if (id != total_case) outcome.counters["calls"] = std::ranges::max(times.calls);
    if (is_exclusive_part(id)) busy_s += most_s;
    if (ranks.size() == 1 || most_s == 0) continue;
    outcome.part->slowest_rank = ranks[times.slowest()].rank;
    const double sum_s = std::accumulate(times.seconds.begin(), times.seconds.end(), 0.0);
    outcome.part->imbalance = most_s * static_cast<double>(ranks.size()) / sum_s - 1;
  }
  add(host_case, std::max(counted_s - busy_s, 0.0));
  if (wall_s) add(startup_case, std::max(total_s - counted_s, 0.0));

  std::vector<Warning>& warnings = outcomes.at(total_case).warnings;
  if (busy_s > (1 + trifle_share) * counted_s) {
    warnings.push_back({"parts_overlap",
                        "Some parts ran at the same time, on several threads or ranks. So they add "
                        "up to more than `total`, and `host` is too low."});
  }
  if (!std::ranges::all_of(ranks, &RankTally::is_finalised)) {
    warnings.push_back({"not_finalised",
                        "The program ended without Kokkos::finalize. A region that was open then "
                        "is not counted, and all after its last kernel is `startup`."});
  }
  return outcomes;
}

}  // namespace gpukit
