// ceiling.*: the least work that moves memory in each pattern, and the most arithmetic, as measures
// of the hardware's limits.
//
// No one kernel is fastest at every cache level, so each workload offers rivals and the driver
// takes the best. On a CPU they are bare vector kernels, one call to a thread.
#include <bit>
#include <cstring>
#include <numeric>

#include "gpukit/array/copy.hpp"
#include "gpukit/array/fill.hpp"
#include "gpukit/array/host/kokkos_pool.hpp"
#include "gpukit/array/reduce.hpp"
#include "gpukit/array/transform.hpp"
#include "gpukit/backend/workload.hpp"
#include "gpukit/simd/peak.hpp"
#include "gpukit/simd/simd.hpp"

namespace gpukit::workloads {
namespace {

template <class Exec>
using CeilingBench = Bench<Exec, double>;

template <class Exec>
const std::string& rival_of(const CeilingBench<Exec>& bench) {
  return bench.declaration().choice("kernel");
}

simd::Store store_of(const std::string& rival) {
  return rival.starts_with("streaming") ? simd::Store::streaming : simd::Store::cached;
}

[[noreturn, maybe_unused]] void refuse_on_gpu() {
  throw Unsupported("this kernel differs from its rivals only on a CPU");
}

/// Shares the elements among as many threads as the array library would wake.
template <class Exec>
class Chunks {
 public:
  Chunks(const CeilingBench<Exec>& bench, int streams)
      : size_(bench.size()), count_(Pool(exec_).chunks_for(size_ * streams * sizeof(double))) {}

  int count() const { return count_; }

  /// Calls `body(chunk, first, n)`.
  template <class Body>
  void run(const Body& body) const {
    Pool(exec_).run("gpukit::ceiling", count_, [&](int chunk) {
      const host::Range range = host::chunk_range(size_, count_, chunk);
      body(chunk, range.begin, range.size());
    });
  }

 private:
  using Pool = host::KokkosPool<Exec>;
  Exec exec_;
  Index size_;
  int count_;
};

/// Makes `body(first, n, store)` the kernel of a CPU.
template <class Exec, class Body>
void write_chunks(CeilingBench<Exec>& bench, int streams, const Body& body) {
  const auto kernel = [body, chunks = Chunks(bench, streams), store = store_of(rival_of(bench))] {
    chunks.run([&](int /*chunk*/, Index first, Index n) {
      body(first, n, store);
      if (store == simd::Store::streaming) simd::finish_streaming();
    });
  };
  bench.tuned(kernel, "simd-chunks");
}

struct ReadCeiling {
  template <class Exec>
  void declare(CeilingBench<Exec>& bench) const {
    const bool is_dot = rival_of(bench) == "dot";
    const auto x = bench.in();
    const auto y = is_dot ? bench.in() : x;
    const auto out = bench.out({1});
    const reference::Fold fold{bench.dtype, bench.shape()};
    bench.expect(is_dot ? reference::dot(fold) : reference::sum(fold));
    if constexpr (is_host_backend<Exec>) {
      const Chunks chunks(bench, is_dot ? 2 : 1);
      auto kernel = [=, totals = std::vector<double>(chunks.count()), x = x.data(), y = y.data(),
                     out = out.data()]() mutable {
        chunks.run([&](int chunk, Index first, Index n) {
          totals[chunk] = is_dot ? simd::dot(x + first, y + first, n) : simd::sum(x + first, n);
        });
        *out = std::accumulate(totals.begin(), totals.end(), 0.0);
      };
      bench.tuned(std::move(kernel), "simd-chunks");
    } else {
      // The result stays on the device, so that no call waits for the one before.
      bench.tuned([is_dot, exec = Exec(), out = out.span(), x = x.span(), y = y.span()] {
        is_dot ? gpukit::dot(exec, out, x, y, all_dims) : gpukit::sum(exec, out, x, all_dims);
      });
    }
  }
};

struct WriteCeiling {
  template <class Exec>
  void declare(CeilingBench<Exec>& bench) const {
    // Not zero, since some processors skip stores of zero over zero.
    constexpr std::uint8_t byte = 0x3c;
    const auto value = std::bit_cast<double>(byte * std::uint64_t{0x0101010101010101});
    const auto out = bench.out();
    bench.expect(reference::exactly<double, 0>([value] { return value; }));
    if constexpr (is_host_backend<Exec>) {
      const bool is_memset = rival_of(bench) == "memset";
      write_chunks(bench, 1, [=, out = out.data()](Index first, Index n, simd::Store store) {
        if (is_memset) return void(std::memset(out + first, byte, n * sizeof(double)));
        simd::fill(out + first, n, value, store);
      });
    } else {
      if (rival_of(bench) != "fill") refuse_on_gpu();
      bench.tuned([value, exec = Exec(), out = out.span()] { gpukit::fill(exec, out, value); });
    }
  }
};

template <class Exec>
void copy_with_library(CeilingBench<Exec>& bench, const Buffer<Exec, double>& to,
                       const Buffer<Exec, double>& from) {
  bench.tuned([exec = Exec(), to = to.span(), x = from.span()] { gpukit::copy(exec, to, x); });
}

reference::Formula unchanged() {
  return reference::exactly<double, 1>([](double x) { return x; });
}

struct MixedCeiling {
  template <class Exec>
  void declare(CeilingBench<Exec>& bench) const {
    if (rival_of(bench) == "update") return update(bench);
    if (rival_of(bench).ends_with("add")) return add(bench);
    copy(bench);
  }

  template <class Exec>
  static void update(CeilingBench<Exec>& bench) {
    const auto x = bench.in_out();
    bench.expect(reference::exactly<double, 1>([](double before) { return before + 1; }));
    if constexpr (is_host_backend<Exec>) {
      write_chunks(bench, 2, [x = x.data()](Index first, Index n, simd::Store store) {
        simd::offset(x + first, x + first, n, 1.0, store);
      });
    } else {
      bench.tuned(
          [exec = Exec(), x = x.span()] { gpukit::transform(exec, x, op::Offset<double>{1}, x); });
    }
  }

  template <class Exec>
  static void copy(CeilingBench<Exec>& bench) {
    const auto x = bench.in();
    const auto out = bench.out();
    bench.expect(unchanged());
    if constexpr (is_host_backend<Exec>) {
      // In the caches `simd::copy` is the C library's, which is not ahead at every size.
      const auto body = [is_loop = rival_of(bench) == "vector_copy", x = x.data(),
                         out = out.data()](Index i, Index n, simd::Store store) {
        is_loop ? simd::scale(out + i, x + i, n, 1.0, store) : simd::copy(out + i, x + i, n, store);
      };
      write_chunks(bench, 2, body);
    } else {
      if (rival_of(bench) != "streaming_copy") refuse_on_gpu();
      copy_with_library(bench, out, x);
    }
  }

  template <class Exec>
  static void add(CeilingBench<Exec>& bench) {
    const auto x = bench.in();
    const bool is_in_place = rival_of(bench) == "update_add";
    const auto y = is_in_place ? bench.in_out() : bench.in();
    const auto out = is_in_place ? y : bench.out();
    bench.expect(reference::exactly<double, 2>([](double a, double b) { return a + b; }));
    if constexpr (is_host_backend<Exec>) {
      const auto body = [x = x.data(), y = y.data(), out = out.data()](Index i, Index n,
                                                                       simd::Store store) {
        simd::add(out + i, x + i, y + i, n, store);
      };
      write_chunks(bench, 3, body);
    } else {
      if (rival_of(bench) == "streaming_add") refuse_on_gpu();
      bench.tuned([exec = Exec(), out = out.span(), x = x.span(), y = y.span()] {
        gpukit::transform(exec, out, op::Add{}, x, y);
      });
    }
  }
};

/// Always from or to pinned memory, which the copy engines reach without a stop on the way.
struct TransferCeiling {
  template <class Exec>
  void declare(CeilingBench<Exec>& bench) const {
    if (is_host_backend<Exec>) throw Unsupported("a CPU backend has no bus to cross");
    MemoryKind from = MemoryKind::pinned;
    MemoryKind to = MemoryKind::device;
    if (rival_of(bench) == "d2h") std::swap(from, to);
    const auto x = bench.operand(Access::in, bench.shape(), from);
    bench.expect(unchanged());
    copy_with_library(bench, bench.operand(Access::out, bench.shape(), to), x);
  }
};

/// A GPU hides the wait for each step behind its other threads.
template <class T>
struct MultiplyAddChain {
  T* out;
  const T* x;
  T factor;
  T term;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    T value = x[i];
    for (int step = 0; step < simd::chain_steps; ++step) value = value * factor + term;
    out[i] = value;
  }
};

struct ArithmeticCeiling {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const T* x = bench.in().data();
    T* out = bench.out().data();
    // With whole numbers every step is exact, fused or not, and a missing one shows.
    bench.expect(reference::elementwise(
        reference::exactly<T, 1>([](double start) { return start + simd::chain_steps; }),
        {reference::Pattern::Spread::whole, 0, 16}));
    bench.flops(2 * simd::chain_steps * bench.size());
    const Index size = bench.size();
    if constexpr (is_host_backend<Exec>) {
      const auto kernel = [=, exec = Exec()] {
        const int chunks = exec.concurrency();
        host::KokkosPool(exec).run("gpukit::ceiling", chunks, [&](int chunk) {
          const host::Range range = host::chunk_range(size, chunks, chunk);
          simd::multiply_add_chains<T>(out + range.begin, x + range.begin, range.size(), 1, 1);
        });
      };
      bench.tuned(kernel, "simd-chunks");
    } else {
      const MultiplyAddChain<T> chain{out, x, 1, 1};
      bench.tuned([=] { Kokkos::parallel_for("gpukit::ceiling", Range<Exec>(0, size), chain); },
                  "range");
    }
  }
};

WorkloadInfo ceiling(const char* name, const char* description, std::vector<std::string> rivals) {
  WorkloadInfo info =
      describe(name, description, {choice_param("kernel", std::move(rivals), "Which rival runs")});
  info.role = Role::ceiling;
  info.variants = {Variant::tuned};
  return info;
}

const Register<ReadCeiling, double> ceiling_read(ceiling("ceiling.read", "The limit for reading",
                                                         {"sum", "dot"}));
const Register<WriteCeiling, double> ceiling_write(ceiling("ceiling.write", "The limit for writing",
                                                           {"fill", "streaming_fill", "memset"}));
const Register<MixedCeiling, double> ceiling_mixed(ceiling(
    "ceiling.mixed", "The limit for reading and writing together",
    {"add", "update", "streaming_add", "streaming_copy", "copy", "vector_copy", "update_add"}));
const Register<TransferCeiling, double> ceiling_transfer(
    ceiling("ceiling.transfer", "The limit for copies between host and GPU", {"h2d", "d2h"}));
const Register<ArithmeticCeiling, float, double> ceiling_compute(ceiling("ceiling.compute",
                                                                         "The limit for arithmetic",
                                                                         {"multiply_add"}));

}  // namespace
}  // namespace gpukit::workloads
