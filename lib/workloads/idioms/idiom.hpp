// What the workloads of the `kokkos` suite share. Each times an idiom as Kokkos's users write it,
// with the policies and temporaries that they would construct inside the timer.
#pragma once

#include <string>
#include <vector>

#include "gpukit/backend/kernel.hpp"

namespace gpukit::idioms {

/// The variant `plain` is the Kokkos idiom. `raw` does the same job on one thread, without Kokkos.
inline const std::vector<std::string> plain_and_raw = {"plain", "raw"};

WorkloadInfo idiom(const WorkloadDescription& workload);

/// A parameter of which every one of `values` is run. The first is the default.
ParamInfo swept(ParamInfo param, std::vector<ParamValue> values);
ParamInfo flag_param(std::string name, std::string description);

/// The case's elements. Users count in `int`, so a larger case is unsupported.
int count_of(const Declaration& declaration);

/// Throws `Unsupported` unless this Kokkos has a feature that came with the release `since`, which
/// is spelt as `KOKKOS_VERSION` is.
void require_kokkos(int since, const char* feature);

void set_raw_kernel(Declaration& declaration, const SharedKernel& kernel);

/// Names the defect that explains a wrong result, if this Kokkos is older than `fixed_in` and the
/// outputs are also wrong in the defect's own way.
void expect_defect(Declaration& declaration, int fixed_in, const char* description,
                   const std::function<bool(const HostMemory& got)>& shows);

/// Makes the plain kernel one `parallel_for` over a range.
template <class Exec, class T, class Body>
void time_range(Bench<Exec, T>& bench, int count, const Body& body) {
  bench.plain([&label = bench.label(), count, body] {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(0, count), body);
  });
}

/// Whole numbers, whose sums are exact in any order. Each element's range lies `slope` higher.
Contents whole_numbers(int low, int high, int slope = 0);

}  // namespace gpukit::idioms
