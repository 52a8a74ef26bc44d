// Two small workers, Serial and OpenMP, for tests that start no process.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

inline WorkloadInfo sample_workload(std::string name, std::vector<ParamInfo> params = {}) {
  WorkloadInfo workload;
  workload.name = std::move(name);
  workload.dtypes = {DType::f32, DType::f64, DType::i32, DType::u8};
  workload.variants = {Variant::plain, Variant::tuned};
  workload.layouts = {Layout::contiguous, Layout::pitched};
  workload.params = std::move(params);
  return workload;
}

inline std::vector<WorkloadInfo> sample_workloads() {
  const ParamInfo alpha{"alpha", ParamKind::real, 3.0, "The factor."};
  ParamInfo dim{"dim", ParamKind::integer, std::string("all"), "Which one.", 0, 5, {"all"}};
  dim.meaning = ParamMeaning::dimension;
  const ParamInfo exclusive{"exclusive", ParamKind::boolean, false, "Whether to shift."};
  std::vector<WorkloadInfo> workloads{
      sample_workload("transform.sin"),     sample_workload("local.transpose"),
      sample_workload("fault.no_op"),       sample_workload("transform.scale", {alpha}),
      sample_workload("reduce.sum", {dim}), sample_workload("scan.sum", {exclusive, dim})};
  workloads[0].dtypes = {DType::f32, DType::f64};
  workloads[1].min_rank = workloads[1].max_rank = 2;
  workloads[2].role = Role::fault;
  return workloads;
}

/// Serial has a last-level cache of 3 MiB. OpenMP has six threads and two such caches.
inline std::vector<Catalogue> sample_catalogues() {
  std::vector<Catalogue> catalogues(2, Catalogue{{}, sample_workloads()});
  BackendInfo& serial = catalogues[0].worker.backends.emplace_back();
  serial.name = "serial";
  serial.caches = {{1, 32 << 10, 1}, {3, 3 << 20, 1}};
  BackendInfo& openmp = catalogues[1].worker.backends.emplace_back();
  openmp.name = "openmp";
  openmp.takes_threads = true;
  openmp.concurrency = 6;
  openmp.caches = {{1, 32 << 10, 6}, {3, 3 << 20, 2}};
  return catalogues;
}

}  // namespace gpukit
