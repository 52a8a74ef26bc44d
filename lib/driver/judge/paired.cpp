// The procedure of `ab`: screen, spend more on the noisy cases, and confirm the suspects.
#include "driver/judge/paired.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <utility>

#include "driver/judge/findings.hpp"
#include "driver/judge/verdict.hpp"
#include "driver/stats/statistics.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::size_t even_ceiling(std::size_t count) { return count + count % 2; }

/// One case on its way through the procedure.
struct CaseProgress {
  enum class State { open, suspect, settled };

  State state = State::open;
  std::vector<TimedPair> pairs;  ///< Of the present stage only.
  std::vector<bool> old_first;   ///< For each of those pairs.
  std::size_t wanted = 0;        ///< How many pairs the present stage is to reach.
  double sought = 0;  ///< The logarithm of the change that a confirmation has to resolve.
  std::optional<ComparedCase> judged;
};

/// Going second can be worth 10%, since the first build has warmed the machine up. That effect
/// cancels over both orders, but would be taken for noise, so it is estimated and taken out.
Estimate log_ratio_of(const CaseProgress& progress) {
  std::array<std::vector<double>, 2> by_order;
  for (std::size_t i = 0; i < progress.pairs.size(); ++i) {
    const TimedPair& pair = progress.pairs[i];
    by_order.at(progress.old_first[i] ? 0 : 1)
        .push_back(pair.log_ratio.value_or(log_time(pair.new_s) - log_time(pair.old_s)));
  }
  const double order_effect = (median(by_order[0]) - median(by_order[1])) / 2;
  std::vector<double> ratios;
  ratios.reserve(progress.pairs.size());
  for (const double ratio : by_order[0]) ratios.push_back(ratio - order_effect);
  for (const double ratio : by_order[1]) ratios.push_back(ratio + order_effect);

  // Estimating the effect costs a degree of freedom.
  const Estimate pooled = trimmed_mean(std::move(ratios), trim);
  const double freedom = pooled.degrees_of_freedom - 1;
  return {pooled.value, pooled.standard_error * std::sqrt((freedom + 1) / freedom), freedom};
}

/// New mean over old. `stalls` are how many of each side's slowest rounds to leave out.
double mean_ratio_of(const std::vector<TimedPair>& pairs, std::size_t stalls) {
  const auto log_mean = [&](double TimedPair::*side) {
    std::vector<double> means = mapped(pairs, side);
    std::ranges::sort(means);
    means.resize(means.size() - stalls);
    return log_time(mean_of(means));
  };
  return ratio_from_log(log_mean(&TimedPair::new_mean_s) - log_mean(&TimedPair::old_mean_s));
}

class PairedJob {
 public:
  PairedJob(const std::vector<PairedCase>& cases, const PairedPlan& plan, PairSource& source)
      : cases_(cases),
        source_(source),
        rounds_(even_ceiling(static_cast<std::size_t>(plan.rounds))),
        time_limit_s_(plan.time_limit_s),
        one_order_(plan.one_order),
        random_(plan.seed),
        progress_(cases.size()) {}

  std::vector<std::optional<ComparedCase>> run() {
    if (one_order_ && cases_.size() > 1) {
      measure_together();
    } else {
      screen();
      confirm();
    }
    std::vector<std::optional<ComparedCase>> verdicts;
    verdicts.reserve(progress_.size());
    for (CaseProgress& progress : progress_) verdicts.push_back(std::move(progress.judged));
    return verdicts;
  }

 private:
  /// One run times all parts of a program, so there is nothing to save by choosing among them. All
  /// are judged once, on the same pairs.
  void measure_together() {
    for (std::size_t pairs = rounds_; !in_state(CaseProgress::State::open).empty(); pairs += 2) {
      for (CaseProgress& progress : progress_) progress.wanted = pairs;
      gather(Stage::screening, pairs, time_limit_s_);
      const std::vector<std::size_t> open = in_state(CaseProgress::State::open);
      const auto is_trifle = [&](std::size_t index) { return source_.is_trifle(index); };
      trifles_ = std::ranges::count_if(open, is_trifle);
      bool needs_more = false;
      for (const std::size_t index : open) {
        ComparedCase& seen = progress_[index].judged.emplace(judge(index));
        if (is_trifle(index)) {
          leave_unconfirmed(seen, "too small a part to fail a job");
        } else {
          needs_more = needs_more || needs_more_pairs(progress_[index], seen);
        }
      }
      if (!needs_more) return;
    }
  }

  /// To stop at the first sign of a slowdown would raise the false alarms. So a case that looks
  /// slow goes on until that is twice as clear as it need be, or the time is up.
  [[nodiscard]] bool needs_more_pairs(const CaseProgress& progress,
                                      const ComparedCase& seen) const {
    const std::size_t pairs = progress.pairs.size();
    const Estimate change = log_ratio_of(progress);
    const double threshold = std::log1p(seen.threshold);
    const bool is_far = looks_far_slower(progress, seen);
    const bool looks_slow =
        is_far || (seen.verdict != Verdict::same && change.value > threshold / 2);
    if (looks_slow && pairs < least_program_pairs) return true;
    // On a busy machine one of many short parts soon looks far slower, which fails the job even
    // unproven. Overtime lasts until that is ruled out, so that no lucky pair can end it.
    const bool may_be_far =
        seen.verdict != Verdict::slower &&
        (is_far || is_far_slower(seen.ci_high.value_or(1), seen.threshold, false));
    const double deadline_s = (may_be_far ? program_overtime : 1) * time_limit_s_;
    if (source_.elapsed_s() >= deadline_s || pairs >= most_confirming_factor * rounds_)
      return false;
    if (may_be_far) return true;
    if (looks_slow)
      return std::max(change.value, threshold) < 2 * noise_floor(change, judged_cases());
    return seen.ci_high >= 1 + seen.threshold;
  }

  void screen() {
    const double deadline_s = screening_share * time_limit_s_;
    for (int look = 0; look < screening_looks; ++look) {
      for (const std::size_t index : in_state(CaseProgress::State::open)) {
        progress_[index].wanted = rounds_ << look;
      }
      gather(Stage::screening, rounds_, deadline_s);
      const bool last = look + 1 == screening_looks || source_.elapsed_s() >= deadline_s;
      for (const std::size_t index : in_state(CaseProgress::State::open)) triage(index, last);
    }
  }

  /// Settles a case, makes it a suspect, or leaves it open for more rounds.
  void triage(std::size_t index, bool last_look) {
    CaseProgress& progress = progress_[index];
    const ComparedCase& seen = progress.judged.emplace(judge(index));
    const double change = std::log(seen.ratio.value_or(1));
    const double threshold = std::log1p(seen.threshold);
    const bool clear = std::abs(change) > threshold && (seen.ci_low > 1 || seen.ci_high < 1);
    // A real slowdown can look small in a noisy screen, so the last look suspects more freely.
    const bool may_hide_much = std::log(seen.ci_high.value_or(1)) > 2 * threshold;
    const bool doubtful =
        last_look && (change > threshold / 2 || (may_hide_much && has_time_for_another_suspect()));
    // Screening only chooses where the time goes, and a lone case can have it all.
    const bool alone = cases_.size() == 1 && has_time_for_another_suspect();
    const bool same = seen.verdict == Verdict::same;
    if (looks_far_slower(progress, seen) ||
        (!same && (seen.verdict != Verdict::inconclusive || clear || doubtful || alone))) {
      progress.state = CaseProgress::State::suspect;
    } else if (same || last_look) {
      progress.state = CaseProgress::State::settled;
    }
  }

  /// Here even one stall counts, since more pairs will tell whether it was one.
  static bool looks_far_slower(const CaseProgress& progress, const ComparedCase& seen) {
    return is_far_slower(mean_ratio_of(progress.pairs, 0), seen.threshold, false) ||
           is_far_slower(seen);
  }

  /// At the pace so far. A suspect's first pairs are measured whatever the time.
  [[nodiscard]] bool has_time_for_another_suspect() const {
    const std::size_t pairs =
        (in_state(CaseProgress::State::suspect).size() + 1) * essential_pairs();
    const double growth = static_cast<double>(pairs) / static_cast<double>(pairs_measured_);
    return source_.elapsed_s() * (1 + growth) < time_limit_s_;
  }

  [[nodiscard]] std::size_t essential_pairs() const {
    return std::max(rounds_, least_confirming_pairs);
  }

  /// The test is made once, on fresh pairs: a suspect was picked for looking bad, so its screening
  /// pairs would bias the test, and so would a second try. The machine may have grown noisier since
  /// the screen, so the spread of the fresh pairs can ask for more of them. Their mean does so only
  /// while it is far slower and not proven, which fails the job either way.
  void confirm() {
    for (const std::size_t index : in_state(CaseProgress::State::suspect)) {
      CaseProgress& progress = progress_[index];
      // A suspect that looks far worse than the threshold needs only to show half of that.
      progress.sought = std::max(
          {std::log1p(cases_[index].threshold), std::abs(log_ratio_of(progress).value) / 2, 1e-3});
      progress.wanted = confirming_pairs(progress);
      progress.pairs.clear();
      progress.old_first.clear();
    }
    gather(Stage::confirming, essential_pairs(), time_limit_s_);
    for (const std::size_t index : in_state(CaseProgress::State::suspect)) {
      progress_[index].judged = judge(index);
      progress_[index].state = CaseProgress::State::settled;
    }
  }

  /// Enough pairs, at the noise of those in hand, for the change that is sought to be significant.
  [[nodiscard]] std::size_t confirming_pairs(const CaseProgress& progress) const {
    const double excess = resolution_of(log_ratio_of(progress), judged_cases()) / progress.sought;
    const double needed = static_cast<double>(progress.pairs.size()) * excess * excess;
    const auto most = static_cast<double>(most_confirming_factor * rounds_);
    return std::max(essential_pairs(),
                    even_ceiling(static_cast<std::size_t>(std::ceil(std::min(needed, most)))));
  }

  /// Measures until each case of the stage has the pairs that it wants or, once the deadline has
  /// passed, at least `essential` of them.
  void gather(Stage stage, std::size_t essential, double deadline_s) {
    const auto state =
        stage == Stage::screening ? CaseProgress::State::open : CaseProgress::State::suspect;
    while (true) {
      const bool in_time = source_.elapsed_s() < deadline_s;
      std::vector<PairRequest> requests;
      std::size_t pairs_left = 0;
      for (const std::size_t index : in_state(state)) {
        const std::size_t have = progress_[index].pairs.size();
        const std::size_t goal =
            std::max(in_time ? progress_[index].wanted : essential, even_ceiling(have));
        if (have < goal) requests.push_back(next_request(index, requests));
        pairs_left += goal - have;
      }
      if (requests.empty()) return;
      // No case should always be the one that finds its process just started.
      for (std::size_t i = 1; i < requests.size(); ++i)
        std::swap(requests[i], requests[random_() % (i + 1)]);
      record(requests, source_.measure(requests, {stage, pairs_left}));
    }
  }

  /// Each two rounds hold both orders, and a coin says which comes first. So neither a trend nor
  /// an advantage in going second can favour a build.
  PairRequest next_request(std::size_t index, const std::vector<PairRequest>& earlier) {
    std::vector<bool>& orders = progress_[index].old_first;
    if (one_order_ && !earlier.empty()) {
      orders.push_back(earlier.front().old_first);
    } else {
      orders.push_back(orders.size() % 2 == 0 ? random_() % 2 == 0 : !orders.back());
    }
    return {index, orders.back()};
  }

  void record(const std::vector<PairRequest>& requests,
              const std::vector<std::optional<TimedPair>>& pairs) {
    for (std::size_t i = 0; i < requests.size(); ++i) {
      CaseProgress& progress = progress_[requests[i].index];
      if (const std::optional<TimedPair>& pair = pairs.at(i)) {
        progress.pairs.push_back(*pair);
        ++pairs_measured_;
        const bool resizes = progress.state == CaseProgress::State::suspect &&
                             progress.pairs.size() == progress.wanted;
        if (resizes) resize(requests[i].index);
      } else {
        give_up(requests[i].index);
      }
    }
  }

  /// Judges it on the whole rounds that it has. Only fresh pairs can prove a change.
  void give_up(std::size_t index) {
    CaseProgress& progress = progress_[index];
    const std::size_t whole = progress.pairs.size() / 2 * 2;
    const bool is_confirming = progress.state == CaseProgress::State::suspect;
    progress.state = CaseProgress::State::settled;
    if (whole > least_repeats) {
      progress.pairs.resize(whole);
      progress.judged = judge(index);
      if (is_confirming) return;
    }
    if (progress.judged) leave_unconfirmed(*progress.judged, "interrupted before it was confirmed");
  }

  static void leave_unconfirmed(ComparedCase& judged, const char* reason) {
    if (judged.verdict == Verdict::same) return;
    judged.verdict = Verdict::inconclusive;
    judged.message = reason;
  }

  /// Those that share the false alarm rate.
  [[nodiscard]] std::size_t judged_cases() const {
    return std::max<std::size_t>(cases_.size() - trifles_, 1);
  }

  void resize(std::size_t index) {
    CaseProgress& progress = progress_[index];
    progress.wanted = confirming_pairs(progress);
    const ComparedCase seen = judge(index);
    if (looks_far_slower(progress, seen) && seen.verdict != Verdict::slower) {
      progress.wanted = std::max(
          progress.wanted, std::min(2 * progress.pairs.size(), most_confirming_factor * rounds_));
    }
  }

  [[nodiscard]] ComparedCase judge(std::size_t index) const {
    const std::vector<TimedPair>& pairs = progress_[index].pairs;
    ComparedCase judged =
        judge_change(cases_[index].id, log_ratio_of(progress_[index]),
                     {.threshold = cases_[index].threshold, .cases = judged_cases()});
    judged.old_median_s = median(mapped(pairs, &TimedPair::old_s));
    judged.new_median_s = median(mapped(pairs, &TimedPair::new_s));
    judged.rounds = static_cast<int>(pairs.size());
    // One stall of the machine can outweigh all other rounds of a short call.
    judged.mean_ratio = mean_ratio_of(pairs, 1);
    if (judged.verdict != Verdict::slower && is_far_slower(judged)) {
      const auto mean_change = [](const TimedPair& pair) {
        return log_time(pair.new_mean_s) - log_time(pair.old_mean_s);
      };
      const Estimate change = trimmed_mean(mapped(pairs, mean_change), 0);
      if (change.value > noise_floor(change, judged_cases())) {
        judged.verdict = Verdict::slower;
        judged.message = fmt::format("its mean is {:.2f} times the old one", *judged.mean_ratio);
      }
    }
    return judged;
  }

  [[nodiscard]] std::vector<std::size_t> in_state(CaseProgress::State state) const {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < progress_.size(); ++index) {
      if (progress_[index].state == state) indices.push_back(index);
    }
    return indices;
  }

  const std::vector<PairedCase>& cases_;
  PairSource& source_;
  std::size_t rounds_;
  double time_limit_s_;
  bool one_order_;
  std::mt19937_64 random_;
  std::vector<CaseProgress> progress_;
  std::size_t pairs_measured_ = 0;
  std::size_t trifles_ = 0;
};

}  // namespace

TimedPair pair_of_turns(const TurnSamples& before, const TurnSamples& after) {
  const std::vector<double> old_s = mapped(before, median);
  const std::vector<double> new_s = mapped(after, median);
  std::vector<double> ratios(old_s.size());
  std::ranges::transform(old_s, new_s, ratios.begin(), [](double old_turn, double new_turn) {
    return log_time(new_turn) - log_time(old_turn);
  });
  return {median(old_s), median(new_s), mean_of(mapped(before, mean_of)),
          mean_of(mapped(after, mean_of)), median(std::move(ratios))};
}

std::string paired_evidence(const Comparison& comparison, bool is_foreign,
                            const std::string& caveat) {
  int timed = 0;
  int unsure = 0;
  for (const ComparedCase& entry : comparison.cases) {
    if (entry.is_trifle) continue;
    timed += entry.rounds > 0 ? 1 : 0;
    unsure += entry.verdict == Verdict::inconclusive ? 1 : 0;
  }
  if (timed == 0) return "No evidence: nothing was timed.";

  std::vector<std::string> doubts;
  if (!comparison.complete) doubts.emplace_back("the job is incomplete");
  if (unsure > 0) doubts.push_back(fmt::format("noise leaves {} of {} cases open", unsure, timed));
  if (!comparison.warnings.empty()) doubts.emplace_back("the times come with warnings");
  if (!caveat.empty()) doubts.push_back(caveat);
  const bool has_parts = std::ranges::any_of(
      comparison.cases, [](const auto& each) { return each.share.has_value(); });
  const char* method = has_parts ? "the builds alternated on fresh processes"
                                 : "the builds alternated on fresh processes, and any change is "
                                   "confirmed on new measurements";
  if (doubts.empty() && is_foreign) return fmt::format("Strong evidence: {}.", method);
  if (doubts.empty()) {
    return fmt::format(
        "Strong evidence: {}, with a false alarm rate of at most {} for the whole job.", method,
        in_percent(false_alarm_rate));
  }
  return fmt::format("{} evidence: {}, but {}.", 2 * unsure > timed ? "Weak" : "Moderate", method,
                     joined(doubts, ", and "));
}

void require_gate_rounds(int rounds) {
  if (std::cmp_greater_equal(rounds, least_repeats)) return;
  throw InputError(fmt::format(
      "rounds is {}: too few rounds for the gate ever to fire; give --rounds {} or more", rounds,
      least_repeats));
}

std::vector<std::optional<ComparedCase>> judge_in_pairs(const std::vector<PairedCase>& cases,
                                                        const PairedPlan& plan,
                                                        PairSource& source) {
  require_gate_rounds(plan.rounds);
  return PairedJob(cases, plan, source).run();
}

}  // namespace gpukit
