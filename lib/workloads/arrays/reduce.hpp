// What reduce.* share: folding an array to one value, or each of its lines to one.
#pragma once

#include "gpukit/array/functors.hpp"
#include "gpukit/array/reduce.hpp"
#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {

// Each reduction is a plain fold, with what to expect of it and the array library's call for it.

template <class KokkosReducer>
struct FoldWith {
  using Reducer = KokkosReducer;
  using Value = typename Reducer::value_type;
  static constexpr int inputs = 1;
  KOKKOS_INLINE_FUNCTION static Value finish(const Value& value, Index, Index) { return value; }
};

inline Extents shape_without(Extents shape, int dim) {
  shape.erase(shape.begin() + dim);
  return shape.empty() ? Extents{1} : shape;
}

template <class Kind, class Exec, class T, class... Inputs>
void reduce_both_ways(Bench<Exec, T>& bench, const Inputs&... inputs) {
  using Result = decltype(Kind::finish(typename Kind::Value{}, 0, 0));
  const reference::Fold fold = fold_of(bench.declaration());
  bench.expect(Kind::expected(fold));
  const auto tuned_into = [&](auto out, int dim, auto... spans) {
    bench.tuned([exec = Exec(), out, dim, spans...] { Kind::tuned(exec, out, spans..., dim); });
  };
  const auto tuned_whole = [&](Result* result, auto... spans) {
    bench.tuned([exec = Exec(), result, spans...] { *result = Kind::tuned(exec, spans...); });
  };

  if (fold.dim) {
    const auto out = bench.template out<Result>(shape_without(fold.shape, *fold.dim));
    plain::reduce_along<Kind>(bench, *fold.dim, out, inputs...);
    tuned_into(out.span(), *fold.dim, inputs.span()...);
  } else {
    Result* result = bench.template result<Result>();
    plain::reduce<Kind>(bench, result, inputs...);
    tuned_whole(result, inputs.span()...);
  }
}

template <template <class> class Kind>
struct Reduce {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const auto x = bench.in();
    if constexpr (Kind<T>::inputs == 2) {
      reduce_both_ways<Kind<T>>(bench, x, bench.in());
    } else {
      reduce_both_ways<Kind<T>>(bench, x);
    }
  }
};

inline WorkloadInfo reduction(const char* name, const char* description,
                              const std::vector<Values>& unusual) {
  return built_in(name, description, {dim_param(), values_param(unusual)});
}

inline WorkloadInfo summation(const char* name, const char* description) {
  return reduction(name, description, {Values::nan, Values::infinite, Values::tiny});
}

}  // namespace gpukit::workloads
