// An operand as a kernel sees it: a Kokkos view, or a span of the array library.
#pragma once

#include "gpukit/array/allocate.hpp"
#include "gpukit/harness/declaration.hpp"

namespace gpukit {

/// A handle, valid as long as the kernel is. The harness owns the memory.
class UntypedBuffer {
 public:
  UntypedBuffer(const Declaration& declaration, std::size_t number)
      : declaration_(&declaration), number_(number) {}

  const reference::Placement& placement() const;
  Index size() const;

 protected:
  std::byte* address() const;
  Index reach() const;
  Mapping mapping() const;
  Memory memory() const;
  void require_matrix() const;

 private:
  const Declaration* declaration_;
  std::size_t number_;
};

template <class Exec, class T>
class Buffer : public UntypedBuffer {
 public:
  using Space = typename Exec::memory_space;
  using View = Kokkos::View<T*, Space, Kokkos::MemoryUnmanaged>;
  using MatrixView = Kokkos::View<T**, Kokkos::LayoutStride, Space, Kokkos::MemoryUnmanaged>;

  using UntypedBuffer::UntypedBuffer;

  T* data() const { return reinterpret_cast<T*>(address()); }

  /// From the first element to the last. In the contiguous layout, that is exactly the elements.
  View view() const { return View(data(), reach()); }

  /// The same memory, seen as rows and columns with these strides.
  MatrixView matrix(const Index* extents, const Index* strides) const {
    return MatrixView(data(), Kokkos::LayoutStride(extents[0], strides[0], extents[1], strides[1]));
  }

  /// For an operand of rank 2, in any layout.
  MatrixView matrix() const {
    require_matrix();
    return matrix(placement().shape.data(), placement().strides.data());
  }

  /// For any rank and layout.
  Span<T> span() const { return {data(), mapping(), memory()}; }
};

}  // namespace gpukit
