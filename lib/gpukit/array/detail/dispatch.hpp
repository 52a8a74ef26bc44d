// Plans each kind of operation, and hands it to the host, native or portable kernels.
#pragma once

#include "gpukit/array/detail/move_bytes.hpp"
#include "gpukit/array/detail/native.hpp"
#include "gpukit/array/detail/unbounded.hpp"
#include "gpukit/array/host/at_once.hpp"
#include "gpukit/array/host/find.hpp"
#include "gpukit/array/host/kokkos_pool.hpp"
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

// These three run the host or native kernels, and return false if there are none for the plan.

template <class Exec, class Kernel, class Out, class... In>
bool transform_by_shortcut(const Exec& exec, const ElementPlan& plan, const Kernel& kernel,
                           [[maybe_unused]] Slots<Out, In...> slots) {
  if constexpr (is_host_backend<Exec>) {
    host::transform(host::KokkosPool<Exec>(exec), plan, kernel, slots);
    return true;
  } else {
    const auto p = Pointers<1 + sizeof...(In)>::from(plan.origin);
    return plan.flat && noted_native(NativeKernels<Exec>::transform(
                            exec, plan.label, plan.walk.size, kernel, Out::in(p), In::in(p)...));
  }
}

template <class Exec, class Fold, class Out, class... In>
bool reduce_by_shortcut(const Exec& exec, const LinePlan& plan, const Fold& fold,
                        [[maybe_unused]] Slots<Out, In...> slots) {
  if constexpr (is_host_backend<Exec>) {
    host::reduce(host::KokkosPool<Exec>(exec), plan, fold, slots);
    return true;
  } else {
    const auto p = Pointers<1 + sizeof...(In)>::from(plan.origin);
    return plan.flat && plan.line.size > 0 &&
           noted_native(NativeKernels<Exec>::reduce(exec, plan.label, plan.line.size, fold,
                                                    Out::in(p), In::in(p)...));
  }
}

template <class Exec, class Fold, class Out, class In>
bool scan_by_shortcut(const Exec& exec, const LinePlan& plan, const Fold& fold, bool exclusive,
                      [[maybe_unused]] Slots<Out, In> slots) {
  if constexpr (is_host_backend<Exec>) {
    host::scan(host::KokkosPool<Exec>(exec), plan, fold, exclusive, slots);
    return true;
  } else {
    const auto p = Pointers<2>::from(plan.origin);
    return plan.flat &&
           noted_native(NativeKernels<Exec>::scan(exec, plan.label, plan.line.size, fold, exclusive,
                                                  Out::in(p), In::in(p)));
  }
}

// These three plan, and call `run` unless there is nothing to do. They are not inlined, so that a
// backend compiles them once and not for every functor.

template <class Exec>
[[gnu::noinline]] void with_element_plan(const Exec& exec, const char* label,
                                         std::span<Operand> operands, ElementRules rules,
                                         FunctionRef<void(const ElementPlan&)> run) {
  const Temporaries<Exec> snapshots(exec);
  const auto plan = plan_elements({label, operands, !is_host_backend<Exec>, snapshots}, rules);
  if (!skips(plan)) run(plan);
}

template <class Exec>
[[gnu::noinline]] void with_reduction_plan(const Exec& exec, const char* label,
                                           std::span<Operand> operands, int dim,
                                           bool needs_elements,
                                           FunctionRef<void(const LinePlan&)> run) {
  const Temporaries<Exec> snapshots(exec);
  const LinePlan plan =
      plan_reduction({label, operands, !is_host_backend<Exec>, snapshots}, dim, needs_elements);
  if (!skips(plan)) run(plan);
}

template <class Exec>
[[gnu::noinline]] void with_scan_plan(const Exec& exec, const char* label,
                                      std::span<Operand> operands, int dim,
                                      FunctionRef<void(const LinePlan&)> run) {
  const Temporaries<Exec> snapshots(exec);
  const LinePlan plan = plan_scan({label, operands, !is_host_backend<Exec>, snapshots}, dim);
  if (!skips(plan)) run(plan);
}

template <class Exec, class Kernel, ArrayLike Out, ArrayLike... In>
[[gnu::always_inline]] inline void run_transform(const Exec& exec, const char* label,
                                                 ElementRules rules, const Kernel& kernel,
                                                 const Out& out, const In&... in) {
  if constexpr (is_host_backend<Exec>) {
    if (host::transform_at_once(kernel, out, in...)) return;
  }
  const SlotsFor<ValueOf<Out>, ValueOf<In>...> slots{};
  Operand operands[] = {output(out), input(in)...};
  with_element_plan(exec, label, operands, rules, [&](const ElementPlan& plan) {
    if (shortcuts_allowed() && transform_by_shortcut(exec, plan, kernel, slots)) return;
    if constexpr (portable::serves<Exec>) portable::transform(exec, plan, kernel, slots);
  });
}

template <class Exec, class Fold, ArrayLike Out, ArrayLike... In>
[[gnu::always_inline]] inline void run_reduction(const Exec& exec, const char* label, int dim,
                                                 bool needs_elements, const Fold& fold,
                                                 const Out& out, const In&... in) {
  if constexpr (is_host_backend<Exec>) {
    if (host::reduce_at_once(dim, fold, out, in...)) return;
  }
  const SlotsFor<ValueOf<Out>, ValueOf<In>...> slots{};
  Operand operands[] = {output(out), input(in)...};
  with_reduction_plan(exec, label, operands, dim, needs_elements, [&](const LinePlan& plan) {
    if (shortcuts_allowed() && reduce_by_shortcut(exec, plan, fold, slots)) return;
    if constexpr (portable::serves<Exec>) {
      portable::reduce(exec, plan, unbounded<const ValueOf<In>...>(fold), slots);
    }
  });
}

template <class Exec, class Fold, class Out, class In>
void run_scan(const Exec& exec, const char* label, std::span<Operand> operands, int dim,
              bool exclusive, const Fold& fold, Slots<Out, In> slots) {
  with_scan_plan(exec, label, operands, dim, [&](const LinePlan& plan) {
    if (shortcuts_allowed() && scan_by_shortcut(exec, plan, fold, exclusive, slots)) return;
    if constexpr (portable::serves<Exec>) {
      portable::scan(exec, plan, unbounded<typename In::Element>(fold), exclusive, slots);
    }
  });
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
  if constexpr (portable::serves<Exec>) portable::find<T>(exec, plan, predicate, allocate);
}

}  // namespace gpukit::detail
