// Fills arrays, and makes filled ones. Nothing here waits.
#pragma once

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/functors.hpp"
#include "gpukit/array/transform.hpp"

namespace gpukit {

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
  gpukit::fill(exec, result, value);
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
