// Whether a run passed. The exit code and every rendering take their answer from here.
#include "driver/judge/run_verdict.hpp"

namespace gpukit {

bool is_planted_fault(const Result& result, const Context& context) {
  return context.command == CommandKind::selftest && result.spec.workload.starts_with("fault.");
}

Grade grade_of(const Result& result, const Context& context) {
  const Grade grade = grade_of(result.status);
  if (is_planted_fault(result, context)) {
    return grade == Grade::wrong ? Grade::sound : grade == Grade::sound ? Grade::wrong : grade;
  }
  const bool only_checks = context.command == CommandKind::validate ||
                           context.command == CommandKind::soak ||
                           context.command == CommandKind::selftest;
  return only_checks && result.status == Status::unchecked ? Grade::excused : grade;
}

ExitCode exit_code_of(const Result& result, const Context& context) {
  return exit_code_of(grade_of(result, context));
}

Grade grade_of(const MissedExpectation& miss) {
  return miss.measured ? Grade::slower : Grade::unjudged;
}

ExitCode exit_code_of(const Report& report) {
  Findings findings;
  for (const Result& result : report.results) findings.add(grade_of(result, report.context));
  for (const MissedExpectation& miss : report.missed_expectations) {
    findings.add(grade_of(miss));
  }
  if (!report.complete) findings.add(Grade::unjudged);
  for (const WorkerInfo& worker : report.context.workers) {
    if (!worker.error.empty()) findings.add(Grade::unjudged);
  }
  return findings.exit_code();
}

}  // namespace gpukit
