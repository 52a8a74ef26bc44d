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

template <int Width>
struct alignas(Width * sizeof(double)) Pack {
  double values[Width];
};

/// A rival's operands. They start on a cache line, and a work item takes `Width` elements of each.
struct RivalOperands {
  double* out;
  const double* x;
  const double* y;
  Index size;

  /// What lies past the end reads as 0.
  template <int Width>
  KOKKOS_INLINE_FUNCTION Pack<Width> load(const double* from, Index item) const {
    if ((item + 1) * Width <= size) return reinterpret_cast<const Pack<Width>*>(from)[item];
    Pack<Width> rest{};
    for (int k = 0; k < Width - 1; ++k) {
      if (item * Width + k < size) rest.values[k] = from[item * Width + k];
    }
    return rest;
  }

  template <int Width>
  KOKKOS_INLINE_FUNCTION void store(Index item, const Pack<Width>& reals) const {
    if ((item + 1) * Width <= size) {
      reinterpret_cast<Pack<Width>*>(out)[item] = reals;
      return;
    }
    for (int k = 0; k < Width - 1; ++k) {
      if (item * Width + k < size) out[item * Width + k] = reals.values[k];
    }
  }
};

template <Operation Kind, int Width>
struct WriteReals {
  RivalOperands on;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    Pack<Width> x{};
    Pack<Width> y{};
    if constexpr (Kind != Operation::fill) x = on.load<Width>(on.x, item);
    if constexpr (Kind == Operation::add) y = on.load<Width>(on.y, item);
    for (int k = 0; k < Width; ++k) {
      if constexpr (Kind == Operation::fill) x.values[k] = ceilings::fill_value;
      if constexpr (Kind == Operation::add) x.values[k] += y.values[k];
      if constexpr (Kind == Operation::increment) x.values[k] += 1;
    }
    on.store(item, x);
  }
};

/// Kokkos runs a reduction on few threads, so each reads from several parts of the array at once.
template <Operation Kind, int Width>
struct FoldReals {
  static constexpr int parts = 4;
  RivalOperands on;
  Index items = (on.size + Width * parts - 1) / (Width * parts);

  KOKKOS_INLINE_FUNCTION void operator()(Index item, double& total) const {
    Pack<Width> x[parts];
    [[maybe_unused]] Pack<Width> y[parts];
    for (int part = 0; part < parts; ++part) {
      x[part] = on.load<Width>(on.x, item + part * items);
      if constexpr (Kind == Operation::dot) y[part] = on.load<Width>(on.y, item + part * items);
    }
    double sum = 0;
    for (int part = 0; part < parts; ++part) {
      for (int k = 0; k < Width; ++k) {
        sum += Kind == Operation::dot ? x[part].values[k] * y[part].values[k] : x[part].values[k];
      }
    }
    total += sum;
  }
};

template <class Exec, class Data>
using DeviceMemory = Kokkos::View<Data, typename Exec::memory_space, Kokkos::MemoryUnmanaged>;

template <class Exec, Operation Kind, int Width>
SharedKernel device_kernel(const RivalOperands& on) {
  if constexpr (Kind == Operation::sum || Kind == Operation::dot) {
    // The result stays on the device, so that no call waits for the one before.
    return [fold = FoldReals<Kind, Width>{on}, total = DeviceMemory<Exec, double>(on.out)] {
      Kokkos::parallel_reduce("gpukit::ceiling", Range<Exec>(0, fold.items), fold, total);
    };
  } else {
    return [on, items = (on.size + Width - 1) / Width] {
      Kokkos::parallel_for("gpukit::ceiling", Range<Exec>(0, items), WriteReals<Kind, Width>{on});
    };
  }
}

template <class Exec, int Width>
SharedKernel device_kernel(Operation operation, const RivalOperands& on) {
  if (operation == Operation::sum) return device_kernel<Exec, Operation::sum, Width>(on);
  if (operation == Operation::dot) return device_kernel<Exec, Operation::dot, Width>(on);
  if (operation == Operation::fill) return device_kernel<Exec, Operation::fill, Width>(on);
  if (operation == Operation::add) return device_kernel<Exec, Operation::add, Width>(on);
  if (operation == Operation::copy) return device_kernel<Exec, Operation::copy, Width>(on);
  return device_kernel<Exec, Operation::increment, Width>(on);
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
  const RivalOperands on{data(rival.out), data(rival.x), data(rival.y),
                         reference::element_count(declaration.spec().shape)};
  if (rival.operation != Operation::copy || rival.name == "vector_copy") {
    // A GPU needs 16 bytes from each thread. A CPU's runtime makes vectors of single elements.
    const SharedKernel kernel = declaration.backend().is_gpu
                                    ? device_kernel<Exec, 2>(rival.operation, on)
                                    : device_kernel<Exec, 1>(rival.operation, on);
    return set_tuned_kernel(declaration, kernel, "range");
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
