// ceiling.*: each execution space's kernels for the rivals of lib/ceilings.
#include "gpukit/array/copy.hpp"
#include "gpukit/array/fill.hpp"
#include "gpukit/array/host/kokkos_pool.hpp"
#include "gpukit/array/reduce.hpp"
#include "gpukit/array/transform.hpp"
#include "gpukit/backend/workload.hpp"
#include "gpukit/ceilings/ceilings.hpp"
#include "gpukit/simd/peak.hpp"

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

template <class Exec>
void declare_device_kernel(Declaration& declaration, const Rival& rival) {
  for (const char* name : {"streaming_fill", "memset", "streaming_add", "copy", "vector_copy",
                           "streaming_vector_copy"}) {
    if (rival.name == name) throw Unsupported("this kernel differs from its rivals only on a CPU");
  }
  if (rival.operation == Operation::multiply_add) {
    return declaration.spec().dtype == DType::f32
               ? declare_chains<Exec, float>(declaration, rival)
               : declare_chains<Exec, double>(declaration, rival);
  }
  const auto span = [&](std::size_t operand) {
    return Buffer<Exec, double>(declaration, operand).span();
  };
  // A fold's result stays on the device, so that no call waits for the one before.
  const auto kernel = [operation = rival.operation, exec = Exec(), x = span(rival.x),
                       y = span(rival.y), out = span(rival.out)] {
    if (operation == Operation::sum) gpukit::sum(exec, out, x, all_dims);
    if (operation == Operation::dot) gpukit::dot(exec, out, x, y, all_dims);
    if (operation == Operation::fill) gpukit::fill(exec, out, double{ceilings::fill_value});
    if (operation == Operation::copy) gpukit::copy(exec, out, x);
    if (operation == Operation::add) gpukit::transform(exec, out, op::Add{}, x, y);
    if (operation == Operation::increment) gpukit::transform(exec, out, op::Offset<double>{1}, x);
  };
  set_tuned_kernel(declaration, kernel, "");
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
