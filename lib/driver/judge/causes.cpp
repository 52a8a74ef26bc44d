// Says why a part of a program's run changed, as far as its calls and the other parts tell.
#include "driver/judge/causes.hpp"

#include <fmt/format.h>

#include "driver/documents/parts.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t most_causes = 3;

std::optional<double> calls_in(const Counters& counters) {
  return counters.contains("calls") ? std::optional(counters.at("calls")) : std::nullopt;
}

double seconds_lost(const ComparedCase& part) {
  return part.time_lost_s.value_or(part.new_median_s.value_or(0) - part.old_median_s.value_or(0));
}

bool is_in_sum(const std::string& id, const std::string& sum) {
  if (sum == kernels_case) return family_of_case(id) == "kernel";
  if (sum == copies_case) return family_of_case(id) == "copy";
  return sum == total_case && is_exclusive_part(id);
}

}  // namespace

std::string calls_text(const ComparedCase& judged) {
  // A Google Benchmark's counter may have this name, but its time is not that of all the calls.
  if (!judged.share && !judged.id.starts_with("kernel/") && !judged.id.starts_with("region/"))
    return {};
  const std::optional<double> before = calls_in(judged.old_counters);
  const std::optional<double> after = calls_in(judged.new_counters);
  if (!before || !after || !judged.ratio) return {};
  if (before == after) return fmt::format("calls stay at {:.0f}", *after);
  std::string text = fmt::format("calls went from {:.0f} to {:.0f}", *before, *after);
  if (*before <= 0 || *after <= 0) return text;
  return text + fmt::format(", and the time of each by {:+.1f}%",
                            100 * (*judged.ratio * *before / *after - 1));
}

void explain_slower_sums(std::vector<ComparedCase>& cases) {
  const auto by_loss =
      sorted_by(cases, [](const ComparedCase& part) { return -seconds_lost(part); });
  for (ComparedCase& sum : cases) {
    if (!sum.fails_gate || !sum.share || !sum.ratio) continue;
    std::vector<std::string> causes;
    std::string allocations;
    for (const ComparedCase* part : by_loss) {
      // Only a View's initialisation shows as `allocate`. Getting its memory is the host's time.
      if (part->id == allocate_case && (sum.id == total_case || sum.id == host_case) &&
          calls_in(part->new_counters) > calls_in(part->old_counters)) {
        allocations =
            fmt::format("allocations went from {:.0f} to {:.0f}",
                        calls_in(part->old_counters).value_or(0), *calls_in(part->new_counters));
      }
      const bool is_cause = seconds_lost(sum) > 0 && seconds_lost(*part) > seconds_lost(sum) / 5;
      if (!is_cause || !is_in_sum(part->id, sum.id) || causes.size() == most_causes) continue;
      causes.push_back(clipped(readable_id(part->id), 80) +
                       (part->verdict == Verdict::added ? " (new)" : ""));
    }
    for (const std::string& line :
         {causes.empty() ? "" : "most of it in " + joined(causes), allocations}) {
      sum.message += (sum.message.empty() || line.empty() ? "" : "\n") + line;
    }
  }
}

}  // namespace gpukit
