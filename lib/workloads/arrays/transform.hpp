// What every element-wise workload does with its three statements of one operation.
#pragma once

#include "gpukit/array/functors.hpp"
#include "gpukit/array/transform.hpp"
#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {

/// `body` is the plain kernel's, and `functor` the array library's.
template <class Exec, class T, class Body, class Functor, class... Inputs>
void transform_both_ways(Bench<Exec, T>& bench, const Body& body, const Functor& functor,
                         const Inputs&... inputs) {
  const auto out = bench.out();
  plain::for_each(bench, body, out, inputs...);
  const auto tuned = [&](auto... spans) {
    bench.tuned([exec = Exec(), to = out.span(), functor, spans...] {
      gpukit::transform(exec, to, functor, spans...);
    });
  };
  tuned(inputs.span()...);
}

inline WorkloadInfo transformation(const char* name, const char* description,
                                   std::vector<ParamInfo> params = {}) {
  params.push_back(values_param({Values::special, Values::wide, Values::tiny}));
  return built_in(name, description, std::move(params));
}

}  // namespace gpukit::workloads
