// copy.*: moving an array to the device, from it, and within it.
#include "gpukit/array/copy.hpp"

#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {
namespace {

enum class Direction { to_device, to_host, within_device };

template <class T>
struct CopyElement {
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, const T& x) const { out = x; }
};

template <class ToSpace, class FromSpace, class Exec, class T>
void deep_copy_between(Bench<Exec, T>& bench, const Buffer<Exec, T>& to,
                       const Buffer<Exec, T>& from) {
  const Kokkos::View<T*, ToSpace, Kokkos::MemoryUnmanaged> out(to.data(), to.size());
  const Kokkos::View<T*, FromSpace, Kokkos::MemoryUnmanaged> in(from.data(), from.size());
  bench.plain([exec = Exec(), out, in] { Kokkos::deep_copy(exec, out, in); }, "deep_copy");
}

struct Copy {
  Direction direction;

  /// `pinned` describes the host's side of a transfer, and the other kinds the device's.
  static Residence residence(MemoryKind memory, bool is_host_side, bool is_transfer) {
    if (!is_transfer) return memory;
    if (memory == MemoryKind::pinned) return is_host_side ? memory : MemoryKind::device;
    return is_host_side ? on_host : memory;
  }

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const MemoryKind memory = bench.spec().memory;
    const bool is_transfer = direction != Direction::within_device;
    const auto from =
        bench.operand(Access::in, bench.shape(),
                      residence(memory, direction == Direction::to_device, is_transfer));
    const auto to = bench.operand(Access::out, bench.shape(),
                                  residence(memory, direction == Direction::to_host, is_transfer));
    expect_formula(bench.declaration(), 0, reference::exactly<T, 1>([](auto x) { return x; }));
    bench.tuned(
        [exec = Exec(), to = to.span(), from = from.span()] { gpukit::copy(exec, to, from); });
    if (bench.spec().variant == Variant::plain) declare_plain(bench, to, from);
  }

  template <class Exec, class T>
  void declare_plain(Bench<Exec, T>& bench, const Buffer<Exec, T>& to,
                     const Buffer<Exec, T>& from) const {
    using Space = typename Exec::memory_space;
    if (copies_on_default_host<Exec> ||
        !plain::merged_grid({&to.placement(), &from.placement()}).is_flat) {
      if (!is_host_backend<Exec> && direction != Direction::within_device) {
        throw Unsupported("Kokkos copies only contiguous views between a GPU and the host");
      }
      plain::for_each(bench, CopyElement<T>{}, to, from);
    } else if (direction == Direction::to_device) {
      deep_copy_between<Space, Kokkos::HostSpace>(bench, to, from);
    } else if (direction == Direction::to_host) {
      deep_copy_between<Kokkos::HostSpace, Space>(bench, to, from);
    } else {
      deep_copy_between<Space, Space>(bench, to, from);
    }
  }
};

WorkloadInfo copying(const char* name, const char* description) {
  return built_in(name, description, {values_param({Values::special})});
}

const Register<Copy, AllTypes> copy_h2d(copying("copy.h2d", "Copy from the host to the device"),
                                        {Direction::to_device});
const Register<Copy, AllTypes> copy_d2h(copying("copy.d2h", "Copy from the device to the host"),
                                        {Direction::to_host});
const Register<Copy, AllTypes> copy_d2d(copying("copy.d2d", "Copy within the device"),
                                        {Direction::within_device});

}  // namespace
}  // namespace gpukit::workloads
