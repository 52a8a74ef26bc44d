// What the workloads of the `kokkos` suite share.
#include "workloads/idioms/idiom.hpp"

#include <algorithm>

#include "gpukit/reference/parallel.hpp"
#include "workloads/probe/rows.hpp"

namespace gpukit::idioms {

using tables::release_name;

WorkloadInfo idiom(const WorkloadDescription& workload) {
  WorkloadInfo info = describe(workload);
  info.role = Role::idiom;
  info.is_searched = false;
  // In the first, timed calls found their inputs and outputs as the call before had left them.
  info.revision = std::max(info.revision, 2);
  return info;
}

ParamInfo swept(ParamInfo param, std::vector<ParamValue> values) {
  param.sweep = std::move(values);
  return param;
}

ParamInfo flag_param(std::string name, std::string description) {
  return {std::move(name), ParamKind::boolean, false, std::move(description)};
}

int count_of(const Declaration& declaration) {
  const Index count = reference::element_count(declaration.spec().shape);
  if (count > Index{1} << 28) throw Unsupported("the idioms take at most 2^28 elements");
  return static_cast<int>(count);
}

void require_kokkos(int since, const char* feature) {
  if (KOKKOS_VERSION >= since) return;
  throw Unsupported(std::string(feature) + " came with Kokkos " + release_name(since));
}

void set_raw_kernel(Declaration& declaration, const SharedKernel& kernel) {
  if (name_of(declaration.spec().variant) != "raw") return;
  if (declaration.backend().is_device() || declaration.spec().layout != Layout::contiguous) {
    throw Unsupported("the raw variant needs contiguous operands on a host backend");
  }
  declaration.kernel = kernel;
  declaration.describe_kernel = [](Execution& execution) {
    execution.kernel_path = "raw";
    execution.threads = 1;
  };
}

void expect_defect(Declaration& declaration, int fixed_in, const char* description,
                   const std::function<bool(const HostMemory& got)>& shows) {
  if (KOKKOS_VERSION >= fixed_in || declaration.spec().variant != Variant::plain) return;
  declaration.defect = {description, release_name(fixed_in)};
  declaration.shows_defect = shows;
}

Contents whole_numbers(int low, int high, int slope) {
  return {[=](const reference::Elements& elements, const ElementType& type, std::uint64_t key) {
    const DType lane = reference::lane_type(*type.dtype);
    const auto draw = [&](Index index, Index at) {
      for (Index byte = 0; byte < type.bytes; byte += size_of(lane)) {
        const auto drawn = reference::hash(key, index * type.bytes + byte) % (high - low);
        reference::store_lane(elements.base + at + byte, lane,
                              low + slope * index + static_cast<int>(drawn));
      }
    };
    reference::parallel_ranges(
        reference::element_count(elements.placement.shape), reference::task_size,
        [&](Index begin, Index end) { for_each_element(elements, begin, end, draw); });
  }};
}

}  // namespace gpukit::idioms
