// The flags that several subcommands share: which cases, how to time them, and on which workers.
#include "selection.hpp"

#include <filesystem>

#include "driver/launch/discovery.hpp"
#include "driver/plan/plan.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

template <NamedEnum E>
Option axis_option(const char* flag) {
  const std::vector<std::string> choices = names_of(all_values<E>());
  return {flag, "LIST", joined(choices) + ", or all", Arity::repeated, choices};
}

Option suite_option(const std::string& default_suite) {
  const std::vector<std::string> suites = mapped(built_in_suites(), &SuiteInfo::name);
  return {"--suite", "NAME", joined(suites) + ". Default: " + default_suite, Arity::once, suites};
}

}  // namespace

std::vector<Option> setting_options(SettingGroup group, const Settings& defaults) {
  std::vector<Option> options;
  for (const Setting& setting : setting_table()) {
    if (setting.group != group || setting.flag.empty()) continue;
    std::string help(setting.help);
    if (const std::string text = setting.field.text(defaults); !text.empty())
      help += ". Default: " + text;
    options.push_back({std::string(setting.flag), std::string(setting.field.placeholder), help,
                       setting.field.is_map ? Arity::repeated : Arity::once});
  }
  return options;
}

std::vector<Option> selection_options(const std::string& default_suite) {
  const Arity repeated = Arity::repeated;
  return under_heading(
             "Choosing cases (a LIST has commas, or repeats its flag)",
             {suite_option(default_suite),
              {"--config", "FILE", "A suite of your own, in JSON"},
              {"--workload", "LIST",
               "Names or globs. Alone it makes a suite; beside a suite or config it filters",
               repeated},
              {"--case", "ID", "One case, by the id that --dry-run or a report gives", repeated},
              {"--exclude", "LIST", "Globs over the ids of cases to leave out", repeated},
              {"--backend", "LIST", "serial, openmp, cuda, ... Default: all that the workers offer",
               repeated},
              axis_option<DType>("--dtype"),
              {"--shape", "LIST", "1048576, 2^20, 1e6, 256MiB, 4096x4096, 2^10..2^26 or 4llc",
               repeated},
              {"--axes", "RANGES", "A shape as half-open ranges from 0: 0:4,0:4 is 4x4", repeated},
              {"--variant", "LIST",
               "plain, tuned, or a workload's own, as `list` shows. Default: all", repeated},
              axis_option<Layout>("--layout"),
              axis_option<MemoryKind>("--memory"),
              {"--threads", "LIST", "2, max or 1..max. Default: one for each usable core",
               repeated},
              {"--set", "KEY=VALUE",
               "A parameter, as `list` shows: alpha=2, dim=0,1, tile=2..32 or mesh=a.npy",
               repeated},
              {"--param", "KEY=VALUE", "The same as --set", repeated}}) +
         under_heading("Running", setting_options(SettingGroup::running));
}

std::vector<Option> sampling_options(const Settings& defaults) {
  return under_heading("Timing (a suite or config may have other defaults)",
                       setting_options(SettingGroup::timing, defaults));
}

std::vector<Option> process_options() {
  return under_heading(
      "Running",
      {{"--device", "N", "The GPU. Default: the first, or one for each rank under a launcher"},
       {"--simd", "TARGET", "The tuned kernels' instruction set, from `info`. Default: the best"},
       {"--verbose",
        "",
        "Show what the workers print, such as the output of Kokkos Tools",
        Arity::once,
        {},
        "-v"}});
}

Option worker_option() {
  const char* help =
      "A worker, a build tree or an install prefix. Default: those beside this program";
  return {"--worker", "PATH", help, Arity::repeated, {}, {}, "Running"};
}

Option quiet_option() { return {"--quiet", "", "Show no progress", Arity::once, {}, "-q"}; }

Selection selection_from(const Arguments& arguments, const std::string& default_suite) {
  Selection selection = parse_selection(arguments.flags);
  selection.default_suite = default_suite;
  return selection;
}

WorkerOptions worker_options_from(const Arguments& arguments, const Settings& settings) {
  WorkerOptions options;
  options.timeout_s = settings.timeout_s;
  options.simd = arguments.value("--simd").value_or("");
  options.echo = arguments.has("--verbose");
  options.device = arguments.parsed("--device", parse_integer, 0, 1023);
  return options;
}

std::vector<std::string> worker_paths(const Arguments& arguments) {
  if (!arguments.has("--worker")) return default_workers();
  std::vector<std::string> paths;
  for (const std::string& value : arguments.values("--worker")) {
    // A comma separates, unless it is part of a name that exists.
    std::error_code ignored;
    const bool whole = std::filesystem::exists(value, ignored);
    for (const std::string& item : whole ? std::vector{value} : split(value, ',')) {
      for (const std::string& path : at_place("--worker", [&] { return find_workers(item); })) {
        add_once(paths, path);
      }
    }
  }
  return paths;
}

}  // namespace gpukit
