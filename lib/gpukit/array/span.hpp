// The non-owning, trivially copyable view of an array that kernels and operations take.
#pragma once

#include <type_traits>

#include "gpukit/array/device_function.hpp"
#include "gpukit/array/mapping.hpp"
#include "gpukit/core/memory_kind.hpp"

namespace gpukit {

/// Where elements live. The default is ordinary host memory, which is what a CPU backend pins.
struct Memory {
  MemoryKind kind = MemoryKind::pinned;
  bool of_gpu = false;  ///< It belongs to a GPU backend, whose kernels can therefore reach it.

  GPUKIT_FUNCTION bool host_can_reach() const { return !of_gpu || kind != MemoryKind::device; }
  bool operator==(const Memory&) const = default;
};

inline constexpr int any_rank = -1;

namespace detail {
[[noreturn]] void refuse_host_access();
}

/// Dense, strided or wrapped elements. The rank is run-time data; naming one in the type has it
/// checked on conversion, and the number of indices checked at compile time.
template <class T, int Rank = any_rank>
class Span {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  Span() = default;
  GPUKIT_FUNCTION Span(T* data, const Mapping& mapping, Memory memory)
      : data_(data), mapping_(mapping), memory_(memory) {}

  template <class U, int OtherRank>
    requires(std::is_same_v<U, T> || std::is_same_v<const U, T>)
  Span(const Span<U, OtherRank>& other) : Span(other.data(), other.mapping(), other.memory()) {
    if constexpr (Rank != any_rank) detail::require_rank(mapping_, Rank, "this span");
  }

  /// For kernels: one unchecked index for each dimension.
  template <std::integral... Indices>
  GPUKIT_FUNCTION T& operator()(Indices... indices) const {
    static_assert(Rank == any_rank ? sizeof...(Indices) <= max_rank : sizeof...(Indices) == Rank,
                  "a span takes one index for each dimension");
#if (defined(__CUDACC__) && !defined(__CUDA_ARCH__)) ||         \
    (defined(__HIPCC__) && !defined(__HIP_DEVICE_COMPILE__)) || \
    (defined(SYCL_LANGUAGE_VERSION) && !defined(__SYCL_DEVICE_ONLY__))
    if (!memory_.host_can_reach()) detail::refuse_host_access();
#endif
    Index offset = 0;
    [[maybe_unused]] int dim = 0;
    ((offset += static_cast<Index>(indices) * mapping_.strides[dim++]), ...);
    return data_[offset];
  }

  /// For the host: throws `Error` for bad indices, and for `device` memory on every backend. It
  /// does not wait for operations in flight.
  template <std::integral... Indices>
  T& at(Indices... indices) const {
    if (memory_.kind == MemoryKind::device) detail::refuse_host_access();
    return data_[detail::checked_offset(mapping_, {static_cast<Index>(indices)...})];
  }

  GPUKIT_FUNCTION T* data() const { return data_; }
  GPUKIT_FUNCTION int rank() const { return mapping_.rank; }
  GPUKIT_FUNCTION Index size() const { return mapping_.size; }
  GPUKIT_FUNCTION bool empty() const { return mapping_.size == 0; }
  GPUKIT_FUNCTION Index extent(int dim) const { return mapping_.extents[dim]; }
  GPUKIT_FUNCTION Index stride(int dim) const { return mapping_.strides[dim]; }
  GPUKIT_FUNCTION bool is_dense() const { return mapping_.dense; }
  GPUKIT_FUNCTION const Mapping& mapping() const { return mapping_; }
  GPUKIT_FUNCTION Memory memory() const { return memory_; }
  Shape shape() const { return shape_of(mapping_); }
  Axes axes() const { return shape().axes(); }

  /// Other elements of the same memory. The functions of views.hpp are built on this.
  Span<T> window(Index offset, const Mapping& mapping) const {
    return {data_ + offset, mapping, memory_};
  }

 private:
  T* data_ = nullptr;
  Mapping mapping_;
  Memory memory_;
};

template <class T>
using VectorSpan = Span<T, 1>;
template <class T>
using MatrixSpan = Span<T, 2>;

/// A `Span`, or an `Array`.
template <class A>
concept ArrayLike = requires(const A& a) {
  { a.mapping() } -> std::same_as<const Mapping&>;
};

template <ArrayLike A>
using ValueOf = typename A::value_type;

bool is_device(const ArrayLike auto& a) { return a.memory().kind == MemoryKind::device; }
bool is_shared(const ArrayLike auto& a) { return a.memory().kind == MemoryKind::shared; }
bool is_pinned(const ArrayLike auto& a) { return a.memory().kind == MemoryKind::pinned; }

/// Ordinary host memory as a span. A GPU backend takes it only in `copy`.
template <class T>
Span<T> wrap_host(T* data, const Shape& shape) {
  return {data, dense_mapping(shape), Memory{}};
}

template <class T>
Span<T> wrap_host(T* data, const Shape& shape, const Strides& strides) {
  return {data, strided_mapping(shape, strides), Memory{}};
}

}  // namespace gpukit
