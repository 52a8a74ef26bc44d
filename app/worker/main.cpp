// The worker: serves the driver, or runs one case by itself.
#include <algorithm>
#include <cstdio>

#include "channel.hpp"
#include "gpukit/core/median.hpp"
#include "gpukit/harness/code_pages.hpp"
#include "gpukit/harness/run_case.hpp"
#include "gpukit/protocol/exit_code.hpp"
#include "options.hpp"

namespace gpukit {
namespace {

/// By this section the driver knows a worker in a build tree, without having to run the file.
[[gnu::used, gnu::retain, gnu::section(".gpukit.worker")]] const char worker_mark[] =
    "gpukit worker";

std::vector<WorkloadInfo> infos_of(const std::vector<Workload>& workloads) {
  std::vector<WorkloadInfo> infos;
  infos.reserve(workloads.size());
  for (const Workload& workload : workloads) infos.push_back(workload.info);
  return infos;
}

Outcome answer(const Request& request, const std::vector<Workload>& workloads,
               const Runtime& runtime, CaseRunner& runner) {
  const auto found = std::find_if(workloads.begin(), workloads.end(), [&](const Workload& each) {
    return each.info.name == request.spec.workload;
  });
  if (found == workloads.end()) throw InputError("no workload is named " + request.spec.workload);
  return runner.run(*found, request, runtime.device(request.spec.backend));
}

ExitCode serve(const WorkerOptions& options, const std::vector<Workload>& workloads) {
  copy_code_pages();  // While there is one thread, it is cheapest.
  const Runtime runtime(options.runtime);
  Channel channel(*options.serve_descriptor);
  channel.send(encode(Catalogue{runtime.info(), infos_of(workloads)}));
  CaseRunner runner(spare_memory_limit());
  while (const auto line = channel.receive()) {
    channel.send(encode(answer(decode_request(*line), workloads, runtime, runner)));
  }
  return ExitCode::ok;
}

void print_round(const Outcome& outcome) {
  const Round& round = *outcome.round;
  const double seconds = median(round.samples_s);
  std::printf("  median %.4g us", seconds * 1e6);
  if (outcome.bytes) std::printf(", %.4g GB/s", *outcome.bytes / seconds * 1e-9);
  if (outcome.flops) std::printf(", %.4g GFLOP/s", *outcome.flops / seconds * 1e-9);
  std::printf(" (%zu samples of %lld calls)\n", round.samples_s.size(),
              static_cast<long long>(round.batch));
}

void print_outcome(const Outcome& outcome) {
  std::printf("%s: %s\n", outcome.id.c_str(), std::string(name_of(outcome.status)).c_str());
  if (!outcome.message.empty()) std::printf("  %s\n", outcome.message.c_str());
  if (const auto& found = outcome.validation; found && outcome.status == Status::passed) {
    std::printf("  checked %lld values", static_cast<long long>(found->checked));
    if (found->tolerance > 0) {
      std::printf(", largest error %.3g of %g", found->max_error.value_or(0), *found->tolerance);
    }
    std::printf(" (%s)\n", found->unit.c_str());
  }
  if (outcome.round) print_round(outcome);
  for (const Warning& warning : outcome.warnings) {
    std::printf("  warning: %s\n", warning.message.c_str());
  }
}

ExitCode run_alone(WorkerOptions options, const std::vector<Workload>& workloads) {
  Request& request = options.request;
  request.spec = parse_case_id(*options.case_id, infos_of(workloads));
  if (!options.runtime.threads && request.spec.threads > 0) {
    options.runtime.threads = request.spec.threads;
  }
  const Runtime runtime(options.runtime);
  CaseRunner runner(0);
  const Outcome outcome = answer(request, workloads, runtime, runner);
  print_outcome(outcome);
  if (outcome.status == Status::passed || (outcome.status == Status::unchecked && outcome.round)) {
    return ExitCode::ok;
  }
  return outcome.status == Status::wrong ? ExitCode::wrong : ExitCode::incomplete;
}

ExitCode run_worker(int count, const char* const* arguments) {
  try {
    const WorkerOptions options = parse_worker_options(count, arguments);
    if (!options.help.empty()) {
      std::fputs(options.help.c_str(), stdout);
      return ExitCode::ok;
    }
    const std::vector<Workload> workloads = registered_workloads();
    return options.case_id ? run_alone(options, workloads) : serve(options, workloads);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    const bool is_usage = dynamic_cast<const InputError*>(&error) != nullptr;
    return is_usage ? ExitCode::bad_input : ExitCode::incomplete;
  }
}

}  // namespace
}  // namespace gpukit

int main(int argc, char** argv) { return static_cast<int>(gpukit::run_worker(argc, argv)); }
