// The flags and environment that a worker is started with.
#include "driver/launch/invocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

bool sets_any(const Environment& environment, std::initializer_list<const char*> names) {
  return std::any_of(names.begin(), names.end(), [&](const char* name) {
    const auto found = environment.find(name);
    return found != environment.end() && !found->second.empty();
  });
}

/// By whole names, since a site may keep a token or a licence key under any prefix.
bool is_runtime_setting(const std::string& name) {
  static const std::vector<std::string> known = split(
      "OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES OMP_DYNAMIC OMP_THREAD_LIMIT OMP_NESTED "
      "OMP_MAX_ACTIVE_LEVELS OMP_SCHEDULE OMP_WAIT_POLICY OMP_STACKSIZE OMP_ALLOCATOR "
      "OMP_DEFAULT_DEVICE OMP_TARGET_OFFLOAD OMP_NUM_TEAMS OMP_TEAMS_THREAD_LIMIT "
      "GOMP_CPU_AFFINITY GOMP_SPINCOUNT GOMP_STACKSIZE "
      "KMP_AFFINITY KMP_BLOCKTIME KMP_LIBRARY KMP_HW_SUBSET KMP_STACKSIZE KMP_ALL_THREADS "
      "KMP_DEVICE_THREAD_LIMIT KMP_TEAMS_THREAD_LIMIT KMP_DYNAMIC_MODE "
      "KOKKOS_NUM_THREADS KOKKOS_DEVICE_ID KOKKOS_MAP_DEVICE_ID_BY KOKKOS_NUM_DEVICES "
      "KOKKOS_SKIP_DEVICE KOKKOS_RAND_DEVICES KOKKOS_NUMA KOKKOS_TUNE_INTERNALS KOKKOS_TOOLS_LIBS "
      "KOKKOS_PROFILE_LIBRARY KOKKOS_VISIBLE_DEVICES "
      "GLIBC_TUNABLES MALLOC_ARENA_MAX MALLOC_ARENA_TEST MALLOC_CHECK_ MALLOC_MMAP_MAX_ "
      "MALLOC_MMAP_THRESHOLD_ MALLOC_PERTURB_ MALLOC_TOP_PAD_ MALLOC_TRIM_THRESHOLD_ MALLOC_CONF "
      "CUDA_VISIBLE_DEVICES NVIDIA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_LAUNCH_BLOCKING "
      "HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HSA_XNACK "
      "ONEAPI_DEVICE_SELECTOR SYCL_DEVICE_FILTER SYCL_DEVICE_ALLOWLIST SYCL_CACHE_PERSISTENT "
      "SYCL_PROGRAM_COMPILE_OPTIONS SYCL_PI_LEVEL_ZERO_USE_IMMEDIATE_COMMANDLISTS "
      "ZE_AFFINITY_MASK ZE_FLAT_DEVICE_HIERARCHY",
      ' ');
  return std::ranges::count(known, name) > 0;
}

/// As `$'a\011b'`, which still means the same once a terminal has spelt out its controls.
std::string escaped_shell_word(const std::string& word) {
  std::string quoted = "$'";
  for (const unsigned char letter : word) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '\\' && letter != '\'';
    quoted +=
        is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return quoted + "'";
}

/// The word as a POSIX shell needs it.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=/.,:@%").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  if (printable(word) != word) return escaped_shell_word(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::vector<std::string> assignments_of(const Environment& settings) {
  std::vector<std::string> words;
  for (const auto& [name, value] : settings) words.push_back(name + '=' + shell_word(value));
  return words;
}

/// `prefix` is the program that starts the worker, if any.
std::string worker_command(const WorkerOptions& options, const Request& request,
                           std::string_view prefix) {
  Environment settings = runtime_settings(worker_environment(current_environment()));
  if (options.threads > 0) settings.erase("OMP_NUM_THREADS");
  std::vector<std::string> words = assignments_of(settings);
  if (!prefix.empty()) words.emplace_back(prefix);
  words.insert(words.end(), {shell_word(options.path), "--case", shell_word(request.spec.id),
                             "--seed", std::to_string(request.seed)});
  for (const std::string& flag : worker_flags(options)) words.push_back(shell_word(flag));
  if (request.sampling && request.sampling->cache == CacheMode::cold) words.emplace_back("--cold");
  return joined(words, " ");
}

}  // namespace

std::vector<std::string> worker_flags(const WorkerOptions& options) {
  std::vector<std::string> flags;
  if (options.threads > 0) flags = {"--threads", std::to_string(options.threads)};
  if (options.device) flags.insert(flags.end(), {"--device", std::to_string(*options.device)});
  if (!options.simd.empty()) flags.insert(flags.end(), {"--simd", options.simd});
  return flags;
}

Environment worker_environment(Environment user) {
  if (!sets_any(user, {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"})) {
    user["OMP_PROC_BIND"] = "spread";
    user["OMP_PLACES"] = "cores";
  }
  if (!sets_any(user, {"OMP_NUM_THREADS", "KOKKOS_NUM_THREADS"})) {
    user["OMP_NUM_THREADS"] = std::to_string(usable_thread_count());
  }
  return user;
}

Environment runtime_settings(const Environment& environment) {
  Environment settings = environment;
  std::erase_if(settings, [](const auto& variable) { return !is_runtime_setting(variable.first); });
  return settings;
}

std::string padded_path(std::string path, std::size_t length) {
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos && path.size() < length)
    path.insert(slash, length - path.size(), '/');
  return path;
}

std::string shell_command(std::vector<std::string> words) {
  for (std::string& word : words) word = shell_word(word);
  return joined(words, " ");
}

std::string reproduce_command(const WorkerOptions& options, const Request& request) {
  return worker_command(options, request, "");
}

std::string profile_command(const WorkerOptions& options, const Request& request) {
  const std::string_view profiler = request.spec.backend == "cuda" ? "nsys profile" : cpu_profiler;
  return worker_command(options, request, profiler) + " --no-check --budget 5s";
}

std::string validate_command_line(const WorkerOptions& options, const std::string& id,
                                  std::uint64_t seed, int repeat) {
  std::vector<std::string> words = assignments_of(runtime_settings(current_environment()));
  std::error_code ignored;
  words.insert(words.end(),
               {shell_word(std::filesystem::read_symlink("/proc/self/exe", ignored)), "validate",
                "--worker", shell_word(options.path), "--case", shell_word(id), "--seed",
                std::to_string(seed), "--repeat", std::to_string(repeat)});
  for (const std::string& flag : worker_flags(options)) words.push_back(shell_word(flag));
  return joined(words, " ");
}

}  // namespace gpukit
