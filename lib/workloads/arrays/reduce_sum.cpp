// reduce.sum, prod and mean: arithmetic on the elements themselves.
#include "workloads/arrays/reduce.hpp"

namespace gpukit::workloads {
namespace {

using reference::Fold;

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

const Register<Reduce<SumOf>, AllTypes> reduce_sum(summation("reduce.sum", "The sum of x"));
const Register<Reduce<ProductOf>, Numbers> reduce_prod(reduction("reduce.prod", "The product of x",
                                                                 {Values::nan, Values::infinite}));
const Register<Reduce<MeanOf>, Numbers> reduce_mean(summation("reduce.mean", "The mean of x"));

}  // namespace
}  // namespace gpukit::workloads
