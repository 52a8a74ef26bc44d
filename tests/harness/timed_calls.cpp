// What timed calls find, and the check of what they leave.
#include <algorithm>
#include <map>
#include <set>

#include "declaring.hpp"
#include "gpukit/harness/rotation.hpp"
#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/values.hpp"

using namespace gpukit;

namespace {

constexpr Sampling briefly{.budget_s = 1e-3};

/// y = 2 x, by a kernel that a test may replace.
struct Doubling {
  std::int64_t n = 1000;
  bool streams = false;
  bool is_repeatable = false;
  int references = 0;
  std::function<void(const float* x, float* y)> kernel = [this](auto* x, auto* y) { work(x, y); };

  PretendGpu device;
  Request request;
  const Workload workload = workload_with([this](Declaration& declaration) {
    auto* x = add<float>(declaration, Access::in, "x", {n});
    auto* y = add<float>(declaration, Access::out, "y", {n});
    declaration.is_repeatable = is_repeatable;
    declaration.kernel = [=, this] { kernel(x, y); };
    if (streams) {
      declaration.expectation =
          elementwise(reference::exactly<float, 1>([](auto v) { return 2 * v; }),
                      reference::ordinary_values(DType::f32, 1));
    } else {
      declaration.host_reference = [=, this](const HostMemory& host) {
        ++references;
        work(on(host, x), on(host, y));
      };
    }
  });

  /// The bits of `way` choose the device and the kind of check.
  explicit Doubling(int way = 0) : streams(way % 2 == 1) {
    device.backend.is_gpu = way / 2 == 1;
    device.backend.caches = {{1, 32 << 10, 1}, {2, 1 << 20, 1}};
    device.free = 1 << 30;
    request.spec.shape = {1};
    request.sampling = briefly;
  }

  void work(const float* x, float* y) const {
    for (std::int64_t i = 0; i < n; ++i) y[i] = 2 * x[i];
  }
  Outcome run() { return run_case(workload, request, device); }
};

constexpr int all_ways[] = {0, 1, 2, 3};

}  // namespace

TEST_CASE("no timed call finds the output of the one before") {
  for (const int way : all_ways) {
    for (const std::int64_t n : {1, 100, 70001, 600001}) {
      Doubling rig(way);
      rig.n = n;
      rig.request.check = false;
      std::int64_t left_over = 0;
      rig.kernel = [&](const float* x, float* y) {
        left_over += std::count_if(y, y + n, [](float value) { return value == value; });
        rig.work(x, y);
      };
      CHECK(rig.run().status == Status::passed);
      CHECK(left_over == 0);
    }
  }
}

TEST_CASE("a round without the first check still finds what its calls did wrong") {
  const std::pair<const char*, std::function<void(const float*, float*)>> slips[] = {
      {"value check", [](auto*, auto* y) { y[999] = 7; }},
      {"canary check", [](auto*, auto* y) { y[1000] = 7; }},
      {"input check", [](auto* x, auto*) { const_cast<float*>(x)[3] = 7; }}};
  for (const int way : all_ways) {
    for (const bool is_repeatable : {false, true}) {
      for (const auto& slip : slips) {
        Doubling rig(way);
        rig.is_repeatable = is_repeatable;
        rig.request.check = false;
        rig.request.right_digests = {rig.run().digest.value()};
        rig.kernel = [&](const float* x, float* y) {
          rig.work(x, y);
          slip.second(x, y);
        };
        const Outcome outcome = rig.run();
        CHECK(says(outcome, Status::wrong, slip.first));
        CHECK_FALSE((outcome.round || outcome.digest));
      }
    }
  }
}

TEST_CASE("an overrun in one timed call of many is still there at the end") {
  for (const int way : all_ways) {
    Doubling rig(way);
    rig.request.check = false;
    rig.kernel = [&, calls = 0](const float* x, float* y) mutable {
      rig.work(x, y);
      if (++calls == 2) y[-1] = 7;
    };
    CHECK(says(rig.run(), Status::wrong, "canary check"));
  }
}

TEST_CASE("the bits of an earlier round spare the reference, and a large output is sampled") {
  for (const int way : {0, 2}) {
    Doubling rig(way);
    rig.n = 1200000;
    rig.request.check = false;
    rig.request.right_digests = {rig.run().digest.value()};
    rig.references = 0;
    CHECK(rig.run().validation);
    CHECK(rig.references == 0);
    for (const std::int64_t first : {std::int64_t{0}, rig.n / 3, rig.n - 1}) {
      rig.kernel = [&](const float* x, float* y) {
        rig.work(x, y);
        std::fill_n(y + first, first == rig.n / 3 ? rig.n / 256 : 1, 7.F);
      };
      CHECK(rig.run().status == Status::wrong);
    }
  }
}

TEST_CASE("a kernel that replays an answer, or reads its output, is wrong with or without timing") {
  for (const int way : all_ways) {
    for (const bool is_timed : {false, true}) {
      Doubling rig(way);
      if (!is_timed) rig.request.sampling.reset();
      rig.kernel = [&, kept = std::vector<float>()](const float* x, float* y) mutable {
        if (kept.empty()) kept.assign(x, x + rig.n);
        rig.work(kept.data(), y);
      };
      CHECK(rig.run().status == Status::wrong);
      rig.kernel = [&](const float* x, float* y) {
        const bool is_later = y[0] == 2 * x[0];
        rig.work(x, y);
        if (is_later) y[5] = 7;
      };
      CHECK(says(rig.run(), Status::wrong, "found the outputs of the one before"));
    }
  }
}

TEST_CASE("repeated checks keep the kernel, and change its inputs") {
  Doubling rig;
  rig.request.sampling.reset();
  std::set<const float*> places;
  std::set<float> firsts;
  rig.kernel = [&](const float* x, float* y) {
    places.insert(x);
    firsts.insert(x[0]);
    rig.work(x, y);
  };
  int declarations = 0;
  const Workload counted = workload_with([&](Declaration& declaration) {
    ++declarations;
    rig.workload.declare(declaration);
  });
  CaseRunner runner(0);
  for (; rig.request.seed <= 5; ++rig.request.seed, rig.request.is_repeat = true) {
    CHECK(runner.run(counted, rig.request, rig.device).status == Status::passed);
  }
  CHECK(declarations == 2);
  CHECK(places.size() == 1);
  CHECK(firsts.size() >= 10);
}

TEST_CASE("a repeated check makes calls in a row, and looks at each") {
  Doubling rig;
  rig.request.sampling.reset();
  int calls = 0;
  int slip = 0;
  rig.kernel = [&](const float* x, float* y) {
    rig.work(x, y);
    if (++calls == slip) y[5] = 7;
  };
  REQUIRE(rig.run().status == Status::passed);
  slip = 2 * calls + 2;
  rig.request.is_repeat = true;
  CHECK(says(rig.run(), Status::wrong, "many calls in a row"));
}

TEST_CASE("calls on few elements go through more inputs than a predictor learns") {
  for (const int way : {0, 1}) {
    for (const std::int64_t n : {500, 5000, 70000}) {
      Doubling rig(way);
      rig.n = n;
      std::set<std::pair<float, float>> seen;
      rig.kernel = [&](const float* x, float*) { seen.insert({x[0], x[n - 1]}); };
      SpareMemory spare(0);
      Trial trial(rig.workload, rig.request, rig.device, spare);
      Rotation rotation(trial, rig.device);
      for (int call = 0; call < 200; ++call) rotation.call_once();
      CHECK(std::ssize(seen) == 65535 / n + 1);
    }
  }
}

TEST_CASE("sets of operands stay in the cache that one would fit in, and apart within it") {
  const std::map<std::int64_t, std::int64_t> most_sets = {{8, 8},    {512, 4},    {3000, 1},
                                                          {8192, 8}, {100000, 1}, {200000, 1}};
  for (const auto& [n, most] : most_sets) {
    Doubling rig;
    rig.n = n;
    SpareMemory spare(0);
    Trial trial(rig.workload, rig.request, rig.device, spare);
    Rotation rotation(trial, rig.device);
    rotation.grow(1000);
    CHECK(rotation.size() <= most);
    CHECK((rotation.size() > 1) == (most > 1));
    rotation.prepare(rotation.size());
    rotation.enqueue(rotation.size());
    std::set<std::uintptr_t> places_in_page;
    for (Trial* set : rotation.called_sets()) {
      CHECK(set->inspect().mismatches == 0);
      places_in_page.insert(
          reinterpret_cast<std::uintptr_t>(set->declaration().operands[0].data()) % 4096);
    }
    for (const std::uintptr_t place : places_in_page) CHECK(place % 512 == 0);
    if (n == 8) CHECK(std::ssize(places_in_page) == std::min<std::int64_t>(rotation.size(), 8));
  }
}

TEST_CASE("a kernel that finds its operands through a global variable gets one set") {
  Doubling rig;
  rig.n = 8;
  SharedKernel latest;
  const Workload global = workload_with([&](Declaration& declaration) {
    rig.workload.declare(declaration);
    latest = declaration.kernel;
    declaration.kernel = [&] { latest(); };
  });
  SpareMemory spare(0);
  Trial trial(global, rig.request, rig.device, spare);
  Rotation rotation(trial, rig.device);
  rotation.grow(8);
  REQUIRE(rotation.size() == 1);
  rotation.call_once();
  CHECK(rotation.called_sets().at(0)->inspect().mismatches == 0);
}

TEST_CASE("so does one that finds only an input in that way") {
  Doubling rig;
  rig.n = 8;
  const float* latest = nullptr;
  rig.kernel = [&](const float* /*x*/, float* y) { rig.work(latest, y); };
  const Workload global = workload_with([&](Declaration& declaration) {
    rig.workload.declare(declaration);
    latest = reinterpret_cast<const float*>(declaration.operands.front().data());
  });
  SpareMemory spare(0);
  Trial trial(global, rig.request, rig.device, spare);
  Rotation rotation(trial, rig.device);
  rotation.grow(8);
  REQUIRE(rotation.size() == 1);
  rotation.call_once();
  CHECK(rotation.called_sets().at(0)->inspect().mismatches == 0);
}

TEST_CASE("a kernel may use what its fill worked out from the inputs") {
  const auto declare = [](Declaration& declaration) {
    auto* x = add<float>(declaration, Access::in, "x", {100});
    auto* y = add<float>(declaration, Access::out, "y", {100});
    const auto first = std::make_shared<float>();
    declaration.host_fill = [=](const HostMemory& host) { *first = on(host, x)[0]; };
    declaration.host_reference = [=](const HostMemory& host) {
      std::fill_n(on(host, y), 100, on(host, x)[0]);
    };
    declaration.kernel = [=] { std::fill_n(y, 100, *first); };
  };
  CHECK(run(declare, briefly).status == Status::passed);
}

TEST_CASE("an operand without a name is restored before every call, as state is") {
  for (const std::int64_t n : {100, 40 << 20}) {
    int left_over = 0;
    const auto declare = [&](Declaration& declaration) {
      auto* x = reinterpret_cast<std::uint8_t*>(
          declaration.add_operand(Access::in_out, DType::u8, {n}, MemoryKind::device).data());
      declaration.expectation = elementwise(
          reference::exactly<std::uint8_t, 1>([](auto) { return 200; }), reference::Pattern{});
      declaration.kernel = [&, x] {
        left_over += x[0] == 200 || x[n - 1] == 200;
        std::fill_n(x, n, 200);
      };
    };
    CHECK(run(declare, briefly, false, false).status == Status::passed);
    CHECK(left_over == 0);
  }
}

TEST_CASE("the array that the last timed call allocates is checked") {
  for (const float value : {0.F, 1.F}) {
    const auto declare = [&](Declaration& declaration) {
      Product* product =
          &declaration.add_product(Product::Kind::array, DType::f32, {9}, MemoryKind::device);
      declaration.expectation = elementwise(reference::exactly<float, 0>([] { return 0; }), {});
      declaration.kernel = [=] {
        const auto array = std::make_shared<std::vector<float>>(9, value);
        product->hand_over(array, array->data(), 9);
      };
    };
    CHECK(run(declare, briefly, false, false).status ==
          (value == 0 ? Status::passed : Status::wrong));
  }
}
