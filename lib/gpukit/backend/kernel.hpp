// All that a workload with named operands needs. Its short names, such as `ulp` and `normal`, stay
// out of workload.hpp, whose users may have their own.
#pragma once

#include "gpukit/backend/half.hpp"
#include "gpukit/backend/workload.hpp"
#include "gpukit/harness/npy_reader.hpp"
#include "gpukit/harness/vocabulary.hpp"

namespace gpukit {

/// `Data` and `Layout` are as for a `Kokkos::View`. Static extents may be left out of the shape.
template <class Data, class Layout = void>
ViewOf<Data, Layout> view_of(const Extents& shape) {
  using Parts = view_detail::Parts<Data>;
  return {view_detail::full_shape(shape, Parts::dynamic_rank, Parts::static_extents())};
}

template <class Data, class Layout = void, std::integral... Extent>
ViewOf<Data, Layout> view_of(Extent... extents) {
  static_assert(sizeof...(Extent) == view_detail::Parts<Data>::dynamic_rank,
                "give one extent for each * of the View's type");
  return view_of<Data, Layout>(Extents{static_cast<std::int64_t>(extents)...});
}

/// A `LayoutStride` View with strides of your own, in elements.
template <class Data>
ViewOf<Data, Kokkos::LayoutStride> view_of(const Extents& shape, const Extents& strides) {
  auto view = view_of<Data, Kokkos::LayoutStride>(shape);
  view.strides = strides;
  return view;
}

/// A View that something else owns, such as a library. It is filled and checked where it lies.
template <class Data, class... Properties>
Borrowed<Kokkos::View<Data, Properties...>> borrowed(
    const Kokkos::View<Data, Properties...>& view) {
  constexpr std::size_t rank = view_detail::rank_of<Data>;
  Extents shape(rank);
  Extents strides(rank + 1);
  if constexpr (rank > 0) {
    for (std::size_t d = 0; d < rank; ++d) shape[d] = view.extent(d);
    view.stride(strides.data());
  }
  strides.pop_back();
  return {{shape, strides}, view};
}

/// A View with the shape and the contents of a .npy file.
template <class Data, class Layout = void>
ViewOf<Data, Layout> npy(const std::string& path) {
  auto view = view_of<Data, Layout>(npy_shape(path, view_detail::rank_of<Data>));
  view.contents = npy(path);
  return view;
}

}  // namespace gpukit
