// An operand's element type and layout, as run-time values.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "gpukit/reference/placement.hpp"
#include "gpukit/reference/scalars.hpp"

namespace gpukit {

struct ElementType {
  std::optional<DType> dtype;  ///< Absent for a struct.
  std::int64_t bytes = 0;
  bool is_all_value = true;     ///< Whether equal values have equal bytes, as with no padding.
  bool has_few_values = false;  ///< A `bool` or an enum, of which only 0 and 1 are safe to draw.
};

template <class T>
constexpr ElementType element_type_of() {
  // Not `is_trivially_copyable`, which the complex numbers of some Kokkos releases fail.
  static_assert(std::is_trivially_destructible_v<T> && std::is_standard_layout_v<T>,
                "an operand's elements must be plain data, which is copied byte by byte");
  return {reference::NumberType<T>::dtype(), sizeof(T), std::has_unique_object_representations_v<T>,
          std::is_same_v<T, bool> || std::is_enum_v<T>};
}

/// Kokkos's `LayoutRight`, `LayoutLeft` and `LayoutStride`.
enum class StorageOrder { right, left, strided };

/// All that a View's type and extents say.
struct ViewForm {
  ElementType element;
  reference::Extents shape;
  StorageOrder order = StorageOrder::right;
  reference::Extents strides = {};  ///< If `strided`; empty leaves them to the case's layout.
};

}  // namespace gpukit
