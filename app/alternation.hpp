// Runs the cases of two builds in turn, on fresh processes, with the idle one stopped.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/analysis/paired.hpp"
#include "gpukit/documents/report.hpp"
#include "gpukit/launch/worker.hpp"
#include "gpukit/plan/settings.hpp"
#include "progress.hpp"

namespace gpukit {

/// One build's side of a case.
struct Contender {
  Result result;  ///< Its status is that of the last request; it never has a timing.
  WorkerOptions worker;
  bool fresh_process = false;
};

/// One case in the old and the new build, in that order. A build may lack it.
using Contest = std::array<std::optional<Contender>, 2>;

class Alternation final : public PairSource {
 public:
  Alternation(Settings settings, bool quiet) : settings_(std::move(settings)), progress_(quiet) {}

  /// Has each build check each of its cases. Gives back those that it got to before an interrupt.
  std::vector<Contest> check(std::vector<Contest> contests);

  /// The contests that the turns of `measure` count through. A failure is written into its
  /// contender, so they must outlive the measuring.
  void enter(std::vector<Contest*> contests) { entered_ = std::move(contests); }

  std::vector<std::optional<TimedPair>> measure(const std::vector<Turn>& turns,
                                                const Outlook& outlook) override;
  [[nodiscard]] double elapsed_s() const override;

  /// What went wrong that belongs to no one case: an interrupt, or a worker that ended badly.
  [[nodiscard]] const std::vector<std::string>& troubles() const { return troubles_; }

 private:
  struct Bout {
    Contest* contest = nullptr;
    bool old_first = true;
    bool done = false;
    std::array<std::optional<double>, 2> seconds = {};
  };

  void run_round(std::vector<Bout>& bouts, bool check, std::string_view stage);
  void run_on_shared_processes(const std::vector<Bout*>& bouts, bool check, std::string_view stage);
  std::optional<double> time_once(Worker& worker, Contender& contender, bool check) const;

  Settings settings_;
  Progress progress_;
  std::vector<Contest*> entered_;
  std::vector<std::string> troubles_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::size_t bouts_done_ = 0;
  std::size_t bouts_planned_ = 0;
  bool interrupted_ = false;
};

/// The case as either build knows it.
const Case& case_of(const Contest& contest);

}  // namespace gpukit
