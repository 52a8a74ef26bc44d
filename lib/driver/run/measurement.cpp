// One case on its way through the rounds.
#include "driver/run/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/core/median.hpp"

namespace gpukit {
namespace {

/// A kernel whose bits differ more often than this gains nothing from them.
constexpr std::size_t most_digests = 16;

std::optional<double> rate_of(std::optional<std::int64_t> per_call, const Timing& timing) {
  if (per_call.value_or(0) <= 0) return std::nullopt;
  return static_cast<double>(*per_call) / timing.median_s;
}

/// Adds the value to the sorted ones.
double median_with(double value, std::vector<double>& values) {
  values.insert(std::upper_bound(values.begin(), values.end(), value), value);
  return median_of_sorted(values);
}

}  // namespace

Measurement::Measurement(const PlannedCase& planned)
    : worker(planned.worker),
      fresh_process(planned.fresh_process),
      least_checks(planned.least_checks),
      is_drawn(planned.is_drawn) {
  result.spec = planned.spec;
  result.revision = planned.revision;
  if (planned.unsupported.empty()) return;
  result.status = Status::unsupported;
  result.message = planned.unsupported;
  rounds_run_ = 1;
}

void Measurement::add(Outcome outcome, bool continues_round) {
  const bool first = !continues_round && ++rounds_run_ == 1;
  const bool measured = is_measured(outcome.status);
  if (first || !measured) result.status = outcome.status;
  for (Warning& warning : outcome.warnings) add_warning(result.warnings, std::move(warning));
  if (first) {
    result.message = std::move(outcome.message);
    result.bytes = outcome.bytes;
    result.flops = outcome.flops;
    result.execution = std::move(outcome.execution);
  } else if (!measured) {
    result.message = fmt::format("in round {}: {}", rounds_run_, outcome.message);
  }
  if (outcome.validation && (first || !measured)) result.validation = std::move(outcome.validation);

  if (outcome.digest && right_digests.size() < most_digests)
    right_digests.push_back(*outcome.digest);

  if (!measured) {
    result.known_defect = std::move(outcome.known_defect);
    result.timing.reset();
    result.bytes_per_second.reset();
    result.flops_per_second.reset();
    result.ceiling_fraction.reset();
    result.roof.reset();
    result.counters.clear();
    result.share.reset();
    result.is_trifle = false;
  } else if (outcome.round) {
    summary_.add(rounds_.emplace_back(std::move(*outcome.round)));
    result.timing = summary_.timing();
    result.timing->rounds = {rounds_.back()};
    result.bytes_per_second = rate_of(result.bytes, *result.timing);
    result.flops_per_second = rate_of(result.flops, *result.timing);
    add_program_figures(outcome);
  }
}

void Measurement::add_program_figures(const Outcome& outcome) {
  for (const auto& [name, value] : outcome.counters) {
    result.counters[name] = median_with(value, counters_[name]);
  }
  // Google Benchmark gives the rate, and not the bytes.
  const auto rate = result.counters.find("bytes_per_second");
  if (rate != result.counters.end() && rate->second > 0) result.bytes_per_second = rate->second;
  if (outcome.peak_bytes > 0) {
    result.peak_bytes = median_with(static_cast<double>(*outcome.peak_bytes), figures_["peak"]);
  }
  if (!outcome.part) return;
  const RunPart& part = *outcome.part;
  result.share = median_with(part.share, figures_["share"]);
  result.is_trifle = result.timing->median_s < median_with(part.trifle_s, figures_["trifle"]);
  if (!part.slowest_rank || !part.imbalance) return;
  result.imbalance = median_with(*part.imbalance, figures_["imbalance"]);
  ++times_slowest_[*part.slowest_rank];
  result.slowest_rank =
      std::ranges::max_element(times_slowest_, {}, [](auto rank) { return rank.second; })->first;
}

Result Measurement::conclude() && {
  if (result.timing) result.timing->rounds = std::move(rounds_);
  return std::move(result);
}

void add_warning(std::vector<Warning>& warnings, Warning warning) {
  const auto same_code = [&](const Warning& other) { return other.code == warning.code; };
  if (std::none_of(warnings.begin(), warnings.end(), same_code)) {
    warnings.push_back(std::move(warning));
  }
}

}  // namespace gpukit
