// reduce.min, max, argmin and argmax: the extreme elements.
#include "workloads/arrays/reduce.hpp"

namespace gpukit::workloads {
namespace {

using reference::Extreme;
using reference::Fold;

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

template <template <class> class Kind>
struct Search {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    Reduce<Kind>().declare(bench);
    // The host's vector kernels stop at the first NaN, so nobody knows how much they read.
    const Values values = fold_of(bench.declaration()).values;
    if (std::is_floating_point_v<T> && is_host_backend<Exec> && bench.is_variant("tuned") &&
        (values == Values::nan || values == Values::special)) {
      bench.bytes(0, 0);
    }
  }
};

WorkloadInfo search(const char* name, const char* description) {
  return reduction(name, description,
                   {Values::nan, Values::infinite, Values::tiny, Values::special, Values::ties});
}

const Register<Search<MinimumOf>, Numbers> reduce_min(search("reduce.min", "The least x"));
const Register<Search<MaximumOf>, Numbers> reduce_max(search("reduce.max", "The greatest x"));
const Register<Search<ArgminOf>, Numbers> reduce_argmin(search("reduce.argmin",
                                                               "The position of the least x"));
const Register<Search<ArgmaxOf>, Numbers> reduce_argmax(search("reduce.argmax",
                                                               "The position of the greatest x"));

}  // namespace
}  // namespace gpukit::workloads
