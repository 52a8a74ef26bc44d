// Runs small operations straight away, since planning one would take longer than its work.
//
// Each function returns false, with its inputs intact, in any case that needs a plan or an error.
#pragma once

#include <cstdint>

#include "gpukit/array/detail/overlap.hpp"
#include "gpukit/array/host/kokkos_pool.hpp"
#include "gpukit/array/host/reduce.hpp"
#include "gpukit/array/host/scan.hpp"
#include "gpukit/array/host/small.hpp"
#include "gpukit/array/host/transform.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::host {

/// Whether the operands are dense, of one shape, and too little work for a second thread.
template <int Count>
[[gnu::noinline]] bool are_small_and_flat(const Operand* operands, int cost) {
  const Mapping& first = *operands[0].mapping;
  if (first.size == 0 || first.size >= least_parallel_work) return false;
  Index bytes = 0;
  for (int k = 0; k < Count; ++k) {
    const Operand& operand = operands[k];
    if (!operand.mapping->dense || operand.memory.of_gpu) return false;
    if (k > 0 && !detail::same_extents(first, *operand.mapping)) return false;
    bytes += first.size * operand.element_bytes;
  }
  return bytes * cost < least_parallel_work;
}

/// Of dense operands of one shape: whether each input is the output itself, or apart from it.
template <int Count>
bool need_no_snapshot(const Operand* operands) {
  const Index size = operands[0].mapping->size;
  const auto out = reinterpret_cast<std::uintptr_t>(operands[0].data);
  for (int k = 1; k < Count; ++k) {
    const auto in = reinterpret_cast<std::uintptr_t>(operands[k].data);
    const bool same = in == out && operands[k].element_bytes == operands[0].element_bytes;
    const bool apart = in >= out + size * operands[0].element_bytes ||
                       out >= in + size * operands[k].element_bytes;
    if (!same && !apart) return false;
  }
  return true;
}

inline bool is_one_line(const Mapping& mapping, int dim) {
  return dim == all_dims || (dim == 0 && mapping.rank == 1);
}

template <int N>
detail::Pointers<N> first_elements(const Operand* operands) {
  detail::Pointers<N> p;
  for (int k = 0; k < N; ++k) p.at[k] = operands[k].data;
  return p;
}

inline void note_flat_path(bool is_simd) {
  detail::last_path = is_simd ? KernelPath::simd_flat : KernelPath::host_flat;
}

template <int Count>
[[gnu::noinline]] bool run_at_once(const Operand* operands, bool stretch,
                                   const ElementKernel& kernel) {
  if (!may_skip_launch()) return false;
  if (!are_small_and_flat<Count>(operands, kernel.cost)) {
    return run_small_matrix({operands, Count}, stretch, kernel);
  }
  if (!need_no_snapshot<Count>(operands)) return false;
  kernel.row(first_elements<Count>(operands).at, operands[0].mapping->size, 0, simd::Store::cached);
  note_flat_path(kernel.is_simd);
  return true;
}

template <class Kernel, class Out, class... In>
bool transform_at_once(const Operand* operands, bool stretch, const Kernel& kernel,
                       detail::Slots<Out, In...>) {
  return run_at_once<1 + sizeof...(In)>(operands, stretch,
                                        TransformKernel<Kernel, Out, In...>(kernel));
}

template <class Fold, class Out, class... In>
[[gnu::noinline]] bool reduce_small_matrix(const Operand* operands, int dim, const Fold& fold) {
  constexpr int count = 1 + sizeof...(In);
  SmallLines lines;
  if (!lay_out_small_lines({operands, count}, dim, false, lines)) return false;
  const Index length = lines.length;
  auto state = fold.start;
  for (Index i = 0; i < lines.lanes; ++i) {
    const auto line = first_elements<count>(operands).moved(lines.lane_strides, i);
    const Index first = lines.joined ? i * length : 0;
    for (Index j = 0; j < length; ++j) {
      state = fold.combine(state, fold.lift(first + j, *In::in(line.moved(lines.steps, j))...));
    }
    if (lines.joined && i + 1 < lines.lanes) continue;
    if constexpr (detail::can_leave_range<Fold, typename In::Element...>) {
      if (!detail::is_in_range<decltype(Fold::operation)>(state)) return false;
    }
    *Out::in(line) = static_cast<typename Out::Element>(fold.finish(state, first + length));
    state = fold.start;
  }
  detail::last_path = KernelPath::host_strided;
  return true;
}

template <class Fold, class Out, class In>
[[gnu::noinline]] bool scan_small_matrix(const Operand* operands, int dim, const Fold& fold,
                                         bool exclusive) {
  SmallLines lines;
  if (!lay_out_small_lines({operands, 2}, dim, true, lines)) return false;
  const Index length = lines.length;
  auto carry = fold.start;
  for (Index i = 0; i < lines.lanes; ++i) {
    const auto line = first_elements<2>(operands).moved(lines.lane_strides, i);
    if (!lines.joined) carry = fold.start;
    for (Index j = 0; j < length; ++j) {
      const auto p = line.moved(lines.steps, j);
      fold.advance(carry, *Out::in(p), *In::in(p), exclusive);
    }
  }
  detail::last_path = KernelPath::host_strided;
  return true;
}

template <class Fold, class Out, class... In>
bool reduce_at_once(const Operand* operands, int dim, const Fold& fold, detail::Slots<Out, In...>) {
  constexpr int inputs = sizeof...(In);
  constexpr bool is_simd = HasVectorFold<Fold, typename In::Element...>;
  const Mapping& in = *operands[1].mapping;
  if (!may_skip_launch()) return false;
  if (operands[0].mapping->size != 1 || operands[0].memory.of_gpu || !is_one_line(in, dim) ||
      !are_small_and_flat<inputs>(operands + 1, is_simd ? vector_cost : loop_cost)) {
    return reduce_small_matrix<Fold, Out, In...>(operands, dim, fold);
  }
  const auto p = first_elements<1 + inputs>(operands);
  const auto state = fold.combine(fold.start, fold_row(fold, in.size, 0, In::in(p)...));
  if constexpr (detail::can_leave_range<Fold, typename In::Element...>) {
    if (!detail::is_in_range<decltype(Fold::operation)>(state)) return false;
  }
  *Out::in(p) = static_cast<typename Out::Element>(fold.finish(state, in.size));
  note_flat_path(is_simd);
  return true;
}

template <class Fold, class Out, class In>
bool scan_at_once(const Operand* operands, int dim, const Fold& fold, bool exclusive,
                  detail::Slots<Out, In>) {
  if constexpr (HasVectorScan<Fold, typename Out::Element, typename In::Element>) {
    const Mapping& in = *operands[1].mapping;
    if (!may_skip_launch()) return false;
    if (!is_one_line(in, dim) || !are_small_and_flat<2>(operands, loop_cost)) {
      return scan_small_matrix<Fold, Out, In>(operands, dim, fold, exclusive);
    }
    if (!need_no_snapshot<2>(operands)) return false;
    const auto p = first_elements<2>(operands);
    const auto prefix = exclusive ? simd::Prefix::exclusive : simd::Prefix::inclusive;
    vector_scan(fold, {in.size, 0}, prefix, fold.start, Out::in(p), In::in(p));
    note_flat_path(true);
    return true;
  } else {
    return false;
  }
}

}  // namespace gpukit::host
