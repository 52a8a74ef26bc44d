// Answers the shell's completion, so that its scripts hold no list of their own.
#include <algorithm>
#include <set>

#include "command.hpp"
#include "driver/launch/discovery.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {
namespace {

using Words = std::vector<std::string>;

/// Only the workers know these.
Words offered_by_workers(const std::string& flag) {
  std::set<std::string> names;
  for (const Catalogue& catalogue :
       open_workers(default_workers(), {.path = {}, .timeout_s = 1}).catalogues) {
    if (flag == "--simd") {
      names.insert(catalogue.worker.simd_targets.begin(), catalogue.worker.simd_targets.end());
    } else if (flag == "--backend") {
      for (const BackendInfo& backend : catalogue.worker.backends) names.insert(backend.name);
    } else {
      for (const WorkloadInfo& workload : catalogue.workloads) {
        if (workload.role == Role::fault || workload.role == Role::ceiling) continue;
        if (flag == "--workload") names.insert(workload.name);
        for (const Variant variant : workload.variants) {
          if (flag == "--variant") names.emplace(name_of(variant));
        }
      }
    }
  }
  return {names.begin(), names.end()};
}

std::optional<Words> values_of(const Option& option) {
  if (!option.choices.empty()) return option.choices;
  if (option.name == "--workload" || option.name == "--backend" || option.name == "--simd" ||
      option.name == "--variant") {
    return offered_by_workers(option.name);
  }
  const bool is_path = option.is_positional() || option.value == "FILE" || option.value == "DIR" ||
                       option.value == "PATH";
  return is_path ? std::nullopt : std::optional(Words{});
}

std::optional<Words> candidates_in(const Command& command, const Words& words) {
  const std::string& previous = words[words.size() - 2];
  const std::string& current = words.back();
  Words flags = {"--help"};
  const Option* positional = nullptr;
  for (const Option& option : command.options) {
    if (!option.only_with.empty() && !has_flag(words, option.only_with)) continue;
    if (option.is_positional()) {
      positional = &option;
      continue;
    }
    const bool precedes =
        !previous.empty() && (previous == option.name || previous == option.alias);
    if (precedes && !option.value.empty()) return values_of(option);
    flags.push_back(option.name);
  }
  return positional == nullptr || current.starts_with('-') ? flags : values_of(*positional);
}

}  // namespace

std::optional<Words> completions(const std::vector<Command>& commands, const Words& words) {
  const std::string current = words.empty() ? "" : words.back();
  std::optional<Words> candidates = Words{};
  for (const Command& command : commands) {
    if (words.size() <= 1) {
      candidates->push_back(command.name);
    } else if (command.name == words.front()) {
      candidates = candidates_in(command, words);
    }
  }
  if (!candidates) return std::nullopt;

  // In a comma list, the last item is the one to complete.
  const std::string earlier = current.substr(0, current.rfind(',') + 1);
  for (std::string& candidate : *candidates) candidate.insert(0, earlier);
  std::erase_if(*candidates, [&](const std::string& word) { return !word.starts_with(current); });
  return candidates;
}

}  // namespace gpukit
