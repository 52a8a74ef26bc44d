// Declares and runs a workload without Kokkos.
#pragma once

#include <doctest/doctest.h>

#include "gpukit/harness/run_case.hpp"
#include "gpukit/harness/vocabulary.hpp"
#include "pretend_gpu.hpp"

namespace gpukit {

template <class T>
T* add(Declaration& declaration, Access access, const std::string& name, const Extents& shape,
       const Contents& contents = {}, const Accuracy& accuracy = {}) {
  const ViewForm form{element_type_of<T>(), shape};
  return reinterpret_cast<T*>(
      declaration.add_operand(access, name, form, contents, accuracy).data());
}

template <class T>
T* on(const HostMemory& host, T* operand) {
  return static_cast<T*>(host.find(operand));
}

inline Workload workload_with(const std::function<void(Declaration&)>& declare) {
  Workload workload;
  workload.info.dtypes = {DType::f32};
  workload.info.variants = {Variant::plain};
  workload.info.layouts = {Layout::contiguous};
  workload.declare = declare;
  return workload;
}

inline Outcome run(const std::function<void(Declaration&)>& declare,
                   std::optional<Sampling> sampling = {}, bool is_gpu = true, bool check = true) {
  PretendGpu device;
  device.backend.is_gpu = is_gpu;
  Request request;
  request.spec.shape = {1};
  request.sampling = sampling;
  request.check = check;
  return run_case(workload_with(declare), request, device);
}

inline bool says(const Outcome& outcome, Status status, const std::string& text) {
  if (outcome.message.find(text) == std::string::npos) MESSAGE(outcome.message);
  return outcome.status == status && outcome.message.find(text) != std::string::npos;
}

}  // namespace gpukit
