// Answers one request.
#include "gpukit/harness/run_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/harness/checks.hpp"
#include "gpukit/harness/conditions.hpp"
#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/maths_mode.hpp"
#include "gpukit/harness/timer.hpp"

namespace gpukit {

/// Each member points to those before it.
struct LoadedCase {
  Request request;
  std::optional<Trial> trial;
  std::optional<Rotation> rotation;
  std::optional<Timer> timer;
};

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

/// Otherwise its kernel would never run, and nobody would be told. Workloads with `expect` share
/// code that declares both `plain` and `tuned`, whichever they offer.
void require_listed(const WorkloadInfo& info, const Declaration& declaration) {
  for (const Variant variant : declaration.variants) {
    if (variant <= Variant::tuned && !declaration.keeps_copies()) continue;
    if (std::find(info.variants.begin(), info.variants.end(), variant) == info.variants.end()) {
      throw Error(
          fmt::format("{} has a kernel for the variant '{}', which describe() does not list",
                      info.name, name_of(variant)));
    }
  }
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

void conduct(LoadedCase& loaded, const Request& request, Device& device, Outcome& outcome) {
  Trial& trial = *loaded.trial;
  outcome.status = trial.declaration().is_unchecked ? Status::unchecked : Status::passed;
  if (request.check && !check_case(trial, request, device, outcome)) return;
  if (!request.sampling) return;
  if (const std::string& why = trial.declaration().why_untimed; !why.empty()) {
    throw Unsupported((request.check ? "right, but not timed: " : "not timed: ") + why);
  }

  if (!loaded.timer) {
    loaded.timer.emplace(loaded.rotation.emplace(trial, device), device, request.sampling->cache);
  }
  time_round(*loaded.timer, request, device, outcome);
  if (request.check_timed && !check_timed_calls(*loaded.rotation, request, outcome)) {
    outcome.round.reset();
  }
}

void check_untimed(const Workload& workload, const Request& request, Device& device,
                   Outcome& outcome) {
  workload.check(request, device, outcome);
  if (request.sampling && outcome.status == Status::passed) {
    throw Unsupported("right, but not timed: it is built only for checking");
  }
}

/// Whether a request is the next turn of a round, or the next of several checks.
bool follows(const Request& request, const Request& first) {
  if (request.spec.id != first.spec.id) return false;
  if (request.is_repeat) return !request.sampling && !first.sampling;
  return request.turn > 1 && first.turn > 0 && !request.check && request.seed == first.seed;
}

}  // namespace

CaseRunner::CaseRunner(std::int64_t spare_bytes) : spare_(spare_bytes) {}
CaseRunner::~CaseRunner() = default;

void CaseRunner::load_and_run(const Workload& workload, const Request& request, Device& device,
                              Outcome& outcome) {
  // Unless this request succeeds, nothing stays loaded.
  std::unique_ptr<LoadedCase> loaded = std::move(loaded_);
  const bool continues = loaded && follows(request, loaded->request);
  if (!continues) {
    loaded.reset();
    require_meaningful(workload.info, request.spec);
    require_threads(request.spec, device);
    if (workload.check) return check_untimed(workload, request, device, outcome);
    loaded = std::make_unique<LoadedCase>();
    loaded->request = request;
    loaded->trial.emplace(workload, loaded->request, device, spare_);
    require_listed(workload.info, loaded->trial->declaration());
  }
  conduct(*loaded, request, device, outcome);
  if (!continues || request.is_repeat) {
    record_execution(loaded->trial->declaration(), device, outcome);
  }
  if (is_measured(outcome.status) && (request.turn > 0 || !request.sampling)) {
    loaded_ = std::move(loaded);
  }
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
