// ceiling.*: each execution space's kernels for the rivals of lib/workloads/ceilings. Those for a
// GPU share no code with the array library, whose slowdown would otherwise lower its own ceiling.
#include "gpukit/array/host/kokkos_pool.hpp"
#include "gpukit/backend/workload.hpp"
#include "gpukit/simd/peak.hpp"
#include "workloads/ceilings/ceilings.hpp"

namespace gpukit::workloads {
namespace {

using ceilings::Operation;
using ceilings::Rival;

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

template <class Exec, class T>
void declare_chains(Declaration& declaration, const Rival& rival) {
  const Buffer<Exec, T> x(declaration, rival.x);
  const MultiplyAddChain<T> chain{Buffer<Exec, T>(declaration, rival.out).data(), x.data(), 1, 1};
  const Range<Exec> range(0, x.size());
  set_tuned_kernel(
      declaration, [=] { Kokkos::parallel_for("gpukit::ceiling", range, chain); }, "range");
}

/// A GPU reaches its bandwidth only if each thread moves this much at once.
struct alignas(16) TwoReals {
  double first;
  double second;
};

/// A rival's operands. They start on a cache line, and are taken two elements at a time.
struct PairedOperands {
  double* out;
  const double* x;
  const double* y;
  Index size;

  KOKKOS_INLINE_FUNCTION Index pairs() const { return (size + 1) / 2; }

  /// What lies past the end reads as 0.
  KOKKOS_INLINE_FUNCTION TwoReals load(const double* from, Index pair) const {
    if (2 * pair + 1 < size) return reinterpret_cast<const TwoReals*>(from)[pair];
    return {2 * pair < size ? from[2 * pair] : 0, 0};
  }

  KOKKOS_INLINE_FUNCTION void store(Index pair, TwoReals value) const {
    if (2 * pair + 1 < size) {
      reinterpret_cast<TwoReals*>(out)[pair] = value;
    } else {
      out[2 * pair] = value.first;
    }
  }
};

template <Operation Kind>
struct WritePairs {
  PairedOperands on;

  KOKKOS_INLINE_FUNCTION void operator()(Index pair) const {
    TwoReals value{ceilings::fill_value, ceilings::fill_value};
    if constexpr (Kind != Operation::fill) value = on.load(on.x, pair);
    if constexpr (Kind == Operation::add || Kind == Operation::increment) {
      const TwoReals term = Kind == Operation::add ? on.load(on.y, pair) : TwoReals{1, 1};
      value = {value.first + term.first, value.second + term.second};
    }
    on.store(pair, value);
  }
};

/// Kokkos runs a reduction on few threads, so each reads from several parts of the array at once.
template <Operation Kind>
struct FoldPairs {
  static constexpr int parts = 4;
  PairedOperands on;
  Index pairs_in_a_part = (on.pairs() + parts - 1) / parts;

  KOKKOS_INLINE_FUNCTION void operator()(Index pair, double& total) const {
    TwoReals x[parts];
    TwoReals y[parts];
    for (int part = 0; part < parts; ++part) {
      const Index at = pair + part * pairs_in_a_part;
      x[part] = on.load(on.x, at);
      y[part] = Kind == Operation::dot ? on.load(on.y, at) : TwoReals{1, 1};
    }
    double sum = 0;
    for (int part = 0; part < parts; ++part) {
      sum += x[part].first * y[part].first + x[part].second * y[part].second;
    }
    total += sum;
  }
};

template <class Exec, class Data>
using DeviceMemory = Kokkos::View<Data, typename Exec::memory_space, Kokkos::MemoryUnmanaged>;

template <class Exec, Operation Kind>
SharedKernel device_kernel(const PairedOperands& on) {
  if constexpr (Kind == Operation::sum || Kind == Operation::dot) {
    // The result stays on the device, so that no call waits for the one before.
    return [fold = FoldPairs<Kind>{on}, total = DeviceMemory<Exec, double>(on.out)] {
      Kokkos::parallel_reduce("gpukit::ceiling", Range<Exec>(0, fold.pairs_in_a_part), fold, total);
    };
  } else {
    return [on] {
      Kokkos::parallel_for("gpukit::ceiling", Range<Exec>(0, on.pairs()), WritePairs<Kind>{on});
    };
  }
}

template <class Exec>
SharedKernel device_kernel(Operation operation, const PairedOperands& on) {
  if (operation == Operation::sum) return device_kernel<Exec, Operation::sum>(on);
  if (operation == Operation::dot) return device_kernel<Exec, Operation::dot>(on);
  if (operation == Operation::fill) return device_kernel<Exec, Operation::fill>(on);
  if (operation == Operation::add) return device_kernel<Exec, Operation::add>(on);
  if (operation == Operation::increment) return device_kernel<Exec, Operation::increment>(on);
  return device_kernel<Exec, Operation::copy>(on);
}

template <class Exec>
void declare_device_kernel(Declaration& declaration, const Rival& rival) {
  if (rival.name.starts_with("streaming") || rival.name == "memset") {
    throw Unsupported("this kernel differs from its rivals only on a CPU");
  }
  if (rival.operation == Operation::multiply_add) {
    return declaration.spec().dtype == DType::f32
               ? declare_chains<Exec, float>(declaration, rival)
               : declare_chains<Exec, double>(declaration, rival);
  }
  const auto data = [&](std::size_t operand) {
    return Buffer<Exec, double>(declaration, operand).data();
  };
  const PairedOperands on{data(rival.out), data(rival.x), data(rival.y),
                          reference::element_count(declaration.spec().shape)};
  if (rival.operation != Operation::copy || rival.name == "vector_copy") {
    return set_tuned_kernel(declaration, device_kernel<Exec>(rival.operation, on), "range");
  }
  // The runtime's own copy, which tells the kinds of memory apart by their addresses.
  const DeviceMemory<Exec, double*> to(on.out, on.size);
  const DeviceMemory<Exec, const double*> from(on.x, on.size);
  set_tuned_kernel(
      declaration, [=, exec = Exec()] { Kokkos::deep_copy(exec, to, from); }, "deep_copy");
}

struct CeilingKernel {
  Declaration& declaration;
  const Rival& rival;

  template <class Exec>
  void operator()(std::type_identity<Exec>) const {
    if (declaration.spec().backend != backend_name<Exec>()) return;
    if constexpr (is_host_backend<Exec>) {
      struct Threads {
        Exec exec;
        host::KokkosPool<Exec> pool{exec};
      };
      const auto threads = std::make_shared<Threads>();
      declare_host_kernel(declaration, rival, {threads, &threads->pool});
    } else {
      declare_device_kernel<Exec>(declaration, rival);
    }
  }
};

[[maybe_unused]] const bool has_ceilings = [] {
  ceilings::register_all([](Declaration& declaration, const Rival& rival) {
    for_each_space(CeilingKernel{declaration, rival});
  });
  return true;
}();

}  // namespace
}  // namespace gpukit::workloads
