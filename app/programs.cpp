// What `run` and `ab` share for `--program`: its flags, and the way from them to cases.
#include "programs.hpp"

#include <algorithm>

#include "driver/launch/interrupt.hpp"
#include "gpukit/io/text.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

ProgramKind program_kind(const Arguments& arguments) {
  return *arguments.parsed(
      "--program", [](std::string_view text) { return parse_name<ProgramKind>("kind", text); });
}

std::vector<std::string> globs_given(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> globs;
  for (const Given& glob : listed(given_by_flag(arguments.flags, flag))) {
    globs.push_back(glob.text());
  }
  return globs;
}

}  // namespace

std::vector<Option> program_options() {
  Option passed_on{passed_on_words, "", "With --program: the program's own arguments", Arity::many};
  passed_on.only_with = "--program";
  return {
      {"--program", "KIND",
       "Time an executable that knows nothing of gpukit: gbench (Google Benchmark), kokkos "
       "(each kernel and region of an application) or command (anything, as a whole)",
       Arity::once, names_of(all_values<ProgramKind>())},
      {"--record-arguments", "",
       "With --program: store its arguments, which may hold secrets, and not only their digest"},
      passed_on};
}

Settings program_settings(const Arguments& arguments, const Settings& defaults) {
  for (const char* flag :
       {"--suite", "--backend", "--dtype", "--shape", "--axes", "--variant", "--layout", "--memory",
        "--threads", "--set", "--param", "--worker", "--device", "--simd", "--cold", "--precision",
        "--min-samples", "--max-samples"}) {
    if (!arguments.has(flag)) continue;
    throw InputError(std::string(flag) +
                     " is for workers, and not for --program. A program's own flags go after --");
  }
  if (arguments.has("--budget") && program_kind(arguments) != ProgramKind::gbench) {
    throw InputError("--budget does not apply: each round runs this program once, to its end");
  }
  Arguments without_cases = arguments;
  for (const char* flag : {"--case", "--workload", "--exclude"}) without_cases.flags.erase(flag);
  Selection selection = selection_from(without_cases, "");
  selection.default_settings = defaults;
  Settings settings = load_settings(selection);
  if (settings.sampling.cache == CacheMode::cold) {
    throw InputError("the config asks for cold caches, which --program cannot give");
  }
  return settings;
}

std::vector<Side> open_programs(const Arguments& arguments, const std::vector<std::string>& names,
                                const Settings& settings, const NewName& new_name,
                                const JobPlacement& placement) {
  std::vector<ProgramOptions> programs;
  std::size_t longest_path = 0;
  for (const std::string& name : names) {
    programs.push_back({program_kind(arguments), *arguments.parsed(name, find_program),
                        arguments.values(passed_on_words), settings.timeout_s,
                        arguments.has("--verbose")});
    programs.back().record_arguments = arguments.has("--record-arguments");
    longest_path = std::max(longest_path, programs.back().path.size());
  }
  for (ProgramOptions& program : programs) program.path_length = longest_path;
  catch_interrupts();
  // An id is taken whole, since a label may hold commas.
  const CaseFilter filter{arguments.values("--case"), globs_given(arguments, "--workload"),
                          globs_given(arguments, "--exclude")};
  return sides_of_programs(programs, settings, filter, new_name, placement);
}

}  // namespace gpukit
