// Operands without their types, for planning, and the slots that give kernels the types back.
#pragma once

#include <cstddef>
#include <utility>

#include "gpukit/array/span.hpp"

namespace gpukit::detail {

/// The output and the inputs of one operation.
inline constexpr int max_operands = 16;

/// Refers to its span's mapping, and so must not outlive the span.
struct Operand {
  char* data;
  const Mapping* mapping;
  int element_bytes;
  Memory memory;
};

template <ArrayLike A>
Operand input(const A& a) {
  auto* data = const_cast<ValueOf<A>*>(a.data());
  return {reinterpret_cast<char*>(data), &a.mapping(), sizeof(ValueOf<A>), a.memory()};
}

template <ArrayLike A>
Operand output(const A& a) {
  static_assert(!std::is_const_v<typename A::element_type>, "an output's elements cannot be const");
  return input(a);
}

/// One element of each of N operands.
template <int N>
struct Pointers {
  char* at[N];

  GPUKIT_FUNCTION static Pointers from(char* const* all) {
    Pointers result;
    for (int k = 0; k < N; ++k) result.at[k] = all[k];
    return result;
  }

  /// `count` steps on, with a stride in bytes for each operand.
  GPUKIT_FUNCTION Pointers moved(const Index* strides, Index count) const {
    Pointers result;
    for (int k = 0; k < N; ++k) result.at[k] = at[k] + strides[k] * count;
    return result;
  }
};

/// Says that operand K holds elements of type T.
template <int K, class T>
struct Slot {
  using Element = T;

  template <int N>
  GPUKIT_FUNCTION static T* in(const Pointers<N>& pointers) {
    return reinterpret_cast<T*>(pointers.at[K]);
  }

  static bool is_unit(const Index* strides) { return strides[K] == static_cast<Index>(sizeof(T)); }
};

template <class Out, class... In>
struct Slots {
  static_assert(sizeof...(In) < max_operands, "an operation takes at most 15 input arrays");
};

template <class Out, class... In, std::size_t... K>
Slots<Slot<0, Out>, Slot<K + 1, const In>...> number_slots(std::index_sequence<K...>);

/// The slots of an output and its inputs, from their element types.
template <class Out, class... In>
using SlotsFor = decltype(number_slots<Out, In...>(std::index_sequence_for<In...>{}));

}  // namespace gpukit::detail
