// Times the call of one tuned workload with Google Benchmark, as a check on gpukit's own timer.
//
// Usage: gpukit-agreement-* BACKEND WORKLOAD ELEMENTS [Google Benchmark's flags]
#include <benchmark/benchmark.h>
#include <strings.h>

#include <iostream>
#include <string>

#include "gpukit/array/array.hpp"

namespace {

using Exec = Kokkos::DefaultHostExecutionSpace;

/// Like the harness, this fences after a batch of calls and not after each.
template <class Call>
void time_calls(benchmark::State& state, const Call& call) {
  call();
  while (state.KeepRunning()) call();
  Kokkos::fence();
}

void time_workload(benchmark::State& state, const std::string& workload, std::int64_t elements) {
  const Exec exec;
  const gpukit::Shape shape{elements};
  const auto x = gpukit::full(exec, shape, 1.5F);
  const auto y = gpukit::full(exec, shape, 2.5F);
  const auto out = gpukit::zeros<float>(exec, shape);
  if (workload == "transform.sin") {
    time_calls(state, [&] { gpukit::transform(exec, out, gpukit::op::Sin{}, x); });
  } else if (workload == "transform.triad") {
    time_calls(state, [&] { gpukit::transform(exec, out, gpukit::op::Triad<float>{3}, x, y); });
  } else if (workload == "reduce.sum") {
    time_calls(state, [&] { benchmark::DoNotOptimize(gpukit::sum(exec, x)); });
  } else {
    state.SkipWithError("no such workload");
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 4 || strcasecmp(argv[1], Exec::name()) != 0) {
    std::cerr << "usage: " << argv[0] << ' ' << Exec::name() << " WORKLOAD ELEMENTS\n";
    return 2;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::RegisterBenchmark(argv[2], time_workload, std::string(argv[2]), std::stoll(argv[3]))
      ->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
