// Whether a run passed. The exit code and every rendering take their answer from here.
#include "driver/judge/run_verdict.hpp"

#include "driver/judge/expectations.hpp"

namespace gpukit {

bool is_planted_fault(const Result& result, const Context& context) {
  return context.command == CommandKind::selftest && result.spec.workload.starts_with("fault.");
}

ExitCode exit_code_of(const Result& result, const Context& context) {
  const bool planted = is_planted_fault(result, context);
  switch (result.status) {
    case Status::passed:
    case Status::unchecked:
      return planted ? ExitCode::wrong : ExitCode::ok;
    case Status::wrong:
      return planted ? ExitCode::ok : ExitCode::wrong;
    case Status::unsupported:
      return ExitCode::ok;
    case Status::error:
    case Status::crashed:
    case Status::timed_out:
      break;
  }
  return ExitCode::incomplete;
}

ExitCode exit_code_of(const Report& report) {
  ExitCode code = exit_code_of(report.missed_expectations);
  const bool only_checks = report.context.command == CommandKind::validate ||
                           report.context.command == CommandKind::soak ||
                           report.context.command == CommandKind::selftest;
  bool ran = false;
  for (const Result& result : report.results) {
    code = worst(code, exit_code_of(result, report.context));
    const bool showed_nothing =
        result.status == Status::unsupported || (only_checks && result.status == Status::unchecked);
    ran = ran || !showed_nothing;
  }
  bool whole = report.complete && ran;
  for (const WorkerInfo& worker : report.context.workers) whole = whole && worker.error.empty();
  return whole ? code : worst(code, ExitCode::incomplete);
}

}  // namespace gpukit
