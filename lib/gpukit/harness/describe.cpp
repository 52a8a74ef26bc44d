// Descriptions of workloads and their parameters.
#include "gpukit/harness/describe.hpp"

#include <cmath>

#include "gpukit/harness/registry.hpp"

namespace gpukit {
namespace {

/// Descriptions are built before `main`, where an exception would explain nothing.
std::vector<Variant> variants_named(const std::vector<std::string>& names) {
  std::vector<Variant> variants;
  for (const std::string& name : names) {
    try {
      variants.push_back(variant_named(name));
    } catch (const Error& error) {
      register_fault(error.what());
    }
  }
  return variants;
}

}  // namespace

WorkloadInfo describe(std::string name, std::string description, std::vector<ParamInfo> params) {
  WorkloadInfo info;
  info.name = std::move(name);
  info.description = std::move(description);
  info.variants = {Variant::plain};
  info.layouts = {Layout::contiguous};
  info.params = std::move(params);
  info.is_searched = true;
  return info;
}

WorkloadInfo describe(const WorkloadDescription& workload) {
  WorkloadInfo info = describe(workload.name, workload.description, workload.params);
  info.variants = variants_named(workload.variants);
  info.layouts = workload.layouts;
  info.revision = workload.revision;
  info.default_shape = workload.shape;
  if (!workload.shape.empty()) info.min_rank = info.max_rank = std::ssize(workload.shape);
  info.gpu_shape = workload.gpu_shape;
  if (!info.gpu_shape.empty() && info.gpu_shape.size() != info.default_shape.size()) {
    register_fault(info.name + " needs a shape of the same rank as its gpu_shape");
  }
  return info;
}

ParamInfo real_param(std::string name, double default_value, std::string description) {
  ParamInfo param{std::move(name), ParamKind::real, default_value, std::move(description)};
  if (default_value == std::floor(default_value) && std::abs(default_value) < 0x1p63) {
    param.default_value = static_cast<std::int64_t>(default_value);
  }
  return param;
}

ParamInfo integer_param(std::string name, std::int64_t default_value, std::string description,
                        std::optional<std::int64_t> min, std::optional<std::int64_t> max) {
  return {std::move(name), ParamKind::integer, default_value, std::move(description), min, max};
}

ParamInfo choice_param(std::string name, std::vector<std::string> choices,
                       std::string description) {
  ParamInfo param{std::move(name), ParamKind::choice, choices.empty() ? "" : choices.front(),
                  std::move(description)};
  param.choices = std::move(choices);
  return param;
}

ParamInfo path_param(std::string name, std::string description, std::string default_path) {
  return {std::move(name), ParamKind::path, std::move(default_path), std::move(description)};
}

ParamInfo tuning(ParamInfo param, const std::vector<std::string>& variants,
                 std::vector<ParamValue> sweep) {
  param.variants = variants_named(variants);
  param.sweep = std::move(sweep);
  return param;
}

}  // namespace gpukit
