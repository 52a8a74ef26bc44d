// reduce.dot and count: sums of a function of the elements.
#include "workloads/arrays/reduce.hpp"

namespace gpukit::workloads {
namespace {

using reference::Fold;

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

const Register<Reduce<DotOf>, Numbers> reduce_dot(summation("reduce.dot", "The sum of x y"));
const Register<Reduce<CountOf>, AllTypes> reduce_count(reduction("reduce.count",
                                                                 "How many x are above 0",
                                                                 {Values::tiny, Values::special}));

}  // namespace
}  // namespace gpukit::workloads
