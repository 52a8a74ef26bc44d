// An operand as a kernel sees it: a Kokkos view, or a span of the array library.
#pragma once

#include "gpukit/array/allocate.hpp"
#include "gpukit/harness/declaration.hpp"

namespace gpukit {

/// The harness owns the memory.
template <class Exec, class T>
class Buffer {
 public:
  using Space = typename Exec::memory_space;
  using View = Kokkos::View<T*, Space, Kokkos::MemoryUnmanaged>;
  using MatrixView = Kokkos::View<T**, Kokkos::LayoutStride, Space, Kokkos::MemoryUnmanaged>;

  explicit Buffer(Operand operand) : operand_(std::move(operand)) {}

  T* data() const { return reinterpret_cast<T*>(operand_.data()); }
  const reference::Placement& placement() const { return operand_.storage.placement; }
  Index size() const { return reference::element_count(placement().shape); }

  /// From the first element to the last. In the contiguous layout, that is exactly the elements.
  View view() const {
    return View(data(),
                size() == 0 ? 0 : offset_of(placement(), size() - 1) - placement().origin + 1);
  }

  /// The same memory, seen as rows and columns with these strides.
  MatrixView matrix(const Index* extents, const Index* strides) const {
    return MatrixView(data(), Kokkos::LayoutStride(extents[0], strides[0], extents[1], strides[1]));
  }

  /// For an operand of rank 2, in any layout.
  MatrixView matrix() const {
    if (placement().shape.size() != 2) throw Error("only an operand of rank 2 is a matrix");
    return matrix(placement().shape.data(), placement().strides.data());
  }

  /// For any rank and layout.
  Span<T> span() const {
    const Shape shape(placement().shape);
    if (operand_.residence == on_host) return wrap_host(data(), shape, placement().strides);
    return wrap(Exec(), data(), shape, placement().strides, *operand_.residence);
  }

 private:
  Operand operand_;
};

}  // namespace gpukit
