// The worker's command line.
#include "options.hpp"

#include <CLI/CLI.hpp>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

WorkerOptions parse_worker_options(int count, const char* const* arguments) {
  using Text = const std::string&;
  WorkerOptions options;
  Sampling sampling;
  bool is_timed = true;
  CLI::App app("Runs gpukit workloads on one Kokkos installation.");
  app.footer("`gpukit-bench run --dry-run` prints case ids. The exit codes are gpukit-bench's.");
  app.allow_extras();
  const auto add = [&](const char* flag, const char* value, const char* help,
                       const std::function<void(Text)>& set) {
    const auto at_flag = [=](Text text) { at_place(flag, [&] { set(text); }); };
    app.add_option_function<std::string>(flag, at_flag, help)->type_name(value)->take_last();
  };
  const auto small_number = [](Text text, int least) {
    return static_cast<int>(parse_integer(text, least, 1 << 20));
  };

  add("--case", "ID", "Check and time one case, for a debugger or a profiler",
      [&](Text text) { options.case_id = text; });
  add("--serve", "FD", "Answer gpukit-bench on this socket",
      [&](Text text) { options.serve_descriptor = small_number(text, 0); });
  add("--threads", "N", "Host threads (default: the case's, else one for each usable core)",
      [&](Text text) { options.runtime.threads = small_number(text, 1); });
  add("--device", "N", "Which GPU",
      [&](Text text) { options.runtime.device = small_number(text, 0); });
  add("--simd", "TARGET", "Instruction set of the tuned host kernels (default: the best)",
      [&](Text text) { options.runtime.simd_target = text; });

  app.option_defaults()->group("With --case");
  add("--seed", "N", "Seed of the inputs (default: 1)",
      [&](Text text) { options.request.seed = parse_unsigned(text); });
  add("--budget", "TIME", "Sample for this long, such as 5s", [&](Text text) {
    sampling.budget_s = parse_seconds(text);
    sampling.precision = -1;
    sampling.max_samples = 1 << 20;
  });
  add("--dump", "DIR", "Write the inputs and the outputs as .npy files",
      [&](Text text) { options.request.dump_dir = text; });
  app.add_flag_callback(
      "--cold", [&] { sampling.cache = CacheMode::cold; }, "Empty the caches before each call");
  app.add_flag_callback(
      "--no-check", [&] { options.request.check = options.request.check_timed = false; },
      "Only time");
  app.add_flag_callback(
      "--no-time", [&] { is_timed = false; }, "Only check");

  try {
    app.parse(count, arguments);
  } catch (const CLI::CallForHelp&) {
    options.help = app.help();
    return options;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (app.remaining_size() > 0) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : app.get_options()) flags.push_back(option->get_name());
    throw InputError(unknown_name("flag", app.remaining().front(), flags));
  }

  if (is_timed) options.request.sampling = sampling;
  if (options.serve_descriptor.has_value() == options.case_id.has_value()) {
    throw InputError("give either --case ID or --serve FD; --help explains them");
  }
  if (!options.request.check && (!is_timed || !options.request.dump_dir.empty())) {
    throw InputError("--no-check cannot go with --no-time or --dump");
  }
  return options;
}

}  // namespace gpukit
