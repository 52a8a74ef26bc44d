// The dates of runs and commits.
#include "driver/documents/dates.hpp"

#include <cstdlib>
#include <cstring>
#include <ctime>

#include "gpukit/core/error.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// How far the zone that ends a date is ahead of UTC.
std::optional<double> zone_seconds(const char* text) {
  const std::string_view zone = trimmed(text);
  if (zone.empty() || zone == "UTC" || zone == "GMT") return 0;
  std::tm fields{};
  const char* rest = ::strptime(text, "%z", &fields);
  if (rest == nullptr || !trimmed(rest).empty()) return std::nullopt;
  return fields.tm_gmtoff;
}

/// Git's `unix` and `raw`, whose zone is only a remark. Eight digits would rather be a day.
std::optional<double> epoch_seconds(const char* text) {
  if (*text == '@') ++text;
  const std::size_t digits = std::strspn(text, "0123456789");
  if (digits < 9 || digits > 10 || !zone_seconds(text + digits)) return std::nullopt;
  return std::strtoll(text, nullptr, 10);
}

}  // namespace

std::optional<double> seconds_of_date(const std::string& date) {
  for (const char* format :
       {"%Y-%m-%dT%T", "%Y-%m-%d %T", "%Y-%m-%dT%R", "%Y-%m-%d %R", "%Y-%m-%d", "%Y/%m/%d-%T",
        "%Y/%m/%d %T", "%Y/%m/%d %R", "%Y/%m/%d", "%a %b %d %T %Y", "%a, %d %b %Y %T"}) {
    std::tm fields{};
    const char* rest = ::strptime(date.c_str(), format, &fields);
    if (rest == nullptr || fields.tm_year < 70) continue;
    const std::string fraction(rest, *rest == '.' ? 1 + std::strspn(rest + 1, "0123456789") : 0);
    if (const auto zone = zone_seconds(rest + fraction.size())) {
      return static_cast<double>(::timegm(&fields)) + std::atof(fraction.c_str()) - *zone;
    }
  }
  return epoch_seconds(date.c_str());
}

void check_commit_date(const std::string& date) {
  if (date.empty() || seconds_of_date(date)) return;
  throw InputError("the commit_date " + in_quotes(date) +
                   " cannot be read. Give a full time, as `git show -s --format=%cI` does");
}

}  // namespace gpukit
