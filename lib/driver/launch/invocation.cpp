// The flags and environment that a worker is started with.
#include "driver/launch/invocation.hpp"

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

bool is_runtime_setting(const std::string& name) {
  // Kokkos_ROOT and its like only say where things are installed.
  if (name.ends_with("_ROOT") || name.ends_with("_DIR")) return false;
  const auto globs = {"OMP_*",
                      "GOMP_*",
                      "KMP_*",
                      "KOKKOS_*",
                      "MALLOC_*",
                      "*_VISIBLE_DEVICES",
                      "GLIBC_TUNABLES",
                      "ONEAPI_DEVICE_SELECTOR",
                      "SYCL_*",
                      "ZE_AFFINITY_MASK",
                      "ZE_FLAT_DEVICE_HIERARCHY",
                      "HSA_XNACK",
                      "CUDA_DEVICE_ORDER",
                      "CUDA_LAUNCH_BLOCKING"};
  return std::any_of(globs.begin(), globs.end(),
                     [&](const char* glob) { return glob_matches(glob, name); });
}

/// The word as a POSIX shell needs it.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=/.,:@%").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

bool is_shell_name(const std::string& name) {
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::all_of(name.begin(), name.end(), fits) && std::isdigit(name.front()) == 0;
}

std::vector<std::string> assignments_of(const Environment& settings) {
  std::vector<std::string> words;
  bool needs_env = false;  // A shell would take the assignment of an odd name for a command.
  for (const auto& [name, value] : settings) {
    words.push_back(shell_word(name) + '=' + shell_word(value));
    needs_env = needs_env || !is_shell_name(name);
  }
  if (needs_env) words.insert(words.begin(), "env --");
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
