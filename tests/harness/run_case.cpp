// Whole cases, on a pretend GPU whose memory the harness may reach only by copying.
#include "gpukit/harness/run_case.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/values.hpp"
#include "pretend_gpu.hpp"

using namespace gpukit;

namespace {

/// Increments 100 bytes in place, and calls `after` on them.
struct Rig {
  PretendGpu gpu;
  Request request;
  std::function<void(std::uint8_t*)> after = [](std::uint8_t*) {};
  bool declares_expectation = true;
  std::function<Validation(const reference::Evidence&)> own_check;

  Rig() {
    request.spec.dtype = DType::u8;
    request.spec.shape = {100};
  }

  CaseRunner runner{0};

  Outcome run() {
    Workload workload;
    workload.info.dtypes = {DType::u8};
    workload.info.variants = {Variant::plain};
    workload.info.layouts = {Layout::contiguous};
    workload.declare = [this](Declaration& declaration) {
      const Case& spec = declaration.spec();
      auto* x = reinterpret_cast<std::uint8_t*>(
          declaration.add_operand(Access::in_out, spec.dtype, spec.shape, spec.memory).data());
      declaration.kernel = [this, x] {
        std::for_each(x, x + 100, [](std::uint8_t& value) { ++value; });
        after(x);
      };
      if (!declares_expectation) return;
      declaration.expectation =
          elementwise(reference::exactly<std::uint8_t, 1>([](auto before) { return before + 1; }),
                      reference::ordinary_values(DType::u8, 1));
      if (own_check) declaration.expectation.front().check = own_check;
    };
    return runner.run(workload, request, gpu);
  }
};

}  // namespace

TEST_CASE("a right case is checked, timed and labelled") {
  Rig rig;
  rig.gpu.clock = {1e9, "it is too hot"};
  rig.request.sampling = Sampling{.budget_s = 1e-3};
  const Outcome outcome = rig.run();
  REQUIRE(outcome.status == Status::passed);
  CHECK(outcome.validation->checked >= 300);
  CHECK(outcome.bytes == 200);
  CHECK(outcome.execution->working_set_bytes == 100);
  CHECK(outcome.execution->traffic == Traffic::mixed);
  CHECK(outcome.round->gpu_clock_hz == 1e9);
  CHECK(outcome.round->labels.front() == "gpu_throttled");
}

TEST_CASE("a GPU that throttles in the middle of a round is noticed") {
  Rig rig;
  rig.request.check = false;
  rig.request.sampling = Sampling{.min_samples = 5, .max_samples = 5};
  rig.after = [&, calls = 0](std::uint8_t*) mutable {
    rig.gpu.clock.throttling_cause = ++calls == 3 ? "it is too hot" : "";
    std::this_thread::sleep_for(std::chrono::milliseconds(6));
  };
  CHECK(rig.run().round->labels.at(0) == "gpu_throttled");
}

TEST_CASE("time on the device comes from held calls, unless they wait or work on another stream") {
  Rig rig;
  rig.request.check = false;
  rig.request.sampling = Sampling{.min_samples = 3, .max_samples = 3, .cache = CacheMode::cold};
  int held_calls = 0;
  rig.after = [&](std::uint8_t*) { held_calls += rig.gpu.is_held ? 1 : 0; };
  rig.gpu.device_seconds = 9;
  const std::vector<double> samples = rig.run().round->device_samples_s;
  REQUIRE(held_calls > 0);
  CHECK(samples == std::vector<double>(held_calls, 9));

  rig.gpu.device_seconds.reset();
  CHECK(rig.run().round->device_samples_s.empty());

  rig.gpu.device_seconds = 1e-8;
  CHECK(rig.run().round->device_samples_s.empty());

  rig.gpu.device_seconds = 2e-6;
  rig.after = [&](std::uint8_t*) {
    if (!rig.gpu.is_held) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  };
  CHECK(rig.run().round->device_samples_s.empty());
}

TEST_CASE("a case stays loaded through its turns, and for nothing else") {
  Rig rig;
  rig.request.check = false;
  rig.request.sampling = Sampling{.budget_s = 1e-4};
  const auto loads = [&](int turn) {
    rig.request.turn = turn;
    const int before = rig.gpu.allocations;
    CHECK(rig.run().round);
    return rig.gpu.allocations > before;
  };
  CHECK(loads(1));
  CHECK(!loads(2));
  CHECK(!loads(3));
  CHECK(loads(1));
  rig.request.spec.id = "another";
  CHECK(loads(2));
  CHECK(loads(0));
  CHECK(loads(2));
}

TEST_CASE("spare memory is given out once at a time, within its limit, and only on a CPU") {
  constexpr std::int64_t size = SpareMemory::least_bytes;
  PretendGpu device;
  SpareMemory spare(size * 3 / 2);
  const auto take = [&](std::int64_t bytes) { return spare.allocate(device, on_host, bytes); };
  take(size);
  take(size);
  CHECK(device.allocations == 2);

  device.backend.is_gpu = false;
  take(size);
  auto first = take(size + 100);
  CHECK(device.allocations == 3);
  auto beyond_limit = take(size);
  CHECK(beyond_limit != first);
  CHECK(beyond_limit.use_count() == 1);

  const std::weak_ptr<std::byte> kept = std::exchange(first, nullptr);
  CHECK(!kept.expired());
  take(2 * size);
  CHECK(kept.expired());
}

TEST_CASE("a kernel that is right only at first is wrong, and keeps no timing") {
  Rig rig;
  rig.request.sampling = Sampling{.budget_s = 1e-3};
  rig.after = [calls = 0](std::uint8_t* x) mutable { x[7] += ++calls > 2 ? 1 : 0; };
  const Outcome outcome = rig.run();
  REQUIRE(outcome.status == Status::wrong);
  CHECK(outcome.validation->first_mismatch->index == 7);
  CHECK(outcome.message.find("what the timed calls left") != std::string::npos);
  CHECK_FALSE(outcome.round);
}

TEST_CASE("each cold call follows a sweep, and finds its in-out operand restored") {
  Rig rig;
  rig.request.check = false;
  rig.request.sampling = Sampling{.min_samples = 5, .max_samples = 5, .cache = CacheMode::cold};
  std::vector<int> firsts;
  rig.after = [&](const std::uint8_t* x) { firsts.push_back(x[0]); };
  const Round round = *rig.run().round;
  CHECK(round.batch == 1);
  const std::size_t calls = 6 + round.device_samples_s.size();
  CHECK(rig.gpu.sweeps == calls);
  CHECK(firsts == std::vector<int>(calls, firsts.front()));
}

TEST_CASE("a case that does not fit is refused before anything is allocated") {
  for (const MemoryKind memory : all_values<MemoryKind>()) {
    for (const int power : {25, 50, 62}) {
      if (memory == MemoryKind::pinned && power == 25) continue;
      Rig rig;
      rig.request.spec.memory = memory;
      rig.request.spec.shape = {std::int64_t{1} << power};
      const Outcome outcome = rig.run();
      CHECK(outcome.status == Status::error);
      CHECK(outcome.message.find("memory") != std::string::npos);
      CHECK(rig.gpu.allocations == 0);
    }
  }
}

TEST_CASE("kernels keep the program's floating-point mode, and the reference has IEEE's") {
  Rig rig;
  rig.request.sampling = Sampling{.budget_s = 1e-3};
  std::set<int> of_kernels;
  std::set<int> of_checks;
  rig.after = [&](std::uint8_t*) { of_kernels.insert(std::fegetround()); };
  rig.own_check = [&](const reference::Evidence&) {
    of_checks.insert(std::fegetround());
    Validation found;
    found.checked = 1;
    return found;
  };
  std::fesetround(FE_UPWARD);
  const Outcome outcome = rig.run();
  std::fesetround(FE_TONEAREST);
  CHECK(outcome.status == Status::passed);
  CHECK(of_kernels == std::set{FE_UPWARD});
  CHECK(of_checks == std::set{FE_TONEAREST});
}

TEST_CASE("a workload without an expectation is an error") {
  Rig rig;
  rig.declares_expectation = false;
  CHECK(rig.run().status == Status::error);
}

TEST_CASE("an exception in a kernel is an error, and only what is not offered is a skip") {
  Rig rig;
  rig.after = [](std::uint8_t*) { throw std::runtime_error("no launch"); };
  CHECK(rig.run().status == Status::error);
  CHECK(rig.run().message == "no launch");
  rig.request.spec.layout = Layout::strided;
  CHECK(rig.run().status == Status::unsupported);
}

TEST_CASE("a case never runs under another thread count than its own") {
  Rig rig;
  rig.gpu.backend.takes_threads = true;
  rig.request.spec.threads = 3;
  CHECK(rig.run().status == Status::error);
}

TEST_CASE("a check that compares nothing is an error, and half a mismatch is a mismatch") {
  Rig rig;
  Validation answer;
  rig.own_check = [&](const reference::Evidence&) { return answer; };
  CHECK(rig.run().status == Status::error);
  CHECK(rig.run().message.find("compared nothing") != std::string::npos);
  rig.request.spec.shape = {0};
  rig.after = [](std::uint8_t* x) { std::for_each(x, x + 100, [](std::uint8_t& v) { --v; }); };
  CHECK(rig.run().status == Status::passed);
  answer.mismatches = 1;
  CHECK(rig.run().status == Status::wrong);
  answer = {
      .checked = 5, .max_error = {}, .tolerance = {}, .unit = "", .first_mismatch = Mismatch{}};
  CHECK(rig.run().status == Status::wrong);
}
