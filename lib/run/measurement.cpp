// One case on its way through the rounds.
#include "gpukit/run/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpukit {

Measurement::Measurement(const PlannedCase& planned)
    : worker(planned.worker), fresh_process(planned.fresh_process) {
  result.spec = planned.spec;
  result.revision = planned.revision;
  if (planned.unsupported.empty()) return;
  result.status = Status::unsupported;
  result.message = planned.unsupported;
  rounds_run_ = 1;
}

void Measurement::add(Outcome outcome) {
  const bool first = ++rounds_run_ == 1;
  const bool passed = outcome.status == Status::passed;
  result.status = outcome.status;
  for (Warning& warning : outcome.warnings) add_warning(result.warnings, std::move(warning));
  if (first) {
    result.message = std::move(outcome.message);
    result.bytes = outcome.bytes;
    result.execution = std::move(outcome.execution);
  } else if (!passed) {
    result.message = fmt::format("in round {}: {}", rounds_run_, outcome.message);
  }
  if (outcome.validation && (first || !passed)) result.validation = std::move(outcome.validation);

  if (!passed) {
    result.timing.reset();
    result.bytes_per_second.reset();
    result.ceiling_fraction.reset();
  } else if (outcome.round) {
    summary_.add(rounds_.emplace_back(std::move(*outcome.round)));
    result.timing = summary_.timing();
    result.timing->rounds = {rounds_.back()};
    if (result.bytes > 0) {
      result.bytes_per_second = static_cast<double>(*result.bytes) / result.timing->median_s;
    }
  }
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
