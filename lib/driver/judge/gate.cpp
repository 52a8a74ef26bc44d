// Decides whether a comparison passes, so that nothing is green for want of evidence.
#include "driver/judge/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "driver/documents/parts.hpp"
#include "driver/judge/causes.hpp"
#include "driver/judge/run_times.hpp"
#include "driver/judge/verdict.hpp"

namespace gpukit {
namespace {

bool has_run(const Result* result) { return result != nullptr && is_measured(result->status); }

bool has_failed(const Result* result) {
  return result != nullptr && exit_code_of(grade_of(result->status)) != ExitCode::ok;
}

ComparedCase uncompared(std::string id, Verdict verdict, std::string message) {
  ComparedCase entry;
  entry.id = std::move(id);
  entry.verdict = verdict;
  entry.message = std::move(message);
  return entry;
}

void add_line(std::string& text, std::string_view line) {
  if (!text.empty()) text += '\n';
  text += line;
}

std::string failure_text(std::string_view side, const Result& result) {
  std::string text = fmt::format("{} on the {} side", name_of(result.status), side);
  if (!result.message.empty()) text += ": " + result.message;
  return text;
}

std::string absence_text(std::string_view side, const Result* result) {
  if (result == nullptr) return fmt::format("not on the {} side", side);
  return fmt::format("unsupported on the {} side: {}", side, result->message);
}

/// The gravest verdict that failed the gate or, if none did, the least reassuring comparison.
Verdict overall_verdict(const std::vector<ComparedCase>& cases, ExitCode exit_code) {
  const auto any = [&](Verdict verdict, bool failing) {
    return std::any_of(cases.begin(), cases.end(), [&](const ComparedCase& entry) {
      return entry.verdict == verdict && entry.fails_gate == failing && !entry.is_trifle;
    });
  };
  for (const Verdict verdict :
       {Verdict::failed, Verdict::missing, Verdict::slower, Verdict::inconclusive}) {
    if (any(verdict, true)) return verdict;
  }
  if (exit_code != ExitCode::ok) return Verdict::failed;
  for (const Verdict verdict :
       {Verdict::inconclusive, Verdict::fixed, Verdict::faster, Verdict::same}) {
    if (any(verdict, false)) return verdict;
  }
  return Verdict::added;
}

bool may_be_slower(const ComparedCase& judged) {
  if (judged.verdict != Verdict::inconclusive) return false;
  const bool best_rose = judged.best_ratio > 1 + judged.detectable_change.value_or(0);
  return !judged.ci_high || *judged.ci_high >= 1 + judged.threshold || best_rose;
}

/// What the two results tell of a case, whatever its verdict.
ComparedCase facts_of_sides(const Result* before, const Result* after) {
  ComparedCase facts;
  facts.is_trifle = (!before || before->is_trifle) && (!after || after->is_trifle);
  if (before != nullptr) {
    facts.old_status = before->status;
    facts.old_counters = before->counters;
    facts.old_peak_bytes = before->peak_bytes;
    facts.share = before->share;
    if (before->timing) facts.old_median_s = before->timing->median_s;
  }
  if (after != nullptr) {
    facts.new_status = after->status;
    facts.new_counters = after->counters;
    facts.new_peak_bytes = after->peak_bytes;
    facts.share = after->share;
    facts.slowest_rank = after->slowest_rank;
    facts.imbalance = after->imbalance;
    if (after->timing) facts.new_median_s = after->timing->median_s;
  }
  return facts;
}

void add_facts(ComparedCase& entry, ComparedCase facts) {
  entry.old_status = facts.old_status;
  entry.new_status = facts.new_status;
  entry.old_counters = std::move(facts.old_counters);
  entry.new_counters = std::move(facts.new_counters);
  entry.old_peak_bytes = facts.old_peak_bytes;
  entry.new_peak_bytes = facts.new_peak_bytes;
  entry.share = facts.share;
  entry.is_trifle = facts.is_trifle;
  entry.slowest_rank = facts.slowest_rank;
  entry.imbalance = facts.imbalance;
  // Two times that are not comparable must not stand side by side.
  if (facts.old_median_s.has_value() == facts.new_median_s.has_value()) return;
  if (entry.verdict == Verdict::added) entry.new_median_s = facts.new_median_s;
  if (entry.verdict == Verdict::missing) entry.old_median_s = facts.old_median_s;
}

/// `1 slower, 18 same, 1 inconclusive`.
std::string verdict_counts(const std::vector<ComparedCase>& cases) {
  std::string text;
  for (const Verdict verdict : all_values<Verdict>()) {
    const auto count = std::count_if(cases.begin(), cases.end(), [&](const ComparedCase& entry) {
      return entry.verdict == verdict && !entry.is_trifle;
    });
    if (count > 0)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, name_of(verdict));
  }
  if (const auto trifles = std::ranges::count_if(cases, &ComparedCase::is_trifle); trifles > 0) {
    text += fmt::format("{}{} too small to judge", text.empty() ? "" : ", ", trifles);
  }
  return text;
}

}  // namespace

bool are_comparable(const Result* old_result, const Result* new_result) {
  return has_run(old_result) && has_run(new_result) &&
         old_result->revision == new_result->revision && !inputs_differ(*old_result, *new_result);
}

ExitCode bisect_exit_code(const Comparison& comparison) {
  bool is_clear = comparison.exit_code == ExitCode::ok;
  for (const ComparedCase& entry : comparison.cases) {
    if (entry.is_trifle) continue;
    const bool newly_wrong = entry.new_status == Status::wrong && entry.old_status != Status::wrong;
    if (entry.verdict == Verdict::slower || (newly_wrong && entry.fails_gate)) {
      return ExitCode::regression;
    }
    const bool revised =
        entry.verdict == Verdict::added && is_measured(entry.old_status.value_or(Status::error));
    const bool untimed = entry.verdict == Verdict::fixed || entry.verdict == Verdict::failed ||
                         (entry.verdict == Verdict::missing && !entry.share);
    if (revised || untimed || may_be_slower(entry)) is_clear = false;
  }
  return is_clear ? ExitCode::ok : bisect_cannot_tell;
}

bool Gate::admit(const Result* old_result, const Result* new_result) {
  if (const Result* either = new_result != nullptr ? new_result : old_result) {
    admitted_[either->spec.id] = facts_of_sides(old_result, new_result);
  }
  if (new_result != nullptr && new_result->status == Status::unchecked) {
    if (!data_ || !data_->vouches_for(new_result->spec.id)) unchecked_.insert(new_result->spec.id);
    if (old_result != nullptr &&
        (old_result->status == Status::passed || old_result->status == Status::wrong)) {
      dropped_checks_.insert(new_result->spec.id);
      count_warning("check_dropped", "new", *new_result, "Only the old side checks the result.");
    }
  }
  if (are_comparable(old_result, new_result)) {
    for (const auto& [side, result] : {std::pair("old", old_result), {"new", new_result}}) {
      for (const auto& [code, message] : result->warnings) {
        // That one doubts the ceiling, and not the time.
        if (code != "above_ceiling") count_warning(code, side, *result, message);
      }
    }
    return true;
  }
  if (enter_failure(old_result, new_result)) return false;
  if (has_run(new_result)) {
    enter_uncompared(old_result, *new_result);
  } else if (has_run(old_result)) {
    add_missing(old_result->spec.id, absence_text("new", new_result));
  }
  return false;
}

void Gate::enter_uncompared(const Result* old_result, const Result& new_result) {
  const std::string& id = new_result.spec.id;
  if (!has_run(old_result)) {
    enter(uncompared(id, Verdict::added, absence_text("old", old_result)), Grade::excused);
  } else if (old_result->revision != new_result.revision) {
    enter(uncompared(id, Verdict::added,
                     fmt::format("revision {} became {}, so the times are not comparable",
                                 old_result->revision, new_result.revision)),
          Grade::sound);
  } else {
    enter(uncompared(id, Verdict::inconclusive,
                     "the sides were measured on other inputs (files or arguments); measure both "
                     "on the same, or give --allow-unlike"),
          policy_.excuses.unlike ? Grade::excused : Grade::unjudged);
  }
}

void Gate::add(ComparedCase judged) {
  Grade grade = Grade::sound;
  if (admitted_.contains(judged.id) && admitted_.at(judged.id).is_trifle) {
    if (judged.verdict == Verdict::slower) judged.verdict = Verdict::inconclusive;
  } else if (!judged.ci_high) {
    ++unjudged_;
    grade = Grade::unjudged;
  } else if (judged.verdict != Verdict::slower && is_far_slower(judged)) {
    judged.verdict = Verdict::inconclusive;
    const bool by_mean = judged.mean_ratio > judged.ratio;
    add_line(judged.message,
             fmt::format("its {} is {:.2f} times the old one, which is too much to pass unproven; "
                         "measure it again, with more rounds or on a quieter machine",
                         by_mean ? "mean" : "median", *std::max(judged.ratio, judged.mean_ratio)));
    grade = policy_.fail_inconclusive ? Grade::slower : Grade::suspect;
  } else if (judged.verdict == Verdict::slower ||
             (policy_.fail_inconclusive && may_be_slower(judged))) {
    grade = Grade::slower;
  }
  enter(std::move(judged), grade);
}

void Gate::add_missing(std::string id, std::string reason) {
  const ComparedCase* facts = admitted_.contains(id) ? &admitted_.at(id) : nullptr;
  const bool is_part_gone = facts != nullptr && facts->share && !facts->new_status;
  const bool is_excused = is_part_gone && (allows_new_division_ || family_of_case(id) == "copy");
  enter(uncompared(std::move(id), Verdict::missing, std::move(reason)),
        policy_.excuses.missing || is_excused ? Grade::excused : Grade::unjudged);
}

void Gate::take_data(DataVerdict data) {
  std::map<std::string, std::string> messages;
  for (const DataFinding& finding : data.findings)
    add_line(messages[finding.case_id], finding.message);
  for (auto& [id, message] : messages) {
    ComparedCase entry = uncompared(id, Verdict::failed, std::move(message));
    entry.old_status = Status::unchecked;
    entry.new_status = Status::wrong;
    enter(std::move(entry), Grade::wrong);
  }
  if (!data.failures.empty()) mark_incomplete("the data could not be compared");
  data_ = std::move(data);
}

void Gate::judge_memory(ComparedCase& entry) {
  if (!policy_.memory_threshold || !entry.ratio || !(entry.old_peak_bytes > 0) ||
      !entry.new_peak_bytes)
    return;
  has_judged_memory_ = true;
  const double growth =
      static_cast<double>(*entry.new_peak_bytes) / static_cast<double>(*entry.old_peak_bytes) - 1;
  if (growth <= *policy_.memory_threshold) return;
  findings_.add(Grade::slower);
  entry.fails_gate = true;
  entry.verdict = Verdict::slower;
  add_line(entry.message, fmt::format("its peak memory grew by {}, and --memory-threshold is {}",
                                      in_percent(growth), in_percent(*policy_.memory_threshold)));
}

void Gate::mark_incomplete(std::string reason) {
  if (std::count(incomplete_reasons_.begin(), incomplete_reasons_.end(), reason) > 0) return;
  incomplete_reasons_.push_back(std::move(reason));
  findings_.add(Grade::unjudged);
}

Comparison Gate::conclude() && {
  if (policy_.memory_threshold && !has_judged_memory_ && findings_.exit_code() == ExitCode::ok) {
    mark_incomplete(
        "--memory-threshold needs the `total` of a program, with its peak memory on both sides");
  }
  explain_slower_sums(cases_);
  std::sort(cases_.begin(), cases_.end(),
            [](const ComparedCase& a, const ComparedCase& b) { return a.id < b.id; });
  Comparison comparison;
  comparison.verdict = overall_verdict(cases_, findings_.exit_code());
  comparison.exit_code = findings_.exit_code();
  comparison.complete = incomplete_reasons_.empty();
  comparison.summary = summary();
  comparison.cases = std::move(cases_);
  if (data_) {
    comparison.data_findings = std::move(data_->findings);
    comparison.data = std::move(data_->coverage);
    for (const std::string& failure : data_->failures)
      comparison.warnings.push_back({"no_data_check", failure});
    if (!data_->other_output.empty())
      comparison.warnings.push_back({"other_output", data_->other_output});
  }
  for (const auto& [kind, tally] : warnings_) {
    const std::string more = tally.cases > 1 ? fmt::format(" and {} more", tally.cases - 1) : "";
    comparison.warnings.push_back(
        {kind.first, fmt::format("On the {} side, {}{}: {}", kind.second, tally.first_id, more,
                                 tally.first_message)});
  }
  return comparison;
}

void Gate::count_warning(const std::string& code, const std::string& side, const Result& result,
                         const std::string& message) {
  WarningTally& tally = warnings_[{code, side}];
  if (tally.cases++ == 0) tally = {result.spec.id, message, 1};
}

void Gate::enter(ComparedCase entry, Grade grade) {
  if (auto facts = admitted_.extract(entry.id)) add_facts(entry, std::move(facts.mapped()));
  if (entry.is_trifle && entry.verdict != Verdict::failed) grade = Grade::excused;
  findings_.add(grade);
  entry.fails_gate = exit_code_of(grade) != ExitCode::ok;
  entry.unchecked = unchecked_.contains(entry.id);
  judge_memory(entry);
  const bool changed = entry.verdict == Verdict::slower || entry.verdict == Verdict::faster;
  if (changed && entry.message.empty()) entry.message = calls_text(entry);
  if (dropped_checks_.contains(entry.id) && !policy_.excuses.unchecked) {
    findings_.add(Grade::unjudged);
    entry.fails_gate = true;
    add_line(entry.message, "its check was taken away; if that is meant, give --allow-unchecked");
  }
  cases_.push_back(std::move(entry));
}

bool Gate::enter_failure(const Result* old_result, const Result* new_result) {
  std::optional<ComparedCase> entry;
  Grade grade = Grade::unjudged;
  for (const auto& [side, result] : {std::pair("old", old_result), std::pair("new", new_result)}) {
    if (!has_failed(result)) continue;
    // Where both sides failed, the new one leads and gives the command.
    const std::string earlier = entry ? "\n" + entry->message : "";
    entry = uncompared(result->spec.id, Verdict::failed, failure_text(side, *result) + earlier);
    entry->reproduce = result->reproduce;
    if (result->status == Status::wrong) grade = Grade::wrong;
  }
  if (!entry) return false;
  const bool newly_wrong =
      grade == Grade::wrong && has_failed(old_result) && old_result->status != Status::wrong;
  if (policy_.only_new_failures && has_failed(old_result) && !newly_wrong) {
    grade = excuse_old_failure(*entry, *old_result, new_result);
  }
  enter(std::move(*entry), grade);
  return true;
}

Grade Gate::excuse_old_failure(ComparedCase& entry, const Result& old_result,
                               const Result* new_result) {
  // To take the check away does not make a wrong result right.
  const bool dropped_check = has_run(new_result) && old_result.status == Status::wrong &&
                             new_result->status == Status::unchecked;
  if (has_run(new_result) && !dropped_check) {
    entry.verdict = Verdict::fixed;
    return Grade::sound;
  }
  ++old_failures_;
  if (dropped_check) {
    entry.message += "\nthe new side does not check it";
  } else if (!has_failed(new_result)) {
    entry.message += "\n" + absence_text("new", new_result);
  }
  return Grade::excused;
}

std::string Gate::summary() const {
  std::string text = cases_.empty() ? "no cases" : verdict_counts(cases_);
  if (!unchecked_.empty()) text += fmt::format("; {} unchecked", unchecked_.size());
  if (!dropped_checks_.empty()) text += fmt::format("; {} lost a check", dropped_checks_.size());
  if (old_failures_ > 0) text += fmt::format("; {} failed on the old side already", old_failures_);
  for (const std::string& reason : incomplete_reasons_) text += "; " + reason;
  if (unjudged_ > 0) {
    text += fmt::format("; too few rounds for any slowdown to show in {} of them", unjudged_);
  } else if (!findings_.judged_any() && incomplete_reasons_.empty()) {
    text += "; no case could be compared";
  }
  return fmt::format("The gate {}: {}.", findings_.exit_code() == ExitCode::ok ? "passes" : "fails",
                     text);
}

}  // namespace gpukit
