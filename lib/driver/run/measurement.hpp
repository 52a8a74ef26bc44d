// One case on its way through the rounds.
#pragma once

#include "driver/documents/report.hpp"
#include "driver/plan/plan.hpp"
#include "driver/stats/timing.hpp"

namespace gpukit {

class Measurement {
 public:
  explicit Measurement(const PlannedCase& planned);

  /// Takes in one round. A failure in any round is the case's result, and voids its timings.
  void add(Outcome outcome, bool continues_round = false);

  /// Whether a further round is of use: it has not failed, and is not unsupported.
  [[nodiscard]] bool is_open() const { return !has_result() || is_measured(result.status); }
  [[nodiscard]] bool has_result() const { return rounds_run_ > 0; }
  [[nodiscard]] bool has_failed() const {
    return !is_open() && result.status != Status::unsupported;
  }

  /// `result`, with the samples of every round.
  [[nodiscard]] Result conclude() &&;

  std::size_t side = 0;  ///< 1 for the new build of `ab`.
  std::size_t worker;
  bool fresh_process;
  int least_checks;
  bool is_drawn;
  std::vector<std::uint64_t> right_digests;  ///< See `Request`.
  /// Its figures are over all rounds so far, but `timing->rounds` holds only the latest. So a round
  /// costs the same, however many came before.
  Result result;

 private:
  void add_program_figures(const Outcome& outcome);

  int rounds_run_ = 0;
  std::vector<Round> rounds_;
  RoundSummary summary_;
  std::map<std::string, std::vector<double>> counters_;  ///< Each sorted, as are the figures.
  std::map<std::string_view, std::vector<double>> figures_;
  std::map<int, int> times_slowest_;  ///< By rank.
};

/// Keeps the first warning of each code.
void add_warning(std::vector<Warning>& warnings, Warning warning);

}  // namespace gpukit
