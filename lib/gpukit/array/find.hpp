// Finds the elements that satisfy a predicate.
#pragma once

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/detail/dispatch.hpp"

namespace gpukit {

/// Their row-major positions, ascending. Waits for their number, which is the result's size.
template <ExecutionSpace Exec, ArrayLike A, class Predicate>
Array<Index, Exec> findall(const Exec& exec, const A& a, const Predicate& predicate) {
  Array<Index, Exec> found(exec, {nullptr, {}, detail::memory_on<Exec>(MemoryKind::device)}, {});
  const auto make_room = [&](Index size) {
    found = allocate<Index>(exec, {size});
    return found.data();
  };
  detail::run_find<ValueOf<A>>(exec, "gpukit::findall", detail::input(a), predicate, make_room);
  return found;
}

}  // namespace gpukit
