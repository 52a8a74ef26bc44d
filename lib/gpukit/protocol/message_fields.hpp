// The JSON fields of the types that both messages and reports hold.
#pragma once

#include "gpukit/protocol/codec.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

void settle(Case& spec, const JsonValue& json);
void settle(Round& round, const JsonValue& json);
void settle(Cache& cache, const JsonValue& json);
void settle(WorkloadInfo& workload, const JsonValue& json);

/// Refuses what no clock gives, and what would overflow when it is scaled or divided.
void check_seconds(double seconds, const JsonValue& json, std::string_view key);

void describe(const auto& field, Is<Case> auto& spec) {
  field.required("id", spec.id);
  field("workload", spec.workload);
  field("backend", spec.backend);
  field("dtype", spec.dtype);
  field("shape", spec.shape);
  field("variant", spec.variant);
  field("layout", spec.layout);
  field("memory", spec.memory);
  field("threads", spec.threads);
  field("params", spec.params);
}

void describe(const auto& field, Is<ParamInfo> auto& param) {
  field.required("name", param.name);
  field.required("kind", param.kind);
  field.required("default", param.default_value);
  field("description", param.description);
  field("min", param.min);
  field("max", param.max);
  field("choices", param.choices);
  field("sweep", param.sweep);
  field("variants", param.variants);
  field("meaning", param.meaning);
}

void describe(const auto& field, Is<WorkloadInfo> auto& workload) {
  field.required("name", workload.name);
  field("description", workload.description);
  field("revision", workload.revision);
  field("role", workload.role);
  field.required("dtypes", workload.dtypes);
  field.required("variants", workload.variants);
  field.required("layouts", workload.layouts);
  field("min_rank", workload.min_rank);
  field("max_rank", workload.max_rank);
  field("params", workload.params);
  field("fresh_process", workload.fresh_process);
  field("default_shape", workload.default_shape);
  field("gpu_shape", workload.gpu_shape);
  field("least_checks", workload.least_checks);
  field("is_searched", workload.is_searched);
}

void describe(const auto& field, Is<Cache> auto& cache) {
  field.required("level", cache.level);
  field.required("bytes", cache.bytes);
  field("instances", cache.instances);
}

void describe(const auto& field, Is<BackendInfo> auto& backend) {
  field.required("name", backend.name);
  field("execution_space", backend.execution_space);
  field("is_gpu", backend.is_gpu);
  field("takes_threads", backend.takes_threads);
  field("concurrency", backend.concurrency);
  field("caches", backend.caches);
  field("device_count", backend.device_count);
  field("device_name", backend.device_name);
  field("device_uuid", backend.device_uuid);
  field("driver", backend.driver);
  field("memory_bytes", backend.memory_bytes);
  field("peak_bytes_per_second", backend.peak_bytes_per_second);
  field("is_cpu_device", backend.is_cpu_device);
  field("visible_uuids", backend.visible_uuids);
}

void describe(const auto& field, Is<WorkerInfo> auto& worker) {
  field("path", worker.path);
  field("gpukit_version", worker.gpukit_version);
  field("kokkos_version", worker.kokkos_version);
  field("compiler", worker.compiler);
  field("flags", worker.flags);
  field("debug_build", worker.debug_build);
  field("stable_layout", worker.stable_layout);
  field("simd_targets", worker.simd_targets);
  field("backends", worker.backends);
  field("error", worker.error);
}

void describe(const auto& field, Is<Mismatch> auto& mismatch) {
  field("check", mismatch.check);
  field("index", mismatch.index);
  field("got", mismatch.got);
  field("expected", mismatch.expected);
  field("tolerance", mismatch.tolerance);
  field("operand", mismatch.operand);
  field("position", mismatch.position);
}

void describe(const auto& field, Is<Validation> auto& validation) {
  field("checked", validation.checked);
  field("mismatches", validation.mismatches);
  field("max_error", validation.max_error);
  field("tolerance", validation.tolerance);
  field("unit", validation.unit);
  field("first_mismatch", validation.first_mismatch);
}

void describe(const auto& field, Is<KnownDefect> auto& defect) {
  field.required("description", defect.description);
  field("fixed_in", defect.fixed_in);
}

void describe(const auto& field, Is<Execution> auto& execution) {
  field("memory_space", execution.memory_space);
  field("kernel_path", execution.kernel_path);
  field("simd_target", execution.simd_target);
  field("threads", execution.threads);
  field("working_set_bytes", execution.working_set_bytes);
  field("traffic", execution.traffic);
  field("mix", execution.mix);
  field("flop_dtype", execution.flop_dtype);
}

void describe(const auto& field, Is<Warning> auto& warning) {
  field.required("code", warning.code);
  field("message", warning.message);
}

void describe(const auto& field, Is<Round> auto& round) {
  field.required("samples_s", round.samples_s);
  field("device_samples_s", round.device_samples_s);
  field("batch", round.batch);
  field("labels", round.labels);
  field("gpu_clock_hz", round.gpu_clock_hz);
}

}  // namespace gpukit
