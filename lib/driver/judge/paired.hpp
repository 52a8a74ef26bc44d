// The procedure of `ab`: which pairs to measure, and what they show. It starts no process, so that
// simulations can drive it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"

namespace gpukit {

struct PairedCase {
  std::string id;
  double threshold = default_threshold;
};

/// Asks for one case in a round: both builds, one straight after the other.
struct PairRequest {
  std::size_t index = 0;  ///< Into the cases of the job.
  bool old_first = true;
};

/// The medians and means of one fresh process of each build.
struct TimedPair {
  double old_s = 0;
  double new_s = 0;
  double old_mean_s = 0;
  double new_mean_s = 0;
  /// Of new time over old, where short turns tell it better than those two.
  std::optional<double> log_ratio = {};
};

/// The seconds of each sample, in each turn of one build.
using TurnSamples = std::vector<std::vector<double>>;

/// From turns that alternated, as many for each build. A burst spoils only a few.
TimedPair pair_of_turns(const TurnSamples& before, const TurnSamples& after);

enum class Stage { screening, confirming };
constexpr auto enum_names(Stage) { return names("screening", "confirming"); }

/// Where a job stands as a round begins.
struct Outlook {
  Stage stage = Stage::screening;
  std::size_t pairs_left = 0;  ///< Until the next look, which may ask for more.
};

/// Where the times come from.
class PairSource {
 public:
  PairSource() = default;
  PairSource(const PairSource&) = delete;
  PairSource& operator=(const PairSource&) = delete;
  virtual ~PairSource() = default;

  /// One pair for each request, in order, from processes that no other round has used. A request
  /// that gives nothing, after a failure or an interrupt, ends the measuring of its case.
  virtual std::vector<std::optional<TimedPair>> measure(const std::vector<PairRequest>& requests,
                                                        const Outlook& outlook) = 0;

  /// Whether the case has so far been too small a part of its program to fail the job.
  [[nodiscard]] virtual bool is_trifle(std::size_t /*index*/) const { return false; }

  /// Seconds since the job began.
  [[nodiscard]] virtual double elapsed_s() const = 0;
};

struct PairedPlan {
  int rounds = 12;  ///< What every case gets; made even, so that each build goes first as often.
  double time_limit_s = 50;  ///< Past this, a case gets only the rounds that it cannot do without.
  std::uint64_t seed = 1;
  bool one_order = false;  ///< One run of a build times all cases, so they cannot differ in order.
};

/// Screens every case, spends more rounds on the noisy ones, and measures each suspect afresh,
/// once. Only those fresh pairs can make a case `slower` or `faster`. The parts of one program are
/// instead all judged on the same pairs.
///
/// Gives one entry for each case. If the source gives out, a case is judged on the pairs that it
/// has; its entry is empty if those are too few. Throws `InputError` if the plan has too few
/// rounds.
std::vector<std::optional<ComparedCase>> judge_in_pairs(const std::vector<PairedCase>& cases,
                                                        const PairedPlan& plan, PairSource& source);

/// How strong the evidence is, and why. It is strong only if the job finished, every timed case
/// has a verdict, and there is no warning or `caveat`. The error rate is only known for workers.
std::string paired_evidence(const Comparison& comparison, bool is_foreign = false,
                            const std::string& caveat = {});

/// Throws `InputError` if a gate with so few rounds could never fire.
void require_gate_rounds(int rounds);

}  // namespace gpukit
