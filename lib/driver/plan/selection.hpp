// The flags that choose cases and settings, parsed.
#pragma once

#include "driver/plan/entry.hpp"
#include "driver/plan/settings.hpp"

namespace gpukit {

struct Selection {
  std::string default_suite = "quick";  ///< Unless a suite, config, workload or case is named.
  Settings default_settings;            ///< The suite or config overrides these, and flags both.
  bool is_timed = true;                 ///< Whether the command times its cases.

  std::optional<std::string> suite;
  std::optional<std::string> config;
  std::vector<Given> workloads;
  std::vector<Entry> cases;
  Entry axes;                      ///< They replace those of every entry.
  std::vector<Given> assignments;  ///< `--set`. Only the workers know where a value ends.
  std::vector<GivenSetting> settings;
};

/// Passes over the flags that are not its own. Throws `InputError`.
Selection parse_selection(const Flags& flags);

}  // namespace gpukit
