// Answers one request.
#include "gpukit/harness/run_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/harness/conditions.hpp"
#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/maths_mode.hpp"
#include "gpukit/harness/timer.hpp"

namespace gpukit {
namespace {

template <class Value>
void require_offered(const WorkloadInfo& info, const std::vector<Value>& offered, Value value,
                     const char* axis) {
  if (std::find(offered.begin(), offered.end(), value) != offered.end()) return;
  throw Unsupported(fmt::format("{} has no {} {}", info.name, axis, name_of(value)));
}

void require_meaningful(const WorkloadInfo& info, const Case& spec) {
  require_offered(info, info.dtypes, spec.dtype, "dtype");
  require_offered(info, info.variants, spec.variant, "variant");
  require_offered(info, info.layouts, spec.layout, "layout");
  const auto rank = static_cast<int>(spec.shape.size());
  if (rank < info.min_rank || rank > info.max_rank) {
    throw Unsupported(fmt::format("{} takes no shape of rank {}", info.name, rank));
  }
  if (spec.layout == Layout::pitched && rank < 2) {
    throw Unsupported("a pitch lies between rows, so it needs a shape such as 1000x1001");
  }
}

/// A result must not carry a thread count that it did not run with.
void require_threads(const Case& spec, Device& device) {
  const BackendInfo& backend = device.info();
  device.require_all_threads();
  if (!backend.takes_threads || spec.threads == 0 || spec.threads == backend.concurrency) return;
  throw Error(fmt::format("the case asks for {} threads, and {} runs {}", spec.threads,
                          backend.name, backend.concurrency));
}

/// Otherwise its kernel would never run, and nobody would be told.
void require_listed(const WorkloadInfo& info, const std::vector<Variant>& declared) {
  for (const Variant variant : declared) {
    if (std::find(info.variants.begin(), info.variants.end(), variant) == info.variants.end()) {
      throw Error(
          fmt::format("{} has a kernel for the variant '{}', which describe() does not list",
                      info.name, name_of(variant)));
    }
  }
}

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

/// Adds one pass to the outcome, whose error and tolerance become that pass's.
bool passes(Trial& trial, const reference::Pass& pass, const std::string& when, Outcome& outcome,
            reference::Padding padding = reference::Padding::finite) {
  Validation found = trial.verify(pass, padding);
  if (found.mismatches > 0) {
    outcome.status = Status::wrong;
    outcome.message = describe_failure(found, when.empty() ? "" : " (" + when + ")");
    if (found.first_mismatch->check == "value" && trial.shows_defect()) {
      const KnownDefect& defect = outcome.known_defect.emplace(trial.declaration().defect);
      outcome.message += fmt::format(". This is a known defect of Kokkos, fixed in {}: {}",
                                     defect.fixed_in, defect.description);
    }
  } else if (trial.declaration().is_unchecked) {
    return true;
  }
  if (outcome.validation) found.checked += outcome.validation->checked;
  outcome.validation = found;
  return found.mismatches == 0;
}

/// The last pass runs again, with the other poison, and with NaN around the operands. Where that
/// would mean drawing large arrays again, it is kept for outputs that need the other poison.
bool needs_poisoned_pass(const Declaration& declaration) {
  constexpr std::int64_t quickly_drawn_bytes = 1 << 20;
  bool reads_reals = false;
  std::int64_t bytes = 0;
  for (const Operand& operand : declaration.operands) {
    if (operand.needs_both_poisons() && declaration.expectation.size() == 1) return true;
    reads_reals |= operand.access != Access::out && reference::is_floating(operand.storage.dtype);
    bytes += storage_bytes(operand.storage);
  }
  if (declaration.keeps_copies()) return !declaration.is_unchecked;
  return reads_reals && bytes <= quickly_drawn_bytes;
}

bool passes_all(Trial& trial, Outcome& outcome) {
  for (const reference::Pass& pass : trial.passes()) {
    const std::string when = pass.name.empty() ? "" : "pass: " + pass.name;
    if (!passes(trial, pass, when, outcome)) return false;
  }
  const Declaration& declaration = trial.declaration();
  const bool changes = !declaration.is_unchecked &&
                       std::ranges::any_of(declaration.operands, &Operand::has_changing_poison);
  const int more = changes ? poison_passes - 1 : needs_poisoned_pass(declaration) ? 1 : 0;
  for (int pass = 0; pass < more; ++pass) {
    if (!passes(trial, trial.passes().back(),
                "a later call, with other poison and NaN around the operands", outcome,
                reference::Padding::poisoned)) {
      return false;
    }
  }
  return true;
}

void time_round(Timer& timer, const Request& request, Device& device, Outcome& outcome) {
  const StealWatch steal;
  ClockWatch clock(device);
  Round round = timer.sample(*request.sampling, clock);
  if (request.turn <= 1) outcome.warnings = device.conditions();
  if (const auto throttled = clock.warning()) outcome.warnings.push_back(*throttled);
  if (const auto stolen = steal.warning(device.info().is_gpu ? 1 : device.info().concurrency)) {
    outcome.warnings.push_back(*stolen);
  }
  for (const Warning& warning : outcome.warnings) round.labels.push_back(warning.code);
  // It holds for every round, so only the one that checks pays for it.
  if (request.check) {
    if (const auto doubt = timer.doubt_about(round)) outcome.warnings.push_back(*doubt);
  }
  outcome.round = std::move(round);
}

void record_execution(const Declaration& declaration, const Device& device, Outcome& outcome) {
  const Movement movement = movement_of(declaration);
  const bool moves_nothing =
      movement.traffic == Traffic::none && reference::element_count(declaration.spec().shape) > 0;
  if (!moves_nothing) outcome.bytes = movement.read + movement.written;
  outcome.flops = declaration.flops;
  Execution& execution = outcome.execution.emplace();
  execution.memory_space = device.memory_space(declaration.spec().memory);
  execution.threads = device.info().concurrency;
  execution.working_set_bytes = movement.working_set;
  execution.traffic = movement.traffic;
  execution.mix = movement.mix;
  execution.flop_dtype = declaration.flop_dtype;
  if (declaration.describe_kernel) declaration.describe_kernel(execution);
}

void conduct(Trial& trial, std::optional<Timer>& timer, const Request& request, Device& device,
             Outcome& outcome) {
  const reference::Pass& timed_pass = trial.passes().back();
  outcome.status = trial.declaration().is_unchecked ? Status::unchecked : Status::passed;
  if (request.check) {
    const bool is_right = passes_all(trial, outcome);
    if (!request.dump_dir.empty()) trial.dump(request.dump_dir);
    if (!is_right) return;
  }
  if (!request.sampling) return;
  if (const std::string& why = trial.declaration().why_untimed; !why.empty()) {
    throw Unsupported((request.check ? "right, but not timed: " : "not timed: ") + why);
  }

  if (!timer) {
    trial.load(timed_pass);
    timer.emplace(trial, device, request.sampling->cache);
  }
  time_round(*timer, request, device, outcome);
  if (request.turn == 0) timer.reset();
  if (request.check && !passes(trial, timed_pass, "after timing", outcome)) {
    outcome.round.reset();
    if (!request.dump_dir.empty()) trial.dump(request.dump_dir);
  }
}

}  // namespace

/// A trial points to its request, and a timer to its trial.
struct CaseRunner::Loaded {
  Request request;
  std::optional<Trial> trial;
  std::optional<Timer> timer;
};

CaseRunner::CaseRunner(std::int64_t spare_bytes) : spare_(spare_bytes) {}
CaseRunner::~CaseRunner() = default;

void CaseRunner::load_and_run(const Workload& workload, const Request& request, Device& device,
                              Outcome& outcome) {
  // Unless this request succeeds, nothing stays loaded.
  std::unique_ptr<Loaded> loaded = std::move(loaded_);
  const bool continues = loaded && request.turn > 1 && !request.check &&
                         loaded->request.spec.id == request.spec.id &&
                         loaded->request.seed == request.seed;
  if (!continues) {
    loaded.reset();
    require_meaningful(workload.info, request.spec);
    require_threads(request.spec, device);
    loaded = std::make_unique<Loaded>();
    loaded->request = request;
    loaded->trial.emplace(workload, loaded->request, device, spare_);
    require_listed(workload.info, loaded->trial->declaration().variants);
  }
  conduct(*loaded->trial, loaded->timer, request, device, outcome);
  if (!continues) record_execution(loaded->trial->declaration(), device, outcome);
  if (request.turn > 0 && outcome.round) loaded_ = std::move(loaded);
}

Outcome CaseRunner::run(const Workload& workload, const Request& request, Device& device) {
  const MathsMode mode = MathsMode::strict();
  Outcome outcome;
  const auto abandon = [&](Status status, const char* reason) {
    outcome = {};
    outcome.status = status;
    outcome.message = reason;
  };
  try {
    load_and_run(workload, request, device, outcome);
  } catch (const Unsupported& reason) {
    abandon(Status::unsupported, reason.what());
  } catch (const std::exception& error) {
    if (outcome.status == Status::wrong) {
      outcome.message += fmt::format("; then: {}", error.what());
    } else {
      abandon(Status::error, error.what());
    }
  }
  outcome.id = request.spec.id;
  return outcome;
}

Outcome run_case(const Workload& workload, const Request& request, Device& device) {
  return CaseRunner(0).run(workload, request, device);
}

}  // namespace gpukit
