// `selftest`: runs kernels that are broken on purpose, to show that the checks can fail.
#include "driver/plan/plan.hpp"
#include "gpukit/io/text.hpp"
#include "selection.hpp"
#include "suite_run.hpp"

namespace gpukit {
namespace {

ExitCode run_selftest(const Arguments& arguments) {
  Selection selection = selection_from(arguments, "selftest");
  // A fault may show only at the size that the suite gives it, so here --workload always filters.
  if (arguments.has("--workload") && !selection.suite && !selection.config &&
      selection.cases.empty()) {
    selection.suite = selection.default_suite;
  }
  for (const SuiteInfo& suite : built_in_suites()) {
    if (selection.suite && same_name(suite.name, "selftest-" + folded(*selection.suite))) {
      selection.suite = suite.name;
    }
  }
  return run_suite(CommandKind::selftest, selection, arguments);
}

}  // namespace

Command selftest_command() {
  return {.name = "selftest",
          .summary = "Run broken kernels, and fail unless the checks catch each one",
          .options = suite_run_options("selftest", {}),
          .examples = {{"Every planted fault, beside correct controls", "selftest"},
                       {"The faults that need more than 2^32 elements", "selftest --suite large"}},
          .run = run_selftest};
}

}  // namespace gpukit
