// The array that owns its elements, and how to get one without initialising it.
#pragma once

#include <utility>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/detail/storage.hpp"
#include "gpukit/array/span.hpp"

namespace gpukit {

/// A span with a share in its memory, which is freed with the last copy or view. Copies alias, as
/// those of a `Kokkos::View` do. Kernels capture `span()`.
template <class T, ExecutionSpace Exec>
class Array : public Span<T> {
 public:
  using execution_space = Exec;

  Array() = default;

  /// `owner` keeps the elements alive.
  Array(const Exec& exec, const Span<T>& elements, std::shared_ptr<void> owner)
      : Span<T>(elements), exec_(exec), owner_(std::move(owner)) {}

  Span<T> span() const { return *this; }
  const Exec& backend() const { return exec_; }

  /// Checked access from the host, as `at`.
  template <std::integral... Indices>
  T& operator()(Indices... indices) const {
    return this->at(indices...);
  }

  Array window(Index offset, const Mapping& mapping) const {
    return {exec_, Span<T>::window(offset, mapping), owner_};
  }

 private:
  Exec exec_;
  std::shared_ptr<void> owner_;
};

template <class T, class Exec>
Exec backend_of(const Array<T, Exec>& a) {
  return a.backend();
}

/// Waits for every operation on the execution space.
template <ExecutionSpace Exec>
void synchronize(const Exec& exec) {
  exec.fence();
}

/// Dense, row-major and uninitialised. Throws `Error` if the memory cannot be had.
template <class T, ExecutionSpace Exec>
Array<T, Exec> allocate(const Exec& exec, const Shape& shape,
                        MemoryKind kind = MemoryKind::device) {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_const_v<T> && alignof(T) <= 64,
                "an array's elements must be plain data, which is copied byte by byte");
  const Mapping mapping = dense_mapping(shape);
  auto storage = detail::allocate_bytes(exec, detail::byte_size(mapping, sizeof(T)), kind);
  const Span<T> elements(static_cast<T*>(storage.get()), mapping, detail::memory_on<Exec>(kind));
  return {exec, elements, std::move(storage)};
}

/// Uninitialised, with the shape, backend and memory kind of `a`, and by default its element type.
template <class U = void, class T, class Exec>
auto similar(const Array<T, Exec>& a) {
  using Element = std::conditional_t<std::is_void_v<U>, std::remove_const_t<T>, U>;
  return allocate<Element>(a.backend(), a.shape(), a.memory().kind);
}

/// Calls `body` with an uninitialised array that lasts for the call, and returns its result.
template <class T, ExecutionSpace Exec, class Body>
auto with_array(const Exec& exec, const Shape& shape, Body&& body,
                MemoryKind kind = MemoryKind::device) {
  Array<T, Exec> scoped = allocate<T>(exec, shape, kind);
  return std::forward<Body>(body)(scoped);
}

/// Memory of the backend that something else owns, as a span.
template <class T, ExecutionSpace Exec>
Span<T> wrap(const Exec&, T* data, const Shape& shape, MemoryKind kind = MemoryKind::device) {
  return {data, dense_mapping(shape), detail::memory_on<Exec>(kind)};
}

template <class T, ExecutionSpace Exec>
Span<T> wrap(const Exec&, T* data, const Shape& shape, const Strides& strides,
             MemoryKind kind = MemoryKind::device) {
  return {data, strided_mapping(shape, strides), detail::memory_on<Exec>(kind)};
}

}  // namespace gpukit
