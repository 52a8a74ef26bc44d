// Copies between any memory kinds and strides, and to and from host containers.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <vector>

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/detail/move_bytes.hpp"

namespace gpukit {

/// The shapes must be equal. It waits only if one side is ordinary host memory.
template <ExecutionSpace Exec, ArrayLike Out, ArrayLike In>
void copy(const Exec& exec, const Out& out, const In& in) {
  static_assert(std::is_same_v<ValueOf<Out>, ValueOf<In>>,
                "gpukit::copy needs equal element types; transform converts them");
  detail::copy_anywhere(exec, detail::output(out), detail::input(in));
}

/// A dense copy in new memory.
template <ExecutionSpace Exec, ArrayLike A>
Array<ValueOf<A>, Exec> clone(const Exec& exec, const A& a, MemoryKind kind = MemoryKind::device) {
  auto result = allocate<ValueOf<A>>(exec, a.shape(), kind);
  gpukit::copy(exec, result, a);
  return result;
}

/// A vector with the elements of a host range that can be read twice. `reshape` gives other ranks.
template <ExecutionSpace Exec, class HostRange>
auto from_host(const Exec& exec, const HostRange& range, MemoryKind kind = MemoryKind::device) {
  using T = std::iter_value_t<decltype(std::begin(range))>;
  const Index size = std::distance(std::begin(range), std::end(range));
  if constexpr (std::contiguous_iterator<decltype(std::begin(range))>) {
    return clone(exec, wrap_host(std::to_address(std::begin(range)), {size}), kind);
  } else {
    const auto adjacent = std::make_unique<T[]>(size);
    std::copy(std::begin(range), std::end(range), adjacent.get());
    return clone(exec, wrap_host(adjacent.get(), {size}), kind);
  }
}

template <ExecutionSpace Exec, class T>
Array<T, Exec> from_host(const Exec& exec, std::initializer_list<T> values,
                         MemoryKind kind = MemoryKind::device) {
  return clone(exec, wrap_host(values.begin(), {values.size()}), kind);
}

/// The elements in row-major order. Waits.
template <ExecutionSpace Exec, ArrayLike A>
std::vector<ValueOf<A>> to_host(const Exec& exec, const A& a) {
  if constexpr (std::is_same_v<ValueOf<A>, bool>) {
    const auto unpacked = std::make_unique<bool[]>(a.size());
    gpukit::copy(exec, wrap_host(unpacked.get(), a.shape()), a);
    return std::vector<bool>(unpacked.get(), unpacked.get() + a.size());
  } else {
    std::vector<ValueOf<A>> values(a.size());
    gpukit::copy(exec, wrap_host(values.data(), a.shape()), a);
    return values;
  }
}

template <class T, class Exec>
auto to_host(const Array<T, Exec>& a) {
  return to_host(a.backend(), a);
}

}  // namespace gpukit
