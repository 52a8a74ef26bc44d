// Runs, comparisons and fleets as JUnit XML, for the test views of CI servers.
#include <fmt/format.h>

#include <map>
#include <utility>

#include "gpukit/analysis/expectations.hpp"
#include "gpukit/analysis/run_verdict.hpp"
#include "gpukit/report/escape.hpp"
#include "gpukit/report/formats.hpp"

namespace gpukit {
namespace {

enum class Ending { passed, skipped, failure, error };
constexpr auto enum_names(Ending) { return names("passed", "skipped", "failure", "error"); }

Ending ending_of(ExitCode code) {
  if (code == ExitCode::ok) return Ending::passed;
  return code == ExitCode::incomplete ? Ending::error : Ending::failure;
}

/// GitLab reads 30 MB at most. Past this many bytes of details, a case gives only its label.
constexpr std::size_t most_detail_bytes = 6'000'000;

class JunitSuite {
 public:
  explicit JunitSuite(Account account) : account_(std::move(account)) {}

  /// Jenkins shows `gpukit.reduce.sum` as the class `sum` of the package `gpukit.reduce`.
  void add(const std::string& group, Ending ending, const Remark& remark, double seconds = 0) {
    std::string name = escape_markup(printable(remark.subject));
    const int repeats = ++names_[group + '\n' + name];
    if (repeats > 1) name += fmt::format(" ({})", repeats);
    cases_ += fmt::format(R"(    <testcase classname="gpukit.{}" name="{}" time="{:.9f}")",
                          escape_markup(printable(group)), name, seconds);
    cases_ += ending == Ending::passed ? "/>\n" : ">" + element(ending, remark) + "</testcase>\n";
    ++endings_[ending];
    ++tests_;
    seconds_ += seconds;
  }

  /// Adds a failing case for the verdict itself where no other case would turn the job red.
  std::string finish() {
    const bool is_red = endings_[Ending::failure] + endings_[Ending::error] > 0;
    if (account_.exit_code != ExitCode::ok && !is_red) {
      add("verdict", ending_of(account_.exit_code),
          {headline(account_.exit_code), "verdict", account_.summary});
    }
    const std::string totals =
        fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                    escape_markup(account_.title), tests_, endings_[Ending::failure],
                    endings_[Ending::error], seconds_);
    std::string properties;
    for (const Fact& fact : account_.facts) {
      properties += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n",
                                escape_markup(fact.name), escape_markup(fact.value));
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
        "  <testsuite {0} skipped=\"{1}\">\n    <properties>\n{2}    </properties>\n{3}"
        "  </testsuite>\n</testsuites>\n",
        totals, endings_[Ending::skipped], properties, cases_);
  }

 private:
  std::string element(Ending ending, const Remark& remark) {
    std::string message = remark.label;
    std::string body = remark.label;
    if (detail_bytes_ < most_detail_bytes) {
      const std::string detail = remark.detail.empty() ? remark.label : remark.detail;
      message = escape_markup(clipped(detail.substr(0, detail.find('\n')), 300));
      body = escape_markup(clipped(detail, 20'000) +
                           (remark.command.empty() ? "" : "\n\n$ " + remark.command));
      detail_bytes_ += message.size() + body.size();
    }
    return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", name_of(ending), remark.label,
                       message, body);
  }

  Account account_;
  std::string cases_;
  std::map<std::string, int> names_;
  std::map<Ending, std::size_t> endings_;
  std::size_t tests_ = 0;
  std::size_t detail_bytes_ = 0;
  double seconds_ = 0;
};

/// A failed case does not say how it failed, but only a wrong one gives the exit code `wrong`.
Ending ending_of(const ComparedCase& compared, ExitCode overall) {
  if (!compared.fails_gate) {
    const bool judged = compared.verdict == Verdict::same || compared.verdict == Verdict::faster;
    return judged ? Ending::passed : Ending::skipped;
  }
  const bool broke = compared.verdict == Verdict::failed && overall != ExitCode::wrong;
  return broke || compared.verdict == Verdict::missing ? Ending::error : Ending::failure;
}

}  // namespace

std::string junit_xml(const Report& report) {
  JunitSuite suite(describe(report, Detail::brief));
  for (const Result& result : report.results) {
    const bool skipped = result.status == Status::unsupported;
    suite.add(result.spec.workload,
              skipped ? Ending::skipped : ending_of(exit_code_of(result, report.context)),
              case_failure(result), result.timing ? result.timing->median_s : 0);
  }
  for (const MissedExpectation& miss : report.missed_expectations) {
    suite.add("floor", ending_of(exit_code_of(std::vector{miss})), floor_failure(miss));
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
              ending_of(compared, comparison.exit_code), case_failure(compared),
              compared.new_median_s.value_or(0));
  }
  return suite.finish();
}

std::string junit_xml(const Fleet& fleet) {
  JunitSuite suite(describe(fleet, Detail::brief));
  for (const FleetMember& member : fleet.members) {
    suite.add("fleet", ending_of(exit_code_of(member.findings)), member_remark(member));
  }
  for (const Finding& finding : fleet.findings) {
    suite.add("fleet", ending_of(exit_code_of(finding.problem)), fleet_failure(finding));
  }
  return suite.finish();
}

}  // namespace gpukit
