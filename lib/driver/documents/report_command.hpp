// What made a report.
#pragma once

#include <string>
#include <utility>

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

enum class CommandKind {
  unknown,
  run,
  validate,
  soak,
  selftest,
  info,
  /// An import of Google Benchmark's JSON. A result's id is the benchmark's name, and each
  /// repetition is a round of one sample, though all share one process.
  gbench,
  /// An import of nvbench's. A result's id is the benchmark's name, then `/AXIS=VALUE` for each
  /// axis.
  nvbench,
};
constexpr auto enum_names(CommandKind) {
  return names("", "run", "validate", "soak", "selftest", "info", "gbench", "nvbench");
}

/// A file may name a command of a later release, or none. That is `unknown`, and keeps its name.
class ReportCommand {
 public:
  ReportCommand(CommandKind kind = CommandKind::unknown) : kind_(kind), name_(name_of(kind)) {}
  explicit ReportCommand(std::string name)
      : kind_(from_name<CommandKind>(name).value_or(CommandKind::unknown)),
        name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  bool operator==(CommandKind kind) const { return kind_ == kind; }

 private:
  CommandKind kind_;
  std::string name_;
};

}  // namespace gpukit
