// Answers one request.
#include "gpukit/harness/run_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/harness/conditions.hpp"
#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/trial.hpp"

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
void require_threads(const Case& spec, const BackendInfo& backend) {
  if (!backend.takes_threads || spec.threads == 0 || spec.threads == backend.concurrency) return;
  throw Error(fmt::format("the case asks for {} threads, and {} runs {}", spec.threads,
                          backend.name, backend.concurrency));
}

std::string describe_failure(const Validation& found, const std::string& when) {
  const Mismatch& first = *found.first_mismatch;
  std::string text =
      fmt::format("{} check failed at index {}: got {}, expected {}, tolerance {:.3g}", first.check,
                  first.index, first.got, first.expected, first.tolerance);
  if (found.mismatches > 1) text += fmt::format("; {} mismatches in all", found.mismatches);
  return when.empty() ? text : fmt::format("{} ({})", text, when);
}

/// Adds one pass to the outcome, whose error and tolerance become that pass's.
bool passes(Trial& trial, const reference::Pass& pass, const std::string& when, Outcome& outcome) {
  Validation found = trial.verify(pass);
  if (found.mismatches > 0) {
    outcome.status = Status::wrong;
    outcome.message = describe_failure(found, when);
  }
  if (outcome.validation) found.checked += outcome.validation->checked;
  outcome.validation = found;
  return found.mismatches == 0;
}

/// A narrow integer equals its poison too often for one pass to show that it was written.
bool needs_other_poison(const Declaration& declaration) {
  return declaration.expectation.size() == 1 &&
         std::any_of(declaration.operands.begin(), declaration.operands.end(),
                     [](const Operand& operand) {
                       return operand.access == Access::out && size_of(operand.storage.dtype) < 4;
                     });
}

bool passes_all(Trial& trial, Outcome& outcome) {
  const reference::Expectation& expectation = trial.declaration().expectation;
  for (const reference::Pass& pass : expectation) {
    const std::string when = pass.name.empty() ? "" : "pass: " + pass.name;
    if (!passes(trial, pass, when, outcome)) return false;
  }
  return !needs_other_poison(trial.declaration()) || passes(trial, expectation.back(), "", outcome);
}

void time_round(Trial& trial, const Sampling& sampling, Device& device, Outcome& outcome) {
  const StealWatch steal;
  Round round = collect_samples(sampling, [&](auto calls) { return trial.time_batch(calls); });
  outcome.warnings = device.conditions();
  if (const auto stolen = steal.warning(device.info().is_gpu ? 1 : device.info().concurrency)) {
    outcome.warnings.push_back(*stolen);
  }
  for (const Warning& warning : outcome.warnings) round.labels.push_back(warning.code);
  outcome.round = std::move(round);
}

void record_execution(const Declaration& declaration, const Device& device, Outcome& outcome) {
  const Movement movement = movement_of(declaration);
  const bool moves_nothing =
      movement.traffic == Traffic::none && reference::element_count(declaration.spec().shape) > 0;
  if (!moves_nothing) outcome.bytes = movement.read + movement.written;
  Execution& execution = outcome.execution.emplace();
  execution.memory_space = device.memory_space(declaration.spec().memory);
  execution.threads = device.info().concurrency;
  execution.working_set_bytes = movement.working_set;
  execution.traffic = movement.traffic;
  if (declaration.describe_kernel) declaration.describe_kernel(execution);
}

void conduct(Trial& trial, const Request& request, Device& device, Outcome& outcome) {
  const reference::Pass& timed_pass = trial.declaration().expectation.back();
  outcome.status = Status::passed;
  if (request.check) {
    const bool is_right = passes_all(trial, outcome);
    if (!request.dump_dir.empty()) trial.dump(request.dump_dir);
    if (!is_right) return;
  } else {
    trial.load(timed_pass);
  }
  if (!request.sampling) return;

  time_round(trial, *request.sampling, device, outcome);
  if (request.check && !passes(trial, timed_pass, "after timing", outcome)) {
    outcome.round.reset();
    if (!request.dump_dir.empty()) trial.dump(request.dump_dir);
  }
}

}  // namespace

Outcome run_case(const Workload& workload, const Request& request, Device& device) {
  Outcome outcome;
  const auto abandon = [&](Status status, const char* reason) {
    outcome = {};
    outcome.status = status;
    outcome.message = reason;
  };
  try {
    require_meaningful(workload.info, request.spec);
    require_threads(request.spec, device.info());
    Trial trial(workload, request, device);
    conduct(trial, request, device, outcome);
    record_execution(trial.declaration(), device, outcome);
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

}  // namespace gpukit
