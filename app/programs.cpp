// What `run`, `validate` and `ab` share for `--program`: its flags, and the way from them to cases.
#include "programs.hpp"

#include <algorithm>

#include "driver/launch/interrupt.hpp"
#include "driver/plan/sweep.hpp"
#include "driver/run/program_sides.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

constexpr const char* program_heading = "A program that knows nothing of gpukit";

Arguments without_case_flags(Arguments arguments) {
  for (const char* flag : {"--case", "--workload", "--exclude"}) arguments.flags.erase(flag);
  return arguments;
}

CaseFilter case_filter(const Arguments& arguments) {
  return {arguments.values("--case"), arguments.values("--workload"),
          arguments.values("--exclude")};
}

/// Just 0 if the program is left to itself.
std::vector<int> program_threads(const Arguments& arguments) {
  const Selection selection = selection_from(without_case_flags(arguments), "");
  std::vector<int> counts;
  for (const int count : counts_in(selection.axes.threads, usable_thread_count())) {
    add_once(counts, count);
  }
  return counts.empty() ? std::vector{0} : counts;
}

ProgramOptions options_of_program(const Arguments& arguments, const std::string& name,
                                  const Settings& settings, int threads) {
  ProgramOptions options{program_kind(arguments), *arguments.parsed(name, find_program),
                         arguments.values(passed_on_words), settings.timeout_s,
                         arguments.has("--verbose")};
  options.record_arguments = arguments.has("--record-arguments");
  options.within = arguments.value("--within");
  options.threads = threads;
  if (threads == 0) return options;
  for (const char* variable : {"OMP_NUM_THREADS", "KOKKOS_NUM_THREADS"}) {
    options.variables[variable] = std::to_string(threads);
  }
  return options;
}

void add_side_flags(const Arguments& arguments, const std::string& side, ProgramOptions& options) {
  for (const std::string& word : arguments.values("--" + side + "-arg")) {
    options.arguments.push_back(word);
  }
  const std::string flag = "--" + side + "-env";
  for (const std::string& assignment : arguments.values(flag)) {
    const std::size_t mark = assignment.find('=');
    if (mark == 0 || mark == std::string::npos) {
      throw InputError(flag + ": " + in_quotes(assignment) + " is not KEY=VALUE");
    }
    options.variables[assignment.substr(0, mark)] = assignment.substr(mark + 1);
  }
}

}  // namespace

std::vector<Option> program_options() {
  Option passed_on{passed_on_words, "", "With --program: the program's own arguments", Arity::many};
  passed_on.only_with = "--program";
  return under_heading(
      program_heading,
      {{"--program", "KIND",
        "kokkos (each kernel and copy of an application), gbench (Google Benchmark) or command "
        "(anything, as a whole)",
        Arity::once, names_of(all_values<ProgramKind>())},
       {"--record-arguments", "",
        "Store its arguments, which may hold secrets, and not only their digest"},
       passed_on});
}

Option program_argument() {
  Option program{"PROGRAM", "", "With --program: the executable"};
  program.only_with = "--program";
  return program;
}

Option within_option() {
  return under_heading(program_heading,
                       {{"--within", "REGION", "Time only what happens in this Kokkos region"}})[0];
}

std::vector<Option> side_options() {
  std::vector<Option> options;
  for (const std::string side : {"old", "new"}) {
    options.push_back({"--" + side + "-arg", "WORD", "One more argument for the " + side + " side",
                       Arity::repeated});
    options.back().takes_flags = true;
    options.push_back({"--" + side + "-env", "KEY=VALUE", "A variable for the " + side + " side",
                       Arity::repeated});
  }
  return under_heading(program_heading, options);
}

ProgramKind program_kind(const Arguments& arguments) {
  return *arguments.parsed(
      "--program", [](std::string_view text) { return parse_name<ProgramKind>("kind", text); });
}

void require_program(const Arguments& arguments, const std::vector<std::string>& flags,
                     std::optional<ProgramKind> kind) {
  if (arguments.has("--program") && (!kind || program_kind(arguments) == kind)) return;
  for (const std::string& flag : flags) {
    if (!arguments.has(flag)) continue;
    if (flag == "--program") throw InputError("this command takes only --program kokkos");
    throw InputError(flag + " needs --program" + (kind ? ' ' + std::string(name_of(*kind)) : ""));
  }
}

Settings program_settings(const Arguments& arguments, const Settings& defaults) {
  for (const char* flag :
       {"--suite",       "--backend", "--dtype",     "--shape",     "--axes",
        "--variant",     "--layout",  "--memory",    "--set",       "--param",
        "--device",      "--simd",    "--cold",      "--precision", "--min-samples",
        "--max-samples", "--search",  "--no-search", "--dump",      "--repeat"}) {
    if (!arguments.has(flag)) continue;
    throw InputError(std::string(flag) +
                     " is for workers, and not for --program. A program's own flags go after --");
  }
  require_program(arguments, {"--worker"}, ProgramKind::kokkos);
  if (arguments.has("--budget") && program_kind(arguments) != ProgramKind::gbench) {
    throw InputError("--budget does not apply: each round runs this program once, to its end");
  }
  Arguments without_cases = without_case_flags(arguments);
  without_cases.flags.erase("--threads");
  Selection selection = selection_from(without_cases, "");
  selection.default_settings = defaults;
  Settings settings = load_settings(selection);
  if (settings.sampling.cache == CacheMode::cold) {
    throw InputError("the config asks for cold caches, which --program cannot give");
  }
  return settings;
}

Sides open_program_pair(const Arguments& arguments, const Settings& settings,
                        const NewName& new_name) {
  const std::vector<int> threads = program_threads(arguments);
  if (threads.size() > 1) throw InputError("--threads: `ab` takes one count for a program");
  std::vector programs = {options_of_program(arguments, "OLD", settings, threads[0]),
                          options_of_program(arguments, "NEW", settings, threads[0])};
  add_side_flags(arguments, "old", programs[0]);
  add_side_flags(arguments, "new", programs[1]);
  programs[0].path_length = programs[1].path_length =
      std::max(programs[0].path.size(), programs[1].path.size());
  catch_interrupts();
  std::vector<Side> sides =
      sides_of_programs(programs, settings, case_filter(arguments), new_name, {});
  return {std::move(sides[0]), std::move(sides[1])};
}

std::vector<Side> open_program_sweep(const Arguments& arguments, const Settings& settings,
                                     const JobPlacement& placement) {
  const std::vector<int> counts = program_threads(arguments);
  catch_interrupts();
  return mapped(counts, [&](int threads) {
    ProgramOptions options = options_of_program(arguments, "PROGRAM", settings, threads);
    if (counts.size() > 1) options.id_suffix = "/threads=" + std::to_string(threads);
    return sides_of_programs({options}, settings, case_filter(arguments), {}, placement).front();
  });
}

}  // namespace gpukit
