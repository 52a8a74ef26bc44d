// Copies operands without their types: within a backend's reach, and to or from the host.
#pragma once

#include <forward_list>

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/detail/storage.hpp"
#include "gpukit/array/host/copy.hpp"
#include "gpukit/array/host/kokkos_pool.hpp"
#include "gpukit/array/portable/copy.hpp"

namespace gpukit::detail {

inline constexpr const char* copy_label = "gpukit::copy";

/// Dense arrays that live as long as one operation.
template <class Exec>
class Temporaries {
 public:
  explicit Temporaries(const Exec& exec) : exec_(exec) {}

  /// Uninitialised, with the shape and element size of another operand.
  Operand like(const Operand& model, MemoryKind kind) const {
    const Mapping mapping = dense_mapping(shape_of(*model.mapping));
    held_.push_front(
        {mapping, allocate_bytes(exec_, byte_size(mapping, model.element_bytes), kind)});
    return {static_cast<char*>(held_.front().storage.get()), &held_.front().mapping,
            model.element_bytes, memory_on<Exec>(kind)};
  }

  /// Replaces an input with a copy, as `Operation::snapshot` asks.
  void operator()(Operand& in) const;

 private:
  struct Held {
    Mapping mapping;
    Storage storage;
  };

  const Exec& exec_;
  mutable std::forward_list<Held> held_;
};

/// Between operands that the backend's kernels can reach.
template <class Exec>
[[gnu::noinline]] void copy_within(const Exec& exec, const Operand& out, const Operand& in,
                                   const char* label = copy_label) {
  Operand operands[] = {out, in};
  const Temporaries<Exec> snapshots(exec);
  const ElementPlan plan = plan_elements({label, operands, !is_host_backend<Exec>, snapshots}, {});
  last_path = KernelPath::none;
  if (plan.empty || plan.in_place) return;
  if (shortcuts_allowed()) {
    if constexpr (is_host_backend<Exec>) {
      return host::copy(host::KokkosPool<Exec>(exec), plan);
    } else if (plan.flat) {
      using Space = typename Exec::memory_space;
      last_path = KernelPath::transfer;
      return portable::copy_bytes<Space, Space>(exec, plan.origin[0], plan.origin[1],
                                                plan.walk.size * out.element_bytes);
    }
  }
  if constexpr (portable::serves<Exec>) portable::copy(exec, plan);
}

template <class Exec>
void Temporaries<Exec>::operator()(Operand& in) const {
  const Operand copy = like(in, MemoryKind::device);
  copy_within(exec_, copy, in);
  in = copy;
}

/// Between a GPU's memory and ordinary host memory. Only adjacent bytes can cross, so each side
/// packs or unpacks its own strides. It waits, since the host may then read or free its side.
template <class Exec>
void copy_across(const Exec& exec, const Operand& out, const Operand& in) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  require_same_shape(copy_label, *out.mapping, *in.mapping);
  last_path = KernelPath::none;
  if (out.mapping->size == 0) return;

  const Host host_exec;
  const Temporaries<Exec> on_gpu(exec);
  const Temporaries<Host> on_host(host_exec);
  const auto packed = [&](const Operand& side) {
    if (side.mapping->dense) return side;
    return side.memory.of_gpu ? on_gpu.like(side, MemoryKind::device)
                              : on_host.like(side, MemoryKind::device);
  };
  const auto copy_on_one_side = [&](const Operand& to, const Operand& from) {
    if (to.data == from.data) return;
    to.memory.of_gpu ? copy_within(exec, to, from) : copy_within(host_exec, to, from);
  };

  const Operand from = packed(in);
  const Operand to = packed(out);
  const Index bytes = out.mapping->size * out.element_bytes;
  copy_on_one_side(from, in);
  using Space = typename Exec::memory_space;
  if (out.memory.of_gpu) {  // NOLINT(bugprone-branch-clone): the spaces differ on a GPU
    portable::copy_bytes<Space, Kokkos::HostSpace>(exec, to.data, from.data, bytes);
  } else {
    portable::copy_bytes<Kokkos::HostSpace, Space>(exec, to.data, from.data, bytes);
  }
  exec.fence();
  copy_on_one_side(out, to);
  last_path = KernelPath::transfer;
}

template <class Exec>
void copy_anywhere(const Exec& exec, const Operand& out, const Operand& in) {
  if constexpr (!is_host_backend<Exec>) {
    if (out.memory.of_gpu != in.memory.of_gpu) return copy_across(exec, out, in);
    if (!out.memory.of_gpu) return copy_within(Kokkos::DefaultHostExecutionSpace(), out, in);
  }
  copy_within(exec, out, in);
}

}  // namespace gpukit::detail
