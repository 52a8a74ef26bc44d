// `validate`: checks each case, and times none.
#include "program_data.hpp"
#include "programs.hpp"
#include "selection.hpp"
#include "suite_run.hpp"

namespace gpukit {

Command validate_command() {
  const std::vector<Option> own = {
      program_argument(),
      {"--search", "TIME",
       "How long each workload of your own is tried at awkward shapes and thread counts. Default: "
       "3s"},
      {"--no-search", "", "Check only the cases that --dry-run lists"},
      {"--dump", "DIR", "Save in0.npy, in1.npy, ... and out.npy, in a folder for each case"}};
  return {
      .name = "validate",
      .summary = "Check each case against a host reference, without timing",
      .options = suite_run_options("conformance", setting_options(SettingGroup::validate) + own +
                                                      program_options() + data_options(false)),
      .examples = {{"Accept a new node, compiler or Kokkos", "validate -o conformance.json"},
                   {"Kokkos's own idioms, 100 times each", "validate --suite kokkos --repeat 100"},
                   {"Indices beyond 2^31 and 2^32", "validate --suite large"},
                   {"Look for races and unwritten Views in an application",
                    "validate --program kokkos app -- input.txt"},
                   {"Save a case's arrays for NumPy",
                    "validate --case transform.sin/serial/f32/1000/tuned --dump arrays"}},
      .run = [](const Arguments& arguments) {
        require_program(arguments, {"--program", "--tolerance", "--ignore-view"},
                        ProgramKind::kokkos);
        if (arguments.has("--program")) return run_program_suite(CommandKind::validate, arguments);
        return run_suite(CommandKind::validate, selection_from(arguments, "conformance"),
                         arguments);
      }};
}

}  // namespace gpukit
