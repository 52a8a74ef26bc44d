// Decides which process runs which case, and when, for one build or for two in alternation.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver/launch/outcome_source.hpp"
#include "driver/run/measurement.hpp"

namespace gpukit {

/// One case on each side that has it, in the order in which the sides take their turn.
using CaseSides = std::vector<Measurement*>;

/// The cases that share a process on each side: one worker, backend and thread count.
using ProcessGroup = std::vector<CaseSides>;

/// In order of first appearance, and without the measurements that are closed.
std::vector<ProcessGroup> group_by_process(std::vector<CaseSides> cases);

/// `fraction` is the share of the work that is thought to be done, and `id` is what runs next.
using ShowProgress =
    std::function<void(double fraction, std::string_view stage, std::string_view id)>;

using OpenSource = std::function<std::unique_ptr<OutcomeSource>(const Measurement&)>;

class Scheduler {
 public:
  struct Task {
    bool check = false;
    bool time = false;
    std::optional<std::uint64_t> seed = {};  ///< In place of the settings' own.
    int turn = 0;                            ///< See `Request::turn`.
    int turn_samples = 0;
    bool has_next_turn = false;
    bool is_repeat = false;  ///< See `Request::is_repeat`.
  };

  struct Hooks {
    OpenSource open_source;
    std::function<void(const Measurement&)> before_request;
    std::function<void(std::size_t group, Measurement&, const OutcomeSource&)> after_outcome;
    /// While the group's process still runs. It may call `ask`.
    std::function<void(std::size_t group)> after_group = [](std::size_t) {};
  };

  /// `dump_dir` gets a folder of arrays for each case, unless it is empty.
  Scheduler(const Settings& settings, Hooks hooks, std::string dump_dir = {})
      : settings_(settings), hooks_(std::move(hooks)), dump_dir_(std::move(dump_dir)) {}

  /// Runs each open case once, on processes that no other round uses, and only one at a time.
  /// Does nothing from an interrupt on.
  void run_round(const std::vector<ProcessGroup>& groups, Task task);

  /// Gives the calls of `ask` in `body` processes of their own. Does nothing from an interrupt on.
  void with_process(const std::function<void()>& body);

  /// Adds one outcome to `measurement`. Throws `Interrupted`.
  void ask(Measurement& measurement, Task task);

  [[nodiscard]] bool interrupted() const { return interrupted_; }
  /// What befell the first process that ended badly after its last case, or nothing.
  [[nodiscard]] const std::string& bad_exit() const { return bad_exit_; }

 private:
  struct Turns {
    int count = 1;
    int samples = 0;  ///< In each.
  };

  void run_case(std::size_t group, const CaseSides& sides, Task task);
  Turns turns_for(const CaseSides& sides, Task task);
  OutcomeSource& source_for(const Measurement& measurement);
  void end_processes();

  const Settings& settings_;
  Hooks hooks_;
  std::string dump_dir_;
  /// By side and worker.
  std::map<std::pair<std::size_t, std::size_t>, std::unique_ptr<OutcomeSource>> sources_;
  bool interrupted_ = false;
  std::string bad_exit_;
};

}  // namespace gpukit
