// What `ab`, `compare` and `history` share: the gate's flags, and the delivery of its verdict.
#include "judging.hpp"

#include "driver/documents/documents.hpp"
#include "driver/report/terminal.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "selection.hpp"

namespace gpukit {

std::vector<Option> gate_options() {
  return setting_options(SettingGroup::gate) + excuse_options() +
         std::vector<Option>{
             {"--fail-inconclusive", "", "Fail unless a slowdown is ruled out in every case"},
             {"--only-new-failures", "", "Pass although a case fails, if it fails on the old side"},
             {"--memory-threshold", "PERCENT", "Fail if a program's peak memory grows by more"},
             output_option("Write the comparison as JSON; - for stdout"),
         };
}

std::vector<Option> excuse_options() {
  return {{"--allow-missing", "", "Pass although a case is no longer run"},
          {"--allow-unchecked", "", "Pass although a case's check was taken away"}};
}

Option unlike_option() {
  return {"--allow-unlike", "", "Pass although the hardware, configuration or inputs differ"};
}

Excuses excuses_from(const Arguments& arguments) {
  return {.missing = arguments.has("--allow-missing"),
          .unchecked = arguments.has("--allow-unchecked"),
          .unlike = arguments.has("--allow-unlike")};
}

GatePolicy gate_policy(const Arguments& arguments) {
  return {.excuses = excuses_from(arguments),
          .fail_inconclusive = arguments.has("--fail-inconclusive"),
          .only_new_failures = arguments.has("--only-new-failures"),
          .memory_threshold = arguments.parsed(
              "--memory-threshold", [](std::string_view text) { return parse_fraction(text); })};
}

Thresholds thresholds_of(const Settings& settings) {
  return {settings.threshold, settings.thresholds};
}

void note_unused_thresholds(const Thresholds& thresholds, const std::vector<std::string>& ids) {
  for (const std::string& glob : unused_globs(thresholds, ids)) {
    note("the threshold for " + in_quotes(glob) + " matches no case id");
  }
}

ExitCode deliver_comparison(const Comparison& comparison, const Thresholds& thresholds,
                            const Destination& destination) {
  note_unused_thresholds(thresholds, mapped(comparison.cases, &ComparedCase::id));
  return exit_after(comparison.exit_code, [&] {
    destination.deliver(
        [&] { return to_json(comparison); },
        [&](const TerminalStyle& style) { return terminal_table(comparison, style); });
  });
}

}  // namespace gpukit
