// Fills arrays, and makes filled ones. Nothing here waits.
#pragma once

#include <algorithm>

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/functors.hpp"
#include "gpukit/array/transform.hpp"

namespace gpukit {
namespace detail {

/// If the system has just cleared a new array to `value`, touches its pages in place of a fill.
template <class T, class Exec>
bool settle_for_zeros(const Exec& exec, const Array<T, Exec>& fresh, const T& value) {
  if constexpr (is_host_backend<Exec>) {
    const Index bytes = fresh.size() * static_cast<Index>(sizeof(T));
    const auto* first = reinterpret_cast<const char*>(&value);
    if (comes_zeroed<Exec>(bytes) && shortcuts_allowed() &&
        std::all_of(first, first + sizeof(T), [](char byte) { return byte == 0; })) {
      host::touch_pages(host::KokkosPool<Exec>(exec), "gpukit::fill", fresh.data(), bytes);
      return true;
    }
  }
  return false;
}

}  // namespace detail

template <ExecutionSpace Exec, ArrayLike Out>
void fill(const Exec& exec, const Out& out, const ValueOf<Out>& value) {
  detail::apply(exec, "gpukit::fill", false, out, op::Constant<ValueOf<Out>>{value});
}

/// Sets each element to its row-major position.
template <ExecutionSpace Exec, ArrayLike Out>
void iota(const Exec& exec, const Out& out) {
  detail::apply(exec, "gpukit::iota", false, out, detail::Iota<ValueOf<Out>>{});
}

template <class T, ExecutionSpace Exec>
Array<T, Exec> full(const Exec& exec, const Shape& shape, const T& value,
                    MemoryKind kind = MemoryKind::device) {
  auto result = allocate<T>(exec, shape, kind);
  if (!detail::settle_for_zeros(exec, result, value)) gpukit::fill(exec, result, value);
  return result;
}

template <class T, ExecutionSpace Exec>
Array<T, Exec> zeros(const Exec& exec, const Shape& shape, MemoryKind kind = MemoryKind::device) {
  return full<T>(exec, shape, T{}, kind);
}

template <class T, ExecutionSpace Exec>
Array<T, Exec> ones(const Exec& exec, const Shape& shape, MemoryKind kind = MemoryKind::device) {
  return full<T>(exec, shape, static_cast<T>(1), kind);
}

}  // namespace gpukit
