// Hands small dense operands straight to their kernel, which is done sooner than a plan would be.
//
// Each function returns false, with its inputs intact, in any case that needs a plan or an error.
#pragma once

#include "gpukit/array/detail/overlap.hpp"
#include "gpukit/array/host/reduce.hpp"
#include "gpukit/array/host/transform.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::host {

// A compiler would take each of so many tests to fail half the time, and the kernel to be cold.
#define GPUKIT_USUALLY(condition) __builtin_expect(static_cast<bool>(condition), true)

template <ArrayLike A>
[[gnu::always_inline]] inline bool is_dense_on_host(const A& a) {
  return GPUKIT_USUALLY(a.mapping().dense) && GPUKIT_USUALLY(!a.memory().of_gpu);
}

/// Whether the arrays are dense, of one shape, and too little work for a second thread; and whether
/// no profiler is there, which has to see every kernel. `Work` is that of one element.
template <Index Work, ArrayLike First, ArrayLike... Rest>
[[gnu::always_inline]] inline bool need_no_launch(const First& first, const Rest&... rest) {
  const Mapping& shape = first.mapping();
  return GPUKIT_USUALLY(shape.size > 0 && shape.size < least_parallel_work / Work) &&
         is_dense_on_host(first) && (is_dense_on_host(rest) && ...) &&
         (GPUKIT_USUALLY(detail::same_extents(shape, rest.mapping())) && ...) &&
         (!kernels_are_switchable || detail::shortcuts_allowed()) &&
         GPUKIT_USUALLY(!Kokkos::Tools::profileLibraryLoaded());
}

/// Whether `n` elements of an input are those of the output, or apart from them.
template <class Out, class In>
[[gnu::always_inline]] inline bool needs_no_snapshot(const Out* out, const In* in, Index n) {
  const auto to = reinterpret_cast<std::uintptr_t>(out);
  const auto from = reinterpret_cast<std::uintptr_t>(in);
  // Both gaps are tested at once: a difference that wraps round is large.
  const bool apart = from - to + n * sizeof(In) - 1 >= n * (sizeof(Out) + sizeof(In)) - 1;
  return GPUKIT_USUALLY(apart) || (from == to && sizeof(In) == sizeof(Out));
}

template <class Kernel, ArrayLike Out, ArrayLike... In>
[[gnu::always_inline]] inline bool transform_at_once(const Kernel& kernel, const Out& out,
                                                     const In&... in) {
  using Loops = RunLoops<Kernel, ValueOf<Out>, const ValueOf<In>...>;
  constexpr Index bytes = ((store_cost * sizeof(ValueOf<Out>)) + ... + sizeof(ValueOf<In>));
  if (!need_no_launch<bytes * Loops::cost>(out, in...)) return false;
  const Index n = out.mapping().size;
  if (!(needs_no_snapshot(out.data(), in.data(), n) && ...)) return false;
  detail::last_path = Loops::has_simd ? KernelPath::simd_flat : KernelPath::host_flat;
  Loops::run(kernel, {n, 0}, out.data(), in.data()...);
  return true;
}

/// Folds the columns, or the rows, of a dense matrix.
template <class Fold, class Out, class X>
[[gnu::noinline]] bool reduce_matrix(const Fold& fold, Out* out, const X* x, const Mapping& in,
                                     int dim) {
  const simd::Matrix<X> matrix{x, in.extents[0], in.extents[1], in.extents[1]};
  const Index lanes = in.extents[1 - dim];
  if (matrix.columns < simd::fewest_columns || lanes > most_tile_lanes) return false;
  alignas(64) typename Fold::State states[most_tile_lanes];
  dim == 0 ? column_fold(fold, matrix, 0, states) : row_fold(fold, matrix, 0, states);
  if (!are_in_range<Fold, X>(fold, states, lanes)) return false;
  write_results(fold, out, states, lanes, in.extents[dim]);
  detail::last_path = KernelPath::simd_rows;
  return true;
}

/// All is read before anything is written, so the output may overlap the inputs.
template <class Fold, ArrayLike Out, ArrayLike First, ArrayLike... Rest>
[[gnu::always_inline]] inline bool reduce_at_once(int dim, const Fold& fold, const Out& out,
                                                  const First& first, const Rest&... rest) {
  constexpr bool is_simd = HasVectorFold<Fold, const ValueOf<First>, const ValueOf<Rest>...>;
  constexpr int cost = is_simd ? vector_cost : loop_cost;
  constexpr Index bytes = (sizeof(ValueOf<First>) + ... + sizeof(ValueOf<Rest>));
  if (!is_dense_on_host(out) || !need_no_launch<bytes * cost>(first, rest...)) return false;
  const Mapping& in = first.mapping();
  const Index results = out.mapping().size;
  if (results == 1 && (dim == all_dims || (dim == 0 && in.rank == 1))) {
    const auto state = fold_row(fold, in.size, 0, first.data(), rest.data()...);
    if (!are_in_range<Fold, ValueOf<First>, ValueOf<Rest>...>(fold, &state, 1)) return false;
    write_results(fold, out.data(), &state, 1, in.size);
    detail::last_path = is_simd ? KernelPath::simd_flat : KernelPath::host_flat;
    return true;
  }
  if constexpr (HasMatrixFolds<Fold, ValueOf<First>, ValueOf<Rest>...>) {
    return in.rank == 2 && (dim == 0 || dim == 1) && out.mapping().rank == 1 &&
           results == in.extents[1 - dim] && reduce_matrix(fold, out.data(), first.data(), in, dim);
  } else {
    return false;
  }
}

#undef GPUKIT_USUALLY

}  // namespace gpukit::host
