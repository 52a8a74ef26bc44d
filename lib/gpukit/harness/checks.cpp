// The calls that check a case, and the check of what its timed calls left.
#include "gpukit/harness/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "gpukit/harness/footprint.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit {
namespace {

/// A check is blind only if it is so on this many draws. On one it may be by chance, where a
/// single right value happens to lie near zero.
constexpr int draws_for_blindness = 4;

/// A repeated check goes on calling for this long, if its operands are no larger than this.
constexpr std::chrono::milliseconds time_for_quick_calls{2};
constexpr std::int64_t most_bytes_for_quick_calls = 1 << 20;

std::string describe_failure(const Validation& found, const std::string& when) {
  const Mismatch& first = *found.first_mismatch;
  const std::string place =
      first.position.empty()
          ? fmt::format("{} {}", first.check == "canary" ? "outside" : "in", first.operand)
          : fmt::format("{}({})", first.operand, fmt::join(first.position, ", "));
  if (first.check == "accept") return fmt::format("accept() refused {}{}", first.operand, when);
  std::string text =
      fmt::format("{} check failed at index {}, {}: got {}, expected {}, tolerance {:.3g}",
                  first.check, first.index, place, first.got, first.expected, first.tolerance);
  if (found.mismatches > 1) text += fmt::format("; {} mismatches in all", found.mismatches);
  return text + when;
}

/// Adds one inspection to the outcome, whose error and tolerance become that one's.
bool is_right(Validation found, Trial& trial, const std::string& when, Outcome& outcome) {
  if (found.mismatches > 0) {
    if (found.first_mismatch->check == "value" && trial.shows_defect()) {
      outcome.known_defect = trial.declaration().defect;
    }
    declare_wrong(outcome, found, when);
  } else if (trial.declaration().is_unchecked) {
    return true;
  }
  if (outcome.validation) found.checked += outcome.validation->checked;
  outcome.validation = found;
  return found.mismatches == 0;
}

class Checker {
 public:
  Checker(Trial& trial, const Request& request, Device& device, Outcome& outcome)
      : trial_(trial),
        device_(device),
        declaration_(trial.declaration()),
        request_(request),
        outcome_(outcome) {}

  bool run() {
    const bool has_passed =
        passes_first_calls() &&
        (declaration_.is_unchecked || (passes_later_calls() && passes_quick_calls()));
    if (!request_.dump_dir.empty()) trial_.dump(request_.dump_dir);
    if (has_passed && !declaration_.keeps_copies() && !has_exact_pass_) refuse_blind_check();
    return has_passed;
  }

 private:
  bool passes(const std::string& when) { return is_right(trial_.verify(), trial_, when, outcome_); }

  std::uint64_t next_seed() {
    return draws_++ == 0 ? request_.seed : reference::hash(request_.seed, draws_);
  }
  void load_new_inputs(const reference::Pass& pass) { trial_.load(pass, next_seed()); }

  bool passes_first_calls() {
    for (const reference::Pass& pass : trial_.passes()) {
      load_new_inputs(pass);
      // Before the kernel, which would be blamed for writing what the reference forgot.
      if (declaration_.host_reference) refuse_blind_check();
      if (!passes(pass.name.empty() ? "" : "pass: " + pass.name)) return false;
      has_exact_pass_ =
          has_exact_pass_ || !outcome_.validation || outcome_.validation->tolerance <= 0;
    }
    return true;
  }

  bool passes_later_calls() {
    const auto any_operand = [&](auto is) {
      return std::ranges::any_of(declaration_.operands, is);
    };
    // These calls are for kernels that look at what they find. One that is known not to is spared
    // them where each would mean drawing large arrays again, and the one with NaN around it last.
    const std::int64_t drawn_bytes = declaration_.is_repeatable && !declaration_.keeps_copies()
                                         ? storage_bytes(declaration_) + product_bytes()
                                         : 0;
    const bool is_spared = drawn_bytes > 32 << 10;
    int poisons = any_operand(&Operand::has_changing_poison) && !is_spared ? poison_passes : 2;
    if (drawn_bytes > 1 << 20 && !any_operand(&Operand::needs_both_poisons)) poisons = 1;
    for (int poison = 1; poison < poisons; ++poison) {
      trial_.poison_again(poison);
      if (!passes("a later call, with other poison and NaN around the operands")) return false;
    }
    if (is_spared) return true;

    if (any_operand(&Operand::starts_poisoned)) {
      trial_.restore_state();
      if (!passes("a later call, which found the outputs of the one before")) return false;
    }
    // Timed calls get new inputs anyway.
    if (request_.sampling && request_.check_timed && declaration_.why_untimed.empty()) return true;
    load_new_inputs(trial_.passes().back());
    return passes("a later call, on new inputs");
  }

  /// A race may show in one call of thousands, and only while the threads are awake. These calls
  /// follow each other within microseconds, since one that leaves the same bits needs no more look.
  bool passes_quick_calls() {
    if (!request_.is_repeat || declaration_.product ||
        storage_bytes(declaration_) > most_bytes_for_quick_calls) {
      return true;
    }
    Rotation rotation(trial_, device_, next_seed());
    std::optional<std::uint64_t> right;
    const auto end = std::chrono::steady_clock::now() + time_for_quick_calls;
    for (int call = 0; call < 2 || std::chrono::steady_clock::now() < end; ++call) {
      // Whose cache holds an element decides which thread reaches it first.
      rotation.refill_by_all_threads(call % 2 == 1);
      rotation.call_once();
      const std::uint64_t digest = trial_.digest();
      if (digest == right) continue;
      if (!is_right(trial_.inspect(), trial_, "one of many calls in a row", outcome_)) return false;
      right = digest;
    }
    return true;
  }

  std::int64_t product_bytes() const {
    const Product* product = declaration_.product.get();
    return product == nullptr ? 0 : product->count * size_of(product->dtype);
  }

  /// It may load other inputs.
  void refuse_blind_check() {
    std::vector<std::string> spots = trial_.blind_spots();
    for (int draw = 1; draw < draws_for_blindness && !spots.empty(); ++draw) {
      load_new_inputs(trial_.passes().back());
      const std::vector<std::string> now = trial_.blind_spots();
      std::erase_if(spots, [&](const auto& spot) { return std::ranges::count(now, spot) == 0; });
    }
    if (spots.empty()) return;
    if (request_.is_drawn) throw Unsupported(spots.front());
    throw Error(spots.front());
  }

  Trial& trial_;
  Device& device_;
  const Declaration& declaration_;
  const Request& request_;
  Outcome& outcome_;
  std::uint64_t draws_ = 0;
  bool has_exact_pass_ = false;
};

}  // namespace

void declare_wrong(Outcome& outcome, const Validation& found, const std::string& when) {
  outcome.status = Status::wrong;
  outcome.message = describe_failure(found, when.empty() ? "" : " (" + when + ")");
  if (const std::optional<KnownDefect>& defect = outcome.known_defect) {
    outcome.message +=
        fmt::format(". This is a known defect of Kokkos, {}: {}",
                    defect->fixed_in.empty() ? "with no known fix" : "fixed in " + defect->fixed_in,
                    defect->description);
  }
}

bool check_case(Trial& trial, const Request& request, Device& device, Outcome& outcome) {
  return Checker(trial, request, device, outcome).run();
}

bool check_timed_calls(Rotation& rotation, const Request& request, Outcome& outcome) {
  const auto holds = [&](Validation found, Trial& trial) {
    if (is_right(std::move(found), trial, "in what the timed calls left", outcome)) return true;
    if (!request.dump_dir.empty()) trial.dump(request.dump_dir);
    return false;
  };
  // No reference knows the state after many calls, so one more starts from restored state.
  if (rotation.has_piled_up_state()) {
    Trial& trial = *rotation.called_sets().front();
    if (!holds(trial.inspect_guards_and_inputs(), trial)) return false;
    rotation.call_once();
  }

  const std::vector<Trial*> sets = rotation.called_sets();
  std::uint64_t digest = 0;
  for (Trial* trial : sets) digest = reference::hash(digest, trial->digest());
  if (std::ranges::count(request.right_digests, digest) > 0) {
    return holds(reference::Tally(DType::u8).found(), *sets.front());
  }
  if (!std::ranges::all_of(sets, [&](Trial* trial) { return holds(trial->inspect(), *trial); })) {
    return false;
  }
  outcome.digest = digest;
  return true;
}

}  // namespace gpukit
