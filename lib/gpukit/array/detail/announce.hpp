// Tells Kokkos Tools of memory that the library allocates without Kokkos.
#pragma once

#include <memory>
#include <utility>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/shape.hpp"

namespace gpukit::detail {

using Storage = std::shared_ptr<void>;

inline constexpr const char* array_label = "gpukit::array";

/// The same memory, which a profiler sees come now and go with its last owner.
template <class Space>
Storage announced(Storage storage, Index bytes) {
  if (!storage || !Kokkos::Tools::profileLibraryLoaded()) return storage;
  const auto space = Kokkos::Tools::make_space_handle(Space::name());
  void* data = storage.get();
  Kokkos::Tools::allocateData(space, array_label, data, bytes);
  return {data, [space, bytes, owner = std::move(storage)](void* freed) mutable {
            Kokkos::Tools::deallocateData(space, array_label, freed, bytes);
            owner.reset();
          }};
}

}  // namespace gpukit::detail
