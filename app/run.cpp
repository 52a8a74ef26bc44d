// `run`: checks each case, then times it.
#include "programs.hpp"
#include "selection.hpp"
#include "suite_run.hpp"

namespace gpukit {

Command run_command() {
  const std::vector<Option> own = {
      program_argument(),
      {"--expect", "FILE", "Floors for bandwidth; a case under its floor gives exit code 1"},
      {"--allow-unchecked", "", "Let a case that has no reference meet a floor"}};
  return {.name = "run",
          .summary = "Check each case against a host reference, then time it",
          .options = suite_run_options(
              "quick", sampling_options() + setting_options(SettingGroup::run) + own +
                           program_options() + std::vector{within_option()}),
          .examples =
              {{"The quick suite, with its report", "run -o report.json"},
               {"Sums from the first cache out to memory",
                "run --workload reduce.sum --dtype f32,f64 --shape 2^12..4llc"},
               {"How a kernel scales with threads",
                "run --workload transform.triad --backend openmp --shape 4llc --threads 1..max"},
               {"On every rank of a job, as in `srun gpukit-bench ...`",
                "run --suite acceptance -o '{host}-{rank}.json'"}},
          .run = [](const Arguments& arguments) {
            require_program(arguments, {"--within"}, ProgramKind::kokkos);
            if (arguments.has("--program")) return run_program_suite(CommandKind::run, arguments);
            return run_suite(CommandKind::run, selection_from(arguments, "quick"), arguments);
          }};
}

}  // namespace gpukit
