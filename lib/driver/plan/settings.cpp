// The table of settings, and how configs and flags are read by it.
#include "driver/plan/settings.hpp"

#include <fmt/format.h>

#include "driver/documents/comparison.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/protocol/codec.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

/// How one kind of value is read, shown and written.
template <class T>
struct Kind {
  std::string_view placeholder;
  T (*parse)(std::string_view);
  std::string (*text)(T) = nullptr;
  void (*write)(JsonWriter&, T) = [](JsonWriter& json, T value) { write_json(json, value); };
};

template <int Most>
const Kind<int> count_kind{
    "N", [](std::string_view text) { return static_cast<int>(parse_integer(text, 1, Most)); },
    std::to_string};
const Kind<std::uint64_t> seed_kind{"N", parse_unsigned, std::to_string};
const Kind<bool> boolean_kind{"", parse_boolean};
const Kind<CacheMode> cache_kind{
    "", [](std::string_view text) { return parse_name<CacheMode>("cache mode", text); }};
const Kind<std::string> text_kind{"",
                                  [](std::string_view text) { return std::string(trimmed(text)); }};

const Kind<double> time_kind{
    "TIME",
    [](std::string_view text) {
      if (const double seconds = parse_seconds(text); seconds <= 30 * 24 * 3600) return seconds;
      throw InputError(in_quotes(text) + " is out of range: over 30 days");
    },
    [](double s) { return s < 1 ? number_text(s * 1000) + "ms" : number_text(s) + "s"; }};

/// A config takes a bare number only below 1, where it cannot be meant as a percentage.
const Kind<double> percent_kind{
    "PERCENT", [](std::string_view text) { return parse_fraction(text); },
    [](double fraction) { return number_text(fraction * 100) + "%"; },
    [](JsonWriter& json, double fraction) {
      fraction < 0.99 ? json.real(fraction) : json.string(percent_kind.text(fraction));
    }};

/// `member` is of `Settings` or of its `Sampling`, and is a `T` or an optional one.
template <class T, class Member, class Owner>
SettingField one(Member Owner::*member, const Kind<T>& kind, std::type_identity_t<Member> usual) {
  const auto at = [member](auto& settings) -> auto& {
    if constexpr (std::is_same_v<Owner, Sampling>) {
      return settings.sampling.*member;
    } else {
      return settings.*member;
    }
  };
  return {kind.placeholder,
          false,
          [at, &kind](Settings& settings, const std::string&, std::string_view text) {
            at(settings) = kind.parse(text);
          },
          [at, usual](Settings& settings) { at(settings) = usual; },
          [at, &kind](const Settings& settings) {
            const std::optional<T> value = at(settings);
            return value && kind.text ? kind.text(*value) : "";
          },
          [at, &kind](JsonWriter& json, std::string_view key, const Settings& settings) {
            if (const std::optional<T> value = at(settings)) kind.write(json.key(key), *value);
          }};
}

/// `member` is a map, or a list of pairs.
template <class T, class Map>
SettingField by_name(Map Settings::*member, const Kind<T>& kind) {
  return {"KEY=VALUE",
          true,
          [member, &kind](Settings& settings, const std::string& name, std::string_view text) {
            if constexpr (requires { typename Map::mapped_type; }) (settings.*member).erase(name);
            (settings.*member).insert((settings.*member).end(), {name, kind.parse(text)});
          },
          [](Settings&) {},
          [](const Settings&) { return ""; },
          [member, &kind](JsonWriter& json, std::string_view key, const Settings& settings) {
            json.key(key).begin_object();
            for (const auto& [name, value] : settings.*member) kind.write(json.key(name), value);
            json.end_object();
          }};
}

}  // namespace

const std::vector<Setting>& setting_table() {
  using enum SettingGroup;
  constexpr int most_samples = 1'000'000;
  constexpr Sampling usual;  // A worker that is run by hand samples in the same way.
  static const std::vector<Setting> table{
      {"rounds", "--rounds", timing, one(&Settings::rounds, count_kind<most_rounds>, 5),
       "How many fresh processes time each case"},
      {"min_duration", "--min-duration", run, one(&Settings::min_duration_s, time_kind, {}),
       "Add rounds until the run has lasted this long"},
      {"seed", "--seed", running, one(&Settings::seed, seed_kind, 1), "The seed of the inputs"},
      {"timeout", "--timeout", running, one(&Settings::timeout_s, time_kind, 120),
       "The limit for one round of one case"},
      {"budget", "--budget", timing, one(&Sampling::budget_s, time_kind, usual.budget_s),
       "A round stops sampling after this long"},
      {"precision", "--precision", timing, one(&Sampling::precision, percent_kind, usual.precision),
       "A round stops earlier once its median is known this well"},
      {"min_samples", "--min-samples", timing,
       one(&Sampling::min_samples, count_kind<most_samples>, usual.min_samples),
       "The fewest samples in a round"},
      {"max_samples", "--max-samples", timing,
       one(&Sampling::max_samples, count_kind<most_samples>, usual.max_samples),
       "The most samples in a round"},
      {"cache", "--cold", timing, one(&Sampling::cache, cache_kind, usual.cache),
       "Cold flushes the caches before each sample", "cold"},
      {"ceilings", "--no-ceilings", run, one(&Settings::ceilings, boolean_kind, true),
       "Without ceilings, the hardware's limits are not measured", "false"},
      {"min_peak_fraction", "--min-peak-fraction", run,
       one(&Settings::min_peak_fraction, percent_kind, {}),
       "A GPU fails unless its memory reaches this share of its rated peak"},
      {"threshold", "--threshold", gate, one(&Settings::threshold, percent_kind, default_threshold),
       "The smallest change that matters, where `thresholds` gives none"},
      {"thresholds", "", gate, by_name(&Settings::thresholds, percent_kind),
       "By glob over case ids. The last match wins"},
      {"time_limit", "--time-limit", ab, one(&Settings::time_limit_s, time_kind, 50),
       "After this long, noisy cases get no more rounds"},
      {"repeat", "--repeat", validate, one(&Settings::repeat, count_kind<1'000'000'000>, 1),
       "How often `validate` checks each case, on new inputs each time"},
      {"tags", "--tag", running, by_name(&Settings::tags, text_kind),
       "Text to keep in the report's context"},
  };
  return table;
}

Settings::Settings() {
  for (const Setting& setting : setting_table()) setting.field.reset(*this);
}

std::vector<GivenSetting> settings_in(const JsonObject& config) {
  std::vector<GivenSetting> layer;
  for (const Setting& setting : setting_table()) {
    const auto json = config.find(setting.key);
    if (json && !setting.field.is_map) layer.push_back({&setting, "", Given(*json)});
    if (!json || !setting.field.is_map) continue;
    const JsonObject object(*json);
    object.refuse_duplicate_keys();
    for (const JsonObject::Member& member : object.members()) {
      if (member.name.empty()) member.key.fail("the key is empty");
      layer.push_back({&setting, member.name, Given(member.value)});
    }
  }
  return layer;
}

std::vector<GivenSetting> settings_in(const Flags& flags) {
  std::vector<GivenSetting> layer;
  for (const Setting& setting : setting_table()) {
    for (const Given& use : given_by_flag(flags, std::string(setting.flag))) {
      std::pair<std::string, std::string> named{"", setting.switch_value};
      if (setting.switch_value.empty()) named.second = use.text();
      if (setting.field.is_map) named = use.parse(split_assignment);
      layer.push_back({&setting, named.first, use.part(named.second)});
    }
  }
  return layer;
}

void apply_settings(Settings& settings, const std::vector<GivenSetting>& layer) {
  std::map<std::string_view, const Given*> given;
  for (const GivenSetting& use : layer) {
    given[use.setting->key] = &use.value;
    use.value.parse(
        [&](std::string_view text) { use.setting->field.set(settings, use.name, text); });
  }
  if (given.contains("rounds") && !given.contains("min_duration")) settings.min_duration_s.reset();

  Sampling& sampling = settings.sampling;
  if (sampling.min_samples <= sampling.max_samples) return;
  if (!given.contains("max_samples")) {
    sampling.max_samples = sampling.min_samples;
  } else if (!given.contains("min_samples")) {
    sampling.min_samples = sampling.max_samples;
  } else {
    given["max_samples"]->fail(fmt::format("{} is below min_samples, which is {}",
                                           sampling.max_samples, sampling.min_samples));
  }
}

}  // namespace gpukit
