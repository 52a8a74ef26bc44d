// A program that knows nothing of gpukit, as a source of outcomes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/documents/parts.hpp"
#include "driver/launch/outcome_source.hpp"
#include "driver/launch/process.hpp"

namespace gpukit {

enum class ProgramKind { gbench, kokkos, command };
constexpr auto enum_names(ProgramKind) { return names("gbench", "kokkos", "command"); }

/// Stands in a stored command for arguments that are not recorded.
inline constexpr const char* arguments_placeholder = "ARGUMENTS";

/// Of the warning that a run left a process which used no CPU.
inline constexpr const char* left_processes_code = "left_processes";

struct ProgramOptions {
  ProgramKind kind = ProgramKind::command;
  std::string path;
  std::vector<std::string> arguments = {};
  double timeout_s = 300;         ///< For one run.
  bool echo = false;              ///< Pass on to stderr whatever it prints.
  std::size_t path_length = 0;    ///< See `padded_path`.
  bool record_arguments = false;  ///< They may hold secrets, so they are otherwise left out.
  Environment variables = {};     ///< On top of the driver's own.
  std::optional<std::string> within = {};  ///< The Kokkos region that makes the run.
  int threads = 0;                         ///< That `variables` ask for, or 0.
  std::string id_suffix = {};              ///< Ends each id that is asked for, in a sweep.
};

Environment environment_of(const ProgramOptions& options);

/// A program that fails often prints its arguments. That output follows the message's first line.
std::string without_arguments(const std::string& message, const ProgramOptions& options);

/// By case id.
using Outcomes = std::map<std::string, Outcome>;

/// As it stands, this is the kind `command`. The other kinds learn more from a run.
class ForeignProgram {
 public:
  explicit ForeignProgram(ProgramOptions options) : options_(std::move(options)) {}
  virtual ~ForeignProgram() = default;

  /// The ids of its cases, for which it may be run. Throws `NoAnswer`.
  virtual std::vector<std::string> find_cases() { return {total_case}; }

  /// Runs it once, and gives every case that was timed. Throws `NoAnswer`.
  [[nodiscard]] virtual Outcomes measure(const Request& request) const;

  /// Whether each run times all cases, whichever was asked for.
  [[nodiscard]] virtual bool times_all_cases_at_once() const { return true; }

  /// Whether the case was too small to matter when it was found. A run may then lack it.
  [[nodiscard]] virtual bool is_trifle(const std::string& /*id*/) const { return false; }

  /// What to add to its own arguments, to run this case by hand.
  [[nodiscard]] virtual std::vector<std::string> flags_for(const std::string& /*id*/) const {
    return {};
  }

  [[nodiscard]] const ProgramOptions& options() const { return options_; }

  /// Whether any run so far has left an idle process behind.
  bool has_left_processes = false;
  /// The old side, if this is the new one.
  std::shared_ptr<const ForeignProgram> baseline;

 private:
  ProgramOptions options_;
};

/// These throw `InputError` for arguments that would spoil the measuring.
std::unique_ptr<ForeignProgram> make_program(const ProgramOptions& options);
std::unique_ptr<ForeignProgram> make_gbench_program(const ProgramOptions& options);

/// The executable of this name in the working directory or, failing that, on `PATH`.
/// Throws `InputError`.
std::string find_program(const std::string& name);

/// The cases in the JSON of a run of Google Benchmark. Throws `NoAnswer`.
Outcomes outcomes_from_gbench(const std::string& json);

/// Serves one round. Nothing runs between two requests, so there is nothing to start or pause.
class ProgramSource final : public OutcomeSource {
 public:
  /// With a `failure`, the program is not run again, and every case fails so.
  ProgramSource(std::shared_ptr<ForeignProgram> program, std::optional<NoAnswer> failure)
      : program_(std::move(program)), failure_(std::move(failure)) {}

  bool start() override { return true; }
  Outcome run(const Request& request) override;
  void pause() override {}
  std::string finish() override { return {}; }
  [[nodiscard]] std::string command_for(const Request& request) const override;
  [[nodiscard]] std::string profile_command_for(const Request& request) const override;
  [[nodiscard]] const Catalogue& catalogue() const override { return catalogue_; }

 private:
  /// By the id that the program itself knows.
  [[nodiscard]] Request without_suffix(Request request) const;
  Outcome outcome_for(const Request& request);
  void check_leftovers();

  std::shared_ptr<ForeignProgram> program_;
  std::optional<NoAnswer> failure_;
  Outcomes outcomes_;  ///< Of the latest run.
  Catalogue catalogue_;
};

}  // namespace gpukit
