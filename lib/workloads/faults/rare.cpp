// fault.*: kernels that are right in most calls, which one check would pass.
#include <chrono>
#include <thread>

#include "gpukit/backend/kernel.hpp"
#include "workloads/faults/fault.hpp"

namespace gpukit::workloads {
namespace {

constexpr int calls_between_lapses = 50;

struct CopyAllBut {
  int* out;
  const int* x;
  Index skipped;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { out[i] = x[i] + (i == skipped ? 1 : 0); }
};

struct Every50thCall {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const Index n = bench.size();
    require_elements(n, 1);
    const int* x = bench.in().data();
    int* out = bench.out().data();
    bench.expect(reference::exactly<int, 1>([](auto value) { return value; }));
    bench.plain([&label = bench.label(), out, x, n] {
      static Index calls = 0;
      const Index skipped = ++calls % calls_between_lapses == 0 ? n / 2 : -1;
      Kokkos::parallel_for(label, Range<Exec>(0, n), CopyAllBut{out, x, skipped});
    });
  }
};

enum class Habit { replays_first_answer, reads_its_output, tires };

struct CopyUnlessThere {
  int* out;
  const int* x;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { out[i] = out[i] == x[i] ? ~x[i] : x[i]; }
};

/// Copies that are right in a first call.
struct CopyWithHabit {
  Habit habit;

  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const Index n = bench.size();
    require_elements(n, 64);
    const int* x = bench.in().data();
    int* out = bench.out().data();
    bench.expect(reference::exactly<int, 1>([](auto value) { return value; }));
    const typename Bench<Exec, int>::template View<int*, void> kept("kept", n);
    bench.plain([&label = bench.label(), habit = habit, out, x, n, kept, calls = 0]() mutable {
      const Range<Exec> all(0, n);
      ++calls;
      switch (habit) {
        case Habit::replays_first_answer:
          if (calls == 1) Kokkos::parallel_for(label, all, CopyAllBut{kept.data(), x, -1});
          return Kokkos::parallel_for(label, all, CopyAllBut{out, kept.data(), -1});
        case Habit::reads_its_output:
          return Kokkos::parallel_for(label, all, CopyUnlessThere{out, x});
        case Habit::tires:
          return Kokkos::parallel_for(label, all, CopyAllBut{out, x, calls > 20 ? n / 2 : -1});
      }
    });
  }
};

/// A thread that waits between its read and its write loses the race even on one core. Device code
/// cannot sleep, so it counts for about as long.
struct Nap {
  Index microseconds;
  KOKKOS_INLINE_FUNCTION void operator()() const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
    volatile Index counted = 0;
    while (counted / 1000 < microseconds) counted = counted + 1;
#else
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
#endif
  }
};

struct ForgetfulCount {
  int* count;
  const int* key;
  Nap nap;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (i % 64 != 63) return Kokkos::atomic_add(count + key[i], 1);
    volatile int& bin = count[key[i]];
    const int before = bin;
    nap();
    bin = before + 1;
  }
};

struct ForgottenAtomic {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    constexpr int bins = 16;
    const Index n = bench.size();
    require_elements(n, 4096);
    if (bench.declaration().backend().concurrency < 2) throw Unsupported("a race needs 2 threads");
    int* key = bench.input("key", view_of<int*>(n), uniform(0, bins)).data();
    int* count = bench.output("count", view_of<int*>(bins), uniform(0, 1)).data();
    bench.reference([=](const HostViews& host) {
      const int* keys = &host(key);
      int* counts = &host(count);
      for (Index i = 0; i < n; ++i) ++counts[keys[i]];
    });
    plain::launch(bench, Range<Exec>(0, n), ForgetfulCount{count, key, {bench.integer("nap")}},
                  "range");
  }
};

WorkloadInfo rare_fault(const char* name, const char* description,
                        std::vector<ParamInfo> params = {}) {
  WorkloadInfo info = fault(name, description);
  info.default_shape = {4096};
  info.max_rank = 1;
  info.params = std::move(params);
  info.least_checks = 200;
  return info;
}

const Register<Every50thCall, int> every_50th_call(rare_fault("every_50th_call",
                                                              "Is wrong in every 50th call"));
const Register<CopyWithHabit, int> habits[] = {
    {rare_fault("replayed_answer", "Keeps its first answer, and never reads its input again"),
     {Habit::replays_first_answer}},
    {rare_fault("read_output", "Is wrong where its output holds the answer already"),
     {Habit::reads_its_output}},
    {rare_fault("after_20_calls", "Is wrong from its 21st call on"), {Habit::tires}},
};
const Register<ForgottenAtomic, int> forgotten_atomic(
    rare_fault("forgotten_atomic", "A histogram that forgets its atomic for 1 element in 64",
               {integer_param("nap", 20, "Microseconds between that read and its write", 0)}));

}  // namespace
}  // namespace gpukit::workloads
