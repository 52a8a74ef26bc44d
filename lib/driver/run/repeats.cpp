// Checks one case again and again, on new inputs each time.
#include "driver/run/repeats.hpp"

#include <fmt/format.h>

#include "driver/launch/awake_clock.hpp"
#include "driver/launch/invocation.hpp"

namespace gpukit {

void repeat_checks(Measurement& measurement, std::uint64_t seed, RepeatLimits limits,
                   Scheduler& scheduler, const WorkerSet& workers) {
  Result& result = measurement.result;
  if (result.status == Status::unsupported) return;
  const double end_s = awake_seconds() + limits.seconds;
  Measurement unrun(
      PlannedCase{result.spec, measurement.worker, result.revision, measurement.fresh_process, {}});
  unrun.is_drawn = measurement.is_drawn;
  Checks checks{1, measurement.has_failed() ? 1 : 0};
  result.checks = checks;
  while (checks.made < limits.checks && checks.failed < limits.failures &&
         awake_seconds() < end_s) {
    Measurement again = unrun;
    scheduler.ask(again, {.check = true, .seed = seed + checks.made++, .is_repeat = true});
    if (again.has_failed() && checks.failed++ == 0) {
      result = std::move(again.result);
      result.message = fmt::format("in check {}: {}", checks.made, result.message);
      // The fault may lie in what the earlier calls left, and not in these inputs.
      result.reproduce = repeating_command(measurement, seed, limits.checks, workers);
    } else if (checks.failed == 0 && result.validation && again.result.validation) {
      Validation& found = *again.result.validation;
      found.checked += result.validation->checked;
      if (found.max_error < result.validation->max_error) {
        result.validation->checked = found.checked;
      } else {
        result.validation = found;
      }
    }
    result.checks = checks;
  }
}

std::string repeating_command(const Measurement& measurement, std::uint64_t seed, int checks,
                              const WorkerSet& workers) {
  return validate_command_line(workers.options_for(measurement.worker, 0),
                               measurement.result.spec.id, seed, checks);
}

}  // namespace gpukit
