// The host loops of one predicate of `findall`.
#pragma once

#include "gpukit/array/host/search.hpp"
#include "gpukit/array/host/transform.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::host {

template <class T, class Predicate>
void test_block(const Predicate& given, const Block& block, std::uint8_t* flags) {
  LocalCopy<Predicate> predicate = given;
  const Index columns = block.columns;
  const Index stride = block.strides[0];
  for (Index row = 0; row < block.rows; ++row, flags += columns) {
    const char* start = block.start[0] + row * block.row_strides[0];
    if (stride == static_cast<Index>(sizeof(T))) {
      const auto* x = reinterpret_cast<const T*>(start);
      GPUKIT_INDEPENDENT_LOOP
      for (Index i = 0; i < columns; ++i) flags[i] = predicate(x[i]) ? 1 : 0;
      continue;
    }
    for (Index i = 0; i < columns; ++i) {
      flags[i] = predicate(*reinterpret_cast<const T*>(start + i * stride)) ? 1 : 0;
    }
  }
}

template <class T, class Predicate>
void find(const Pool& pool, const detail::ElementPlan& plan, const Predicate& predicate,
          FunctionRef<Index*(Index)> allocate) {
  if constexpr (Summable<T> && std::is_same_v<Predicate, op::Greater<T>>) {
    if (plan.flat) {
      const auto* x = reinterpret_cast<const T*>(plan.origin[0]);
      const auto mark = [&](std::uint64_t* marks, Range range) {
        return simd::mark_greater(marks, x + range.begin, range.size(), predicate.threshold);
      };
      detail::last_path = KernelPath::simd_flat;
      return run_search(pool, plan, vector_cost, mark, allocate);
    }
  }
  const auto test = [&](const Block& block, std::uint8_t* flags) {
    test_block<T>(predicate, block, flags);
  };
  const auto mark = [&](std::uint64_t* marks, Range range) {
    return mark_by_flags(plan, marks, range, test);
  };
  detail::last_path = plan.flat ? KernelPath::host_flat : KernelPath::host_strided;
  run_search(pool, plan, loop_cost, mark, allocate);
}

}  // namespace gpukit::host
