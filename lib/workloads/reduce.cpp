// reduce.*: folding an array to one value, or each of its lines to one.
#include "gpukit/array/reduce.hpp"

#include "gpukit/array/functors.hpp"
#include "gpukit/workloads/built_in.hpp"
#include "gpukit/workloads/plain.hpp"

namespace gpukit::workloads {
namespace {

using reference::Extreme;
using reference::Fold;

// Each reduction is a plain fold, with what to expect of it and the array library's call for it.

template <class KokkosReducer>
struct FoldWith {
  using Reducer = KokkosReducer;
  using Value = typename Reducer::value_type;
  static constexpr int inputs = 1;
  KOKKOS_INLINE_FUNCTION static Value finish(const Value& value, Index, Index) { return value; }
};

template <class T>
struct SumOf : FoldWith<Kokkos::Sum<Total<T>>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index, Total<T>& total, const T& x) const { total += x; }
  static auto expected(const Fold& fold) { return reference::sum(fold); }
  static auto tuned(const auto&... args) { return gpukit::sum(args...); }
};

template <class T>
struct ProductOf : FoldWith<Kokkos::Prod<Total<T>>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index, Total<T>& total, T x) const { total *= x; }
  static auto expected(const Fold& fold) { return reference::product(fold); }
  static auto tuned(const auto&... args) { return gpukit::prod(args...); }
};

template <class T>
struct MeanOf : SumOf<T> {
  using Real = std::conditional_t<std::is_integral_v<T>, double, T>;
  KOKKOS_INLINE_FUNCTION static Real finish(Total<T> total, Index, Index length) {
    return static_cast<Real>(total) / static_cast<Real>(length);
  }
  static auto expected(const Fold& fold) { return reference::mean(fold); }
  static auto tuned(const auto&... args) { return gpukit::mean(args...); }
};

template <class T>
struct DotOf : FoldWith<Kokkos::Sum<Total<T>>> {
  static constexpr int inputs = 2;
  KOKKOS_INLINE_FUNCTION void operator()(Index, Total<T>& total, T x, T y) const {
    total += static_cast<Total<T>>(x) * y;
  }
  static auto expected(const Fold& fold) { return reference::dot(fold); }
  static auto tuned(const auto&... args) { return gpukit::dot(args...); }
};

template <class T>
struct CountOf : FoldWith<Kokkos::Sum<Index>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index, Index& count, const T& x) const {
    count += plain::is_positive(x) ? 1 : 0;
  }
  static auto expected(const Fold& fold) { return reference::count_positive(fold); }
  static Index tuned(const auto& exec, const auto& x) {
    return gpukit::count(exec, x, op::Greater<T>{});
  }
  static void tuned(const auto& exec, const auto& out, const auto& x, int dim) {
    gpukit::count(exec, out, x, op::Greater<T>{}, dim);
  }
};

template <class T>
struct MinimumOf : FoldWith<Kokkos::Min<T>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& least, T x) const {
    if (x < least) least = x;
  }
  static auto expected(const Fold& fold) { return extreme_value(fold, Extreme::minimum); }
  static auto tuned(const auto&... args) { return gpukit::minimum(args...); }
};

template <class T>
struct MaximumOf : FoldWith<Kokkos::Max<T>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& greatest, T x) const {
    if (x > greatest) greatest = x;
  }
  static auto expected(const Fold& fold) { return extreme_value(fold, Extreme::maximum); }
  static auto tuned(const auto&... args) { return gpukit::maximum(args...); }
};

template <class Reducer>
struct PositionWith : FoldWith<Reducer> {
  using Located = typename Reducer::value_type;
  KOKKOS_INLINE_FUNCTION static Index finish(const Located& best, Index first, Index) {
    return best.loc - first;
  }
};

template <class T>
struct ArgminOf : PositionWith<Kokkos::MinLoc<T, Index>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Kokkos::ValLocScalar<T, Index>& best, T x) const {
    if (x < best.val) {
      best.val = x;
      best.loc = i;
    }
  }
  static auto expected(const Fold& fold) { return extreme_index(fold, Extreme::minimum); }
  static auto tuned(const auto&... args) { return gpukit::argmin(args...); }
};

template <class T>
struct ArgmaxOf : PositionWith<Kokkos::MaxLoc<T, Index>> {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Kokkos::ValLocScalar<T, Index>& best, T x) const {
    if (x > best.val) {
      best.val = x;
      best.loc = i;
    }
  }
  static auto expected(const Fold& fold) { return extreme_index(fold, Extreme::maximum); }
  static auto tuned(const auto&... args) { return gpukit::argmax(args...); }
};

Extents shape_without(Extents shape, int dim) {
  shape.erase(shape.begin() + dim);
  return shape.empty() ? Extents{1} : shape;
}

template <class Kind, class Exec, class T, class... Inputs>
void reduce_both_ways(Bench<Exec, T>& bench, const Inputs&... inputs) {
  using Result = decltype(Kind::finish(typename Kind::Value{}, 0, 0));
  const Fold fold = fold_of(bench.declaration());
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
    const auto x = bench.in();
    if constexpr (Kind<T>::inputs == 2) {
      reduce_both_ways<Kind<T>>(bench, x, bench.in());
    } else {
      reduce_both_ways<Kind<T>>(bench, x);
    }
  }
};

WorkloadInfo reduction(const char* name, const char* description,
                       const std::vector<Values>& unusual) {
  return built_in(name, description, {dim_param(), values_param(unusual)});
}

WorkloadInfo summation(const char* name, const char* description) {
  return reduction(name, description, {Values::nan, Values::infinite, Values::tiny});
}

WorkloadInfo search(const char* name, const char* description) {
  return reduction(name, description,
                   {Values::nan, Values::infinite, Values::tiny, Values::special, Values::ties});
}

const Register<Reduce<SumOf>, AllTypes> reduce_sum(summation("reduce.sum", "The sum of x"));
const Register<Reduce<ProductOf>, Numbers> reduce_prod(reduction("reduce.prod", "The product of x",
                                                                 {Values::nan, Values::infinite}));
const Register<Reduce<MeanOf>, Numbers> reduce_mean(summation("reduce.mean", "The mean of x"));
const Register<Reduce<DotOf>, Numbers> reduce_dot(summation("reduce.dot", "The sum of x y"));
const Register<Reduce<CountOf>, AllTypes> reduce_count(reduction("reduce.count",
                                                                 "How many x are above 0",
                                                                 {Values::tiny, Values::special}));
const Register<Reduce<MinimumOf>, Numbers> reduce_min(search("reduce.min", "The least x"));
const Register<Reduce<MaximumOf>, Numbers> reduce_max(search("reduce.max", "The greatest x"));
const Register<Reduce<ArgminOf>, Numbers> reduce_argmin(search("reduce.argmin",
                                                               "The position of the least x"));
const Register<Reduce<ArgmaxOf>, Numbers> reduce_argmax(search("reduce.argmax",
                                                               "The position of the greatest x"));

}  // namespace
}  // namespace gpukit::workloads
