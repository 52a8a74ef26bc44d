// The execution spaces that this Kokkos enables.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "gpukit/array/compat.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// `serial`, `openmp`, `cuda`, ...
template <class Exec>
std::string backend_name() {
  return folded(Exec::name());
}

/// Calls `visit` with a `std::type_identity` of each. A Kokkos holds at most Serial, one parallel
/// host space and one device space.
template <class Visit>
void for_each_space(const Visit& visit) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Default = Kokkos::DefaultExecutionSpace;
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (!std::is_same_v<Host, Kokkos::Serial>) visit(std::type_identity<Kokkos::Serial>{});
#endif
  visit(std::type_identity<Host>{});
  if constexpr (!std::is_same_v<Host, Default>) visit(std::type_identity<Default>{});
}

/// Calls `visit` with the Kokkos memory space behind a memory kind.
template <class Exec, class Visit>
void visit_memory_space(MemoryKind kind, const Visit& visit) {
  if (kind == MemoryKind::shared) return visit(SpaceOf<Exec, MemoryKind::shared>());
  if (kind == MemoryKind::pinned) return visit(SpaceOf<Exec, MemoryKind::pinned>());
  visit(SpaceOf<Exec, MemoryKind::device>());
}

}  // namespace gpukit
