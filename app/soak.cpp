// `soak`: checks randomly drawn cases for a given time.
#include "selection.hpp"
#include "suite_run.hpp"

namespace gpukit {

Command soak_command() {
  const Option duration = {"--duration", "TIME", "How long to draw cases. Default: 60s"};
  return {.name = "soak",
          .summary = "Check every call of randomly drawn cases, and shrink what fails",
          .options = suite_run_options("soak", {duration}),
          .examples = {{"Look for rare faults in a node or a build", "soak --duration 10min"},
                       {"Kokkos's own idioms", "soak --suite kokkos --seed 7 -o soak.json"},
                       {"One family, at one thread count", "soak --workload 'scan.*' --threads 4"}},
          .run = [](const Arguments& arguments) {
            return run_suite(CommandKind::soak, selection_from(arguments, "soak"), arguments);
          }};
}

}  // namespace gpukit
