// How cases are measured and judged. None of it is part of a case id.
#pragma once

#include <functional>
#include <map>
#include <utility>

#include "driver/plan/given.hpp"
#include "gpukit/io/json_writer.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

inline constexpr int most_rounds = 10'000;

/// Each member has a row in `setting_table`, which gives its meaning and its default.
struct Settings {
  Settings();

  int rounds{};
  std::optional<double> min_duration_s;
  std::uint64_t seed{};
  double timeout_s{};
  Sampling sampling;
  bool ceilings{};
  std::optional<double> min_peak_fraction;
  std::map<std::string, std::string> tags;
  double threshold{};
  std::vector<std::pair<std::string, double>> thresholds;
  double time_limit_s{};
  int repeat{};
};

/// Which commands take a setting's flag: all that run cases, those that time them, `run`, `ab`,
/// those that judge a change, or `validate`.
enum class SettingGroup { running, timing, run, ab, gate, validate };

/// A member of `Settings`, with its type erased.
struct SettingField {
  std::string_view placeholder;  ///< In the help.
  bool is_map;                   ///< An object in a config, and `NAME=VALUE` in a flag.
  std::function<void(Settings&, const std::string& name, std::string_view text)> set;
  std::function<void(Settings&)> reset;
  std::function<std::string(const Settings&)> text;  ///< As users spell it. It may be empty.
  std::function<void(JsonWriter&, std::string_view key, const Settings&)> write;
};

struct Setting {
  std::string_view key;
  std::string_view flag;  ///< Empty for none.
  SettingGroup group;
  SettingField field;
  std::string_view help;
  std::string_view switch_value = {};  ///< What the flag sets, if it takes no value.
};

/// Configs, flags, the help and the resolved config all follow from this.
const std::vector<Setting>& setting_table();

struct GivenSetting {
  const Setting* setting;
  std::string name;  ///< Within a map.
  Given value;
};

/// These, and `apply_settings`, throw `InputError`.
std::vector<GivenSetting> settings_in(const JsonObject& config);
std::vector<GivenSetting> settings_in(const Flags& flags);

/// The settings of one config, or of the flags. A bound on the samples among them moves the other
/// bound, unless both are there. Rounds are exact, unless a duration is there too.
void apply_settings(Settings& settings, const std::vector<GivenSetting>& layer);

}  // namespace gpukit
