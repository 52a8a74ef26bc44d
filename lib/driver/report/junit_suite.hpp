// Builds one JUnit XML file, test by test.
#pragma once

#include <fmt/format.h>

#include <map>

#include "driver/report/description.hpp"
#include "driver/report/escape.hpp"

namespace gpukit {

enum class Ending { passed, skipped, failure, error };
constexpr auto enum_names(Ending) { return names("passed", "skipped", "failure", "error"); }

inline Ending ending_of(ExitCode code) {
  if (code == ExitCode::ok) return Ending::passed;
  return code == ExitCode::incomplete ? Ending::error : Ending::failure;
}

/// GitLab reads 30 MB at most. Past this many bytes of details, a case gives only its label.
inline constexpr std::size_t most_detail_bytes = 6'000'000;

class JunitSuite {
 public:
  explicit JunitSuite(Description description) : description_(std::move(description)) {}

  /// Jenkins shows `gpukit.reduce.sum` as the class `sum` of the package `gpukit.reduce`.
  void add(const std::string& group, Ending ending, const Remark& remark, double seconds = 0) {
    std::string name = escape_markup(printable(remark.subject));
    const int repeats = ++names_[group + '\n' + name];
    if (repeats > 1) name += fmt::format(" ({})", repeats);
    cases_ += fmt::format(R"(    <testcase classname="gpukit.{}" name="{}" time="{:.9f}")",
                          escape_markup(printable(group)), name, seconds);
    cases_ += ending == Ending::passed ? "/>\n" : ">" + element(ending, remark) + "</testcase>\n";
    ++endings_[ending];
    ++tests_;
    seconds_ += seconds;
  }

  /// Adds a failing case for the verdict itself where no other case would turn the job red.
  std::string finish() {
    const bool is_red = endings_[Ending::failure] + endings_[Ending::error] > 0;
    if (description_.exit_code != ExitCode::ok && !is_red) {
      add("verdict", ending_of(description_.exit_code),
          {headline(description_).text, "verdict", description_.summary});
    }
    const std::string totals =
        fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                    escape_markup(description_.title), tests_, endings_[Ending::failure],
                    endings_[Ending::error], seconds_);
    std::string properties;
    for (const Fact& fact : description_.facts) {
      properties += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n",
                                escape_markup(fact.name), escape_markup(fact.value));
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
        "  <testsuite {0} skipped=\"{1}\">\n    <properties>\n{2}    </properties>\n{3}"
        "  </testsuite>\n</testsuites>\n",
        totals, endings_[Ending::skipped], properties, cases_);
  }

 private:
  std::string element(Ending ending, const Remark& remark) {
    std::string message = remark.label;
    std::string body = remark.label;
    if (detail_bytes_ < most_detail_bytes) {
      const std::string detail = remark.detail.empty() ? remark.label : remark.detail;
      message = escape_markup(clipped(detail.substr(0, detail.find('\n')), 300));
      body = escape_markup(clipped(detail, 20'000) +
                           (remark.command.empty() ? "" : "\n\n$ " + remark.command));
      detail_bytes_ += message.size() + body.size();
    }
    return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", name_of(ending), remark.label,
                       message, body);
  }

  Description description_;
  std::string cases_;
  std::map<std::string, int> names_;
  std::map<Ending, std::size_t> endings_;
  std::size_t tests_ = 0;
  std::size_t detail_bytes_ = 0;
  double seconds_ = 0;
};

}  // namespace gpukit
