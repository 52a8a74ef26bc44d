// Converts to and from `Kokkos::View` without copying elements.
#pragma once

#include <memory>
#include <string>

#include "gpukit/array/allocate.hpp"

namespace gpukit {
namespace detail {

template <class T, int Rank>
struct ViewData {
  using type = typename ViewData<T*, Rank - 1>::type;
};
template <class T>
struct ViewData<T, 0> {
  using type = T;
};

template <class Exec, class Space>
constexpr MemoryKind kind_of_space() {
  if (std::is_same_v<Space, SpaceOf<Exec, MemoryKind::shared>>) return MemoryKind::shared;
  if (std::is_same_v<Space, SpaceOf<Exec, MemoryKind::pinned>>) return MemoryKind::pinned;
  return MemoryKind::device;
}

}  // namespace detail

/// An array of the View's elements, which keeps a managed View alive. One in host memory counts as
/// `shared`, since the host may access it.
template <ExecutionSpace Exec, class Data, class... Properties>
auto from_view(const Exec& exec, const Kokkos::View<Data, Properties...>& view) {
  using View = Kokkos::View<Data, Properties...>;
  using Space = typename View::memory_space;
  static_assert(Kokkos::SpaceAccessibility<Exec, Space>::accessible,
                "the execution space cannot access this View's memory");
  Shape shape;
  Strides strides;
  if constexpr (int{View::rank} > 0) {
    for (int dim = 0; dim < int{View::rank}; ++dim) {
      shape.append(static_cast<Index>(view.extent(dim)));
      strides.push_back(static_cast<Index>(view.stride(dim)));
    }
  }
  const MemoryKind kind =
      is_host_backend<Exec> ? MemoryKind::shared : detail::kind_of_space<Exec, Space>();
  return Array<typename View::value_type, Exec>(exec, wrap(exec, view.data(), shape, strides, kind),
                                                std::make_shared<View>(view));
}

template <class Data, class... Properties>
auto from_view(const Kokkos::View<Data, Properties...>& view) {
  return from_view(typename Kokkos::View<Data, Properties...>::execution_space(), view);
}

/// An unmanaged, strided View, which must not outlive the elements. Throws `Error` for another rank
/// or a negative stride, which Kokkos cannot express.
template <int Rank, ExecutionSpace Exec, ArrayLike A>
auto to_view(const Exec&, const A& a) {
  detail::require_rank(a.mapping(), Rank, "this View");
  Kokkos::LayoutStride layout;
  for (int dim = 0; dim < Rank; ++dim) {
    if (a.stride(dim) < 0) {
      throw Error("dimension " + std::to_string(dim) +
                  " runs backwards, which a Kokkos::View cannot; clone the array first");
    }
    layout.dimension[dim] = a.extent(dim);
    layout.stride[dim] = a.stride(dim);
  }
  return Kokkos::View<typename detail::ViewData<typename A::element_type, Rank>::type,
                      Kokkos::LayoutStride, typename Exec::device_type,
                      Kokkos::MemoryTraits<Kokkos::Unmanaged>>(a.data(), layout);
}

template <int Rank, class T, class Exec>
auto to_view(const Array<T, Exec>& a) {
  return to_view<Rank>(a.backend(), a);
}

}  // namespace gpukit
