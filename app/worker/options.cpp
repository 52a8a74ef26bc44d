// The worker's command line. It is parsed by hand because a worker's sources go through nvcc.
#include "options.hpp"

#include <functional>
#include <map>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

const char* const worker_usage = R"(Runs gpukit workloads on one Kokkos installation.

Usage: WORKER --case ID [OPTIONS]   check and time one case, for a debugger or a profiler
       WORKER --serve FD [OPTIONS]  answer gpukit-bench on this socket

  --threads N     host threads (default: the case's, else one for each usable core)
  --device N      which GPU
  --simd TARGET   instruction set of the tuned host kernels (default: the best)

With --case:
  --seed N        seed of the inputs (default: 1)
  --budget TIME   sample for this long, such as 5s
  --cold          empty the caches before each call
  --no-check      only time
  --no-time       only check
  --dump DIR      write the inputs and the output as .npy files

`gpukit-bench run --dry-run` prints case ids. The exit codes are gpukit-bench's.
)";

namespace {

using Switches = std::map<std::string, std::function<void()>>;
using Settings = std::map<std::string, std::function<void(std::string_view)>>;

[[noreturn]] void refuse_flag(std::string_view flag, const Switches& switches,
                              const Settings& settings) {
  std::vector<std::string> accepted;
  for (const auto& entry : settings) accepted.push_back(entry.first);
  for (const auto& entry : switches) accepted.push_back(entry.first);
  throw InputError(unknown_name("flag", flag, accepted));
}

void apply_flags(const std::vector<std::string_view>& arguments, const Switches& switches,
                 const Settings& settings) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const auto found = switches.find(std::string(arguments[i])); found != switches.end()) {
      found->second();
      continue;
    }
    const std::size_t equals = arguments[i].find('=');
    const std::string flag(arguments[i].substr(0, equals));
    const auto setting = settings.find(flag);
    if (setting == settings.end()) refuse_flag(arguments[i], switches, settings);
    const bool is_joined = equals != std::string_view::npos;
    if (!is_joined && ++i == arguments.size()) throw InputError(flag + " needs a value");
    at_place(flag, [&] { setting->second(arguments[i].substr(is_joined ? equals + 1 : 0)); });
  }
}

}  // namespace

WorkerOptions parse_worker_options(const std::vector<std::string_view>& arguments) {
  using Text = std::string_view;
  WorkerOptions options;
  Sampling sampling;
  bool is_timed = true;
  const auto small_number = [](Text text, int least) {
    return static_cast<int>(parse_integer(text, least, 1 << 20));
  };
  const Switches switches{
      {"--help", [&] { options.help = true; }},
      {"-h", [&] { options.help = true; }},
      {"--cold", [&] { sampling.cache = CacheMode::cold; }},
      {"--no-check", [&] { options.request.check = false; }},
      {"--no-time", [&] { is_timed = false; }},
  };
  const Settings settings{
      {"--serve", [&](Text text) { options.serve_descriptor = small_number(text, 0); }},
      {"--case", [&](Text text) { options.case_id = text; }},
      {"--threads", [&](Text text) { options.runtime.threads = small_number(text, 1); }},
      {"--device", [&](Text text) { options.runtime.device = small_number(text, 0); }},
      {"--simd", [&](Text text) { options.runtime.simd_target = text; }},
      {"--seed", [&](Text text) { options.request.seed = parse_unsigned(text); }},
      {"--dump", [&](Text text) { options.request.dump_dir = text; }},
      {"--budget",
       [&](Text text) {
         sampling.budget_s = parse_seconds(text);
         sampling.precision = -1;
         sampling.max_samples = 1 << 20;
       }},
  };
  apply_flags(arguments, switches, settings);

  if (is_timed) options.request.sampling = sampling;
  if (options.help) return options;
  if (options.serve_descriptor.has_value() == options.case_id.has_value()) {
    throw InputError("give either --case ID or --serve FD; --help explains them");
  }
  if (!options.request.check && (!is_timed || !options.request.dump_dir.empty())) {
    throw InputError("--no-check cannot go with --no-time or --dump");
  }
  return options;
}

}  // namespace gpukit
