// Plans each kind of operation, and hands it to the host, native or portable kernels.
#pragma once

#include "gpukit/array/detail/move_bytes.hpp"
#include "gpukit/array/detail/native.hpp"
#include "gpukit/array/host/at_once.hpp"
#include "gpukit/array/host/find.hpp"
#include "gpukit/array/host/reduce.hpp"
#include "gpukit/array/host/scan.hpp"
#include "gpukit/array/host/transform.hpp"
#include "gpukit/array/portable/find.hpp"
#include "gpukit/array/portable/reduce.hpp"
#include "gpukit/array/portable/scan.hpp"
#include "gpukit/array/portable/transform.hpp"

#ifdef GPUKIT_CUDA_KERNELS
#include "gpukit/array/cuda/native.hpp"
#endif

namespace gpukit::detail {

/// Whether the plan leaves nothing to do.
inline bool skips(const Plan& plan) {
  if (plan.empty) last_path = KernelPath::none;
  return plan.empty;
}

inline bool noted_native(bool ran) {
  if (ran) last_path = KernelPath::native;
  return ran;
}

template <class Exec, class Kernel, class Out, class... In>
void run_transform(const Exec& exec, const char* label, std::span<Operand> operands,
                   ElementRules rules, const Kernel& kernel, Slots<Out, In...> slots) {
  if constexpr (is_host_backend<Exec>) {
    if (host::transform_at_once(operands.data(), kernel, slots)) return;
  }
  const Temporaries<Exec> snapshots(exec);
  const ElementPlan plan =
      plan_elements({label, operands, !is_host_backend<Exec>, snapshots}, rules);
  if (skips(plan)) return;
  if (shortcuts_allowed()) {
    if constexpr (is_host_backend<Exec>) {
      return host::transform(host::KokkosPool<Exec>(exec), plan, kernel, slots);
    } else if (plan.flat) {
      const auto p = Pointers<1 + sizeof...(In)>::from(plan.origin);
      if (noted_native(NativeKernels<Exec>::transform(exec, label, plan.walk.size, kernel,
                                                      Out::in(p), In::in(p)...))) {
        return;
      }
    }
  }
  portable::transform(exec, plan, kernel, slots);
}

template <class Exec, class Fold, class Out, class... In>
void run_reduction(const Exec& exec, const char* label, std::span<Operand> operands, int dim,
                   bool needs_elements, const Fold& fold, Slots<Out, In...> slots) {
  if constexpr (is_host_backend<Exec>) {
    if (host::reduce_at_once(operands.data(), dim, fold, slots)) return;
  }
  const Temporaries<Exec> snapshots(exec);
  const LinePlan plan =
      plan_reduction({label, operands, !is_host_backend<Exec>, snapshots}, dim, needs_elements);
  if (skips(plan)) return;
  if (shortcuts_allowed()) {
    if constexpr (is_host_backend<Exec>) {
      return host::reduce(host::KokkosPool<Exec>(exec), plan, fold, slots);
    } else if (plan.flat && plan.line.size > 0) {
      const auto p = Pointers<1 + sizeof...(In)>::from(plan.origin);
      if (noted_native(NativeKernels<Exec>::reduce(exec, label, plan.line.size, fold, Out::in(p),
                                                   In::in(p)...))) {
        return;
      }
    }
  }
  portable::reduce(exec, plan, fold, slots);
}

template <class Exec, class Fold, class Out, class In>
void run_scan(const Exec& exec, const char* label, std::span<Operand> operands, int dim,
              bool exclusive, const Fold& fold, Slots<Out, In> slots) {
  if constexpr (is_host_backend<Exec>) {
    if (host::scan_at_once(operands.data(), dim, fold, exclusive, slots)) return;
  }
  const Temporaries<Exec> snapshots(exec);
  const LinePlan plan = plan_scan({label, operands, !is_host_backend<Exec>, snapshots}, dim);
  if (skips(plan)) return;
  if (shortcuts_allowed()) {
    if constexpr (is_host_backend<Exec>) {
      return host::scan(host::KokkosPool<Exec>(exec), plan, fold, exclusive, slots);
    } else if (plan.flat) {
      const auto p = Pointers<2>::from(plan.origin);
      if (noted_native(NativeKernels<Exec>::scan(exec, label, plan.line.size, fold, exclusive,
                                                 Out::in(p), In::in(p)))) {
        return;
      }
    }
  }
  portable::scan(exec, plan, fold, exclusive, slots);
}

template <class T, class Exec, class Predicate>
void run_find(const Exec& exec, const char* label, const Operand& in, const Predicate& predicate,
              FunctionRef<Index*(Index)> allocate) {
  const ElementPlan plan = plan_search(label, in, !is_host_backend<Exec>);
  if (skips(plan)) return;
  if (shortcuts_allowed()) {
    if constexpr (is_host_backend<Exec>) {
      return host::find<T>(host::KokkosPool<Exec>(exec), plan, predicate, allocate);
    } else if (plan.flat) {
      if (noted_native(NativeKernels<Exec>::find(exec, label, plan.walk.size, predicate, allocate,
                                                 reinterpret_cast<const T*>(in.data)))) {
        return;
      }
    }
  }
  portable::find<T>(exec, plan, predicate, allocate);
}

}  // namespace gpukit::detail
