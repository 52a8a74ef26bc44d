// Runs, comparisons and fleets as JUnit XML, for the test views of CI servers.
#include "driver/judge/fleet.hpp"
#include "driver/judge/run_verdict.hpp"
#include "driver/report/formats.hpp"
#include "driver/report/junit_suite.hpp"

namespace gpukit {
namespace {

/// A failed case does not say how it failed, but only a wrong one gives the exit code `wrong`.
Ending compared_ending(const ComparedCase& compared, ExitCode overall) {
  if (!compared.fails_gate) {
    const bool judged = compared.verdict == Verdict::same || compared.verdict == Verdict::faster ||
                        compared.verdict == Verdict::fixed;
    return judged && !compared.unchecked ? Ending::passed : Ending::skipped;
  }
  const bool broke = compared.verdict == Verdict::failed && overall != ExitCode::wrong;
  return broke || compared.verdict == Verdict::missing ? Ending::error : Ending::failure;
}

}  // namespace

std::string junit_xml(const Report& report) {
  JunitSuite suite(describe(report, Detail::brief));
  for (const Result& result : report.results) {
    const Ending ending = ending_of(exit_code_of(result, report.context));
    const bool skipped = result.status == Status::unsupported ||
                         (result.status == Status::unchecked && ending == Ending::passed);
    suite.add(result.spec.workload, skipped ? Ending::skipped : ending, case_failure(result),
              result.timing ? result.timing->median_s : 0);
  }
  for (const MissedExpectation& miss : report.missed_expectations) {
    suite.add("floor", ending_of(exit_code_of(grade_of(miss))), floor_failure(miss));
  }
  for (const WorkerInfo& worker : report.context.workers) {
    if (!worker.error.empty()) suite.add("worker", Ending::error, worker_failure(worker));
  }
  return suite.finish();
}

std::string junit_xml(const Comparison& comparison) {
  JunitSuite suite(describe(comparison, Detail::brief));
  for (const ComparedCase& compared : comparison.cases) {
    suite.add(compared.id.substr(0, compared.id.find('/')),
              compared_ending(compared, comparison.exit_code), case_failure(compared),
              compared.new_median_s.value_or(0));
  }
  return suite.finish();
}

std::string junit_xml(const Fleet& fleet) {
  JunitSuite suite(describe(fleet, Detail::brief));
  for (const FleetMember& member : fleet.members) {
    const Ending ending = ending_of(exit_code_of(member.findings));
    suite.add("fleet",
              ending == Ending::passed && clear_status(member) != "ok" ? Ending::skipped : ending,
              member_remark(member));
  }
  for (const Finding& finding : fleet.findings) {
    suite.add("fleet", ending_of(exit_code_of(std::vector{finding})), fleet_failure(finding));
  }
  return suite.finish();
}

}  // namespace gpukit
