// `validate`: checks each case, and times none.
#include "selection.hpp"
#include "suite_run.hpp"

namespace gpukit {

Command validate_command() {
  const std::vector<Option> own = {
      {"--search", "TIME",
       "How long each workload of your own is tried at awkward shapes and thread counts. Default: "
       "3s"},
      {"--no-search", "", "Check only the cases that --dry-run lists"},
      {"--dump", "DIR", "Save in0.npy, in1.npy, ... and out.npy, in a folder for each case"}};
  return {
      .name = "validate",
      .summary = "Check each case against a host reference, without timing",
      .options = suite_run_options("conformance", setting_options(SettingGroup::validate) + own),
      .examples = {{"Accept a new node, compiler or Kokkos", "validate -o conformance.json"},
                   {"Kokkos's own idioms, 100 times each", "validate --suite kokkos --repeat 100"},
                   {"Indices beyond 2^31 and 2^32", "validate --suite large"},
                   {"Save a case's arrays for NumPy",
                    "validate --case transform.sin/serial/f32/1000/tuned --dump arrays"}},
      .run = [](const Arguments& arguments) {
        return run_suite(CommandKind::validate, selection_from(arguments, "conformance"),
                         arguments);
      }};
}

}  // namespace gpukit
