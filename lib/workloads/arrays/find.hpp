// Stream compaction in plain Kokkos: count the selected elements, allocate, and scan them out.
#pragma once

#include "workloads/arrays/plain.hpp"

namespace gpukit::plain {

struct CountPositive {
  using Reducer = Kokkos::Sum<Index>;
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, Index& count, const T& x) const {
    count += is_positive(x) ? 1 : 0;
  }
};

template <class Walk, class Indices>
struct ListPositive {
  using value_type = Index;

  struct Step {
    Indices found;
    template <class T>
    KOKKOS_INLINE_FUNCTION void operator()(Index i, Index& next, bool is_final, const T& x) const {
      if (!is_positive(x)) return;
      if (is_final) found(next) = i;
      ++next;
    }
  };

  Walk walk;
  Step step;
  KOKKOS_INLINE_FUNCTION void operator()(Index item, Index& next, bool is_final) const {
    walk.visit(item, step, next, is_final);
  }
};

template <class Exec, class Walk>
Kokkos::View<Index*, Exec> find_positive(const std::string& label, const Walk& walk) {
  using Indices = Kokkos::View<Index*, Exec>;
  const Range<Exec> range(0, walk.items);
  Index count = 0;
  Kokkos::parallel_reduce(label, range, FoldItems<Walk, CountPositive>{walk},
                          Kokkos::Sum<Index>(count));
  Indices found(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
  Kokkos::parallel_scan(label, range, ListPositive<Walk, Indices>{walk, {found}});
  return found;
}

}  // namespace gpukit::plain
