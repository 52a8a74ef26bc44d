// Settings from a config and from flags, and back into a config.
#include "gpukit/plan/settings_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/plan/given.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

constexpr int most_samples = 1'000'000;
constexpr double longest_time_s = 30 * 24 * 3600;

const std::vector<std::string>& single_setting_keys() {
  static const std::vector<std::string> keys{
      "rounds",      "seed",  "timeout",  "budget",    "precision",  "min_samples",
      "max_samples", "cache", "ceilings", "threshold", "time_limit", "min_duration"};
  return keys;
}

double parse_time_setting(std::string_view text) {
  const double seconds = parse_seconds(text);
  if (seconds > longest_time_s)
    throw InputError(in_quotes(text) + " is out of range: over 30 days");
  return seconds;
}

double parse_percentage(std::string_view text) { return parse_fraction(text); }

void set_setting(Settings& settings, std::string_view key, std::string_view text) {
  const auto count_up_to = [&](int most) { return static_cast<int>(parse_integer(text, 1, most)); };
  Sampling& sampling = settings.sampling;
  if (key == "rounds") settings.rounds = count_up_to(most_rounds);
  if (key == "min_duration") settings.min_duration_s = parse_time_setting(text);
  if (key == "seed") settings.seed = parse_unsigned(text);
  if (key == "timeout") settings.timeout_s = parse_time_setting(text);
  if (key == "budget") sampling.budget_s = parse_time_setting(text);
  if (key == "precision") sampling.precision = parse_percentage(text);
  if (key == "min_samples") sampling.min_samples = count_up_to(most_samples);
  if (key == "max_samples") sampling.max_samples = count_up_to(most_samples);
  if (key == "cache") sampling.cache = parse_name<CacheMode>("cache mode", text);
  if (key == "ceilings") settings.ceilings = parse_boolean(text);
  if (key == "threshold") settings.threshold = parse_percentage(text);
  if (key == "time_limit") settings.time_limit_s = parse_time_setting(text);
}

/// The settings of one config, or of the flags. A bound on the samples that it gives moves the
/// other bound, unless it gives both. Rounds that it gives are exact, unless it gives a duration
/// too.
void apply_layer(Settings& settings, const std::map<std::string, Given>& values) {
  if (values.contains("rounds")) settings.min_duration_s.reset();
  for (const auto& value : values) {
    value.second.parse([&](std::string_view text) { set_setting(settings, value.first, text); });
  }
  Sampling& sampling = settings.sampling;
  if (sampling.min_samples <= sampling.max_samples) return;
  if (!values.contains("max_samples")) {
    sampling.max_samples = sampling.min_samples;
  } else if (!values.contains("min_samples")) {
    sampling.min_samples = sampling.max_samples;
  } else {
    values.at("max_samples")
        .fail(fmt::format("{} is below min_samples, which is {}", sampling.max_samples,
                          sampling.min_samples));
  }
}

/// A config takes a bare number only below 1, where it cannot be meant as a percentage.
void write_fraction(JsonWriter& json, double fraction) {
  if (fraction < 0.99) {
    json.real(fraction);
  } else {
    json.string(number_text(fraction * 100) + "%");
  }
}

std::vector<JsonObject::Member> named_members(const JsonObject& config, std::string_view key) {
  const auto json = config.find(key);
  if (!json) return {};
  const JsonObject object(*json);
  object.refuse_duplicate_keys();
  for (const JsonObject::Member& member : object.members()) {
    if (member.name.empty()) member.key.fail("the key is empty");
  }
  return object.members();
}

}  // namespace

std::vector<std::string> setting_keys() {
  std::vector<std::string> keys = single_setting_keys();
  keys.insert(keys.end(), {"thresholds", "tags"});
  return keys;
}

void apply_settings(Settings& settings, const JsonObject& config) {
  std::map<std::string, Given> values;
  for (const std::string& key : single_setting_keys()) {
    if (const auto value = config.find(key)) values.emplace(key, Given(*value));
  }
  apply_layer(settings, values);

  for (const JsonObject::Member& tag : named_members(config, "tags")) {
    settings.tags[tag.name] = trimmed(tag.value.text());
  }
  if (config.find("thresholds")) settings.thresholds.clear();
  for (const JsonObject::Member& glob : named_members(config, "thresholds")) {
    settings.thresholds.emplace_back(glob.name, glob.value.parse(parse_percentage));
  }
}

void apply_settings(Settings& settings, const Selection& flags) {
  std::map<std::string, Given> values;
  const std::vector<std::string>& keys = single_setting_keys();
  for (const auto& [flag, text] : flags.settings) {
    values.emplace(keys[index_of_name("setting", flag.substr(2), keys)], Given(flag, text));
  }
  apply_layer(settings, values);

  for (const Given& tag : given_by_flag("--tag", flags.tags)) {
    const auto [name, value] = tag.parse(split_assignment);
    settings.tags[name] = value;
  }
}

void write_settings(JsonWriter& json, const Settings& settings) {
  json.key("rounds").integer(settings.rounds);
  if (settings.min_duration_s) json.key("min_duration").real(*settings.min_duration_s);
  json.key("seed").natural(settings.seed);
  json.key("timeout").real(settings.timeout_s);
  json.key("budget").real(settings.sampling.budget_s);
  write_fraction(json.key("precision"), settings.sampling.precision);
  json.key("min_samples").integer(settings.sampling.min_samples);
  json.key("max_samples").integer(settings.sampling.max_samples);
  json.key("cache").string(name_of(settings.sampling.cache));
  json.key("ceilings").boolean(settings.ceilings);
  write_fraction(json.key("threshold"), settings.threshold);
  json.key("thresholds").begin_object();
  for (const auto& [glob, threshold] : settings.thresholds)
    write_fraction(json.key(glob), threshold);
  json.end_object();
  json.key("time_limit").real(settings.time_limit_s);
  json.key("tags").begin_object();
  for (const auto& [name, value] : settings.tags) json.key(name).string(value);
  json.end_object();
}

}  // namespace gpukit
