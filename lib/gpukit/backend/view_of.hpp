// An operand's View type and extents, and its Views on the backend and on the host.
#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "gpukit/array/compat.hpp"
#include "gpukit/harness/operand.hpp"

namespace gpukit {
namespace view_detail {

/// Takes a View's data type apart, such as `const float**[3]`.
template <class Data>
struct Parts {
  using Element = std::remove_const_t<Data>;
  static constexpr std::size_t dynamic_rank = 0;
  static Extents static_extents() { return {}; }
};

template <class Data>
struct Parts<Data*> : Parts<Data> {
  static constexpr std::size_t dynamic_rank = Parts<Data>::dynamic_rank + 1;
};

template <class Data, std::size_t N>
struct Parts<Data[N]> : Parts<Data> {
  static Extents static_extents() {
    Extents extents = Parts<Data>::static_extents();
    extents.insert(extents.begin(), N);
    return extents;
  }
};

template <class Data>
inline constexpr std::size_t rank_of = Parts<Data>::dynamic_rank + std::rank_v<Data>;

/// The full shape, from one that may leave out the static extents. Throws `Error` for any other.
Extents full_shape(Extents given, std::size_t dynamic_rank, const Extents& static_extents);

template <class Layout>
constexpr StorageOrder order_of() {
  if constexpr (std::is_same_v<Layout, Kokkos::LayoutStride>) {
    return StorageOrder::strided;
  } else if constexpr (std::is_same_v<Layout, Kokkos::LayoutLeft>) {
    return StorageOrder::left;
  } else {
    static_assert(std::is_same_v<Layout, Kokkos::LayoutRight>,
                  "an operand's layout must be LayoutRight, LayoutLeft or LayoutStride");
    return StorageOrder::right;
  }
}

template <class View>
View view_at(void* data, const std::int64_t* shape, const std::int64_t* strides, std::size_t rank) {
  typename View::array_layout layout;
  for (std::size_t d = 0; d < rank; ++d) {
    layout.dimension[d] = shape[d];
    if constexpr (order_of<typename View::array_layout>() == StorageOrder::strided) {
      layout.stride[d] = strides[d];
    }
  }
  return View(static_cast<typename View::pointer_type>(data), layout);
}

template <class F, std::size_t... D>
auto call_at(const F& f, [[maybe_unused]] const std::int64_t* position, std::index_sequence<D...>)
    -> decltype(f(static_cast<std::int64_t>(D)...)) {
  return f(static_cast<std::int64_t>(position[D])...);
}

}  // namespace view_detail

/// An operand that is yet to be declared. A `void` layout stands for the execution space's own.
template <class Data, class Layout = void>
struct ViewOf {
  using Element = typename view_detail::Parts<Data>::Element;
  static constexpr std::size_t rank = view_detail::rank_of<Data>;

  template <class Exec>
  using LayoutOn = std::conditional_t<std::is_void_v<Layout>, typename Exec::array_layout, Layout>;

  template <class Exec>
  using On = Kokkos::View<Data, LayoutOn<Exec>, Exec>;

  /// From `Contents`, one value for every element, or a function of the indices.
  template <class Source>
  static Contents contents_from(const Source& source) {
    constexpr auto indices = std::make_index_sequence<rank>();
    if constexpr (std::is_same_v<Source, Contents>) {
      return source;
    } else if constexpr (requires { view_detail::call_at(source, nullptr, indices); }) {
      return by_position([source](const std::int64_t* position, void* element) {
        store(element, view_detail::call_at(source, position, std::make_index_sequence<rank>()));
      });
    } else {
      static_assert(std::is_constructible_v<Element, Source>,
                    "contents are uniform(), normal(), npy(), a value, or a function that takes "
                    "one index for each dimension");
      return by_position([source](const std::int64_t*, void* element) { store(element, source); });
    }
  }

  Extents shape;
  Extents strides = {};
  Contents contents = {};

 private:
  template <class Value>
  static void store(void* element, const Value& value) {
    const auto converted = static_cast<Element>(value);
    std::memcpy(element, &converted, sizeof converted);
  }
};

/// A View that its owner, such as a library, has allocated.
template <class View>
struct Borrowed : ViewOf<typename View::non_const_data_type, typename View::array_layout> {
  View view;
};

/// Gives host code its own copy of an operand's View, or of a subview, with the same layout.
class HostViews {
 public:
  explicit HostViews(const HostMemory& memory) : memory_(memory) {}

  template <class Data, class... Properties>
  auto operator()(const Kokkos::View<Data, Properties...>& view) const {
    using View = Kokkos::View<Data, Properties...>;
    using Host = Kokkos::View<typename View::non_const_data_type, typename View::array_layout,
                              Kokkos::HostSpace>;
    constexpr std::size_t rank = view_detail::rank_of<Data>;
    std::int64_t shape[rank + 1] = {};
    std::int64_t strides[rank + 1] = {};
    if constexpr (rank > 0) {
      for (std::size_t d = 0; d < rank; ++d) shape[d] = view.extent(d);
      view.stride(strides);
    }
    void* copy = view.size() > 0 ? memory_.find(view.data()) : nullptr;
    auto host = view_detail::view_at<Host>(copy, shape, strides, rank);
    if (view.size() > 0 && host.span() != view.span()) refuse_padded_subview();
    return host;
  }

  /// For the pointer that `Bench::result` gives.
  template <class T>
  T& operator()(T* result) const {
    return *static_cast<T*>(memory_.find(result));
  }

  /// For the random numbers of `fill`. It is another for each draw of the inputs.
  std::uint64_t seed() const { return memory_.seed(); }

 private:
  [[noreturn]] static void refuse_padded_subview();

  const HostMemory& memory_;
};

}  // namespace gpukit
