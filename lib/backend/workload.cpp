// The parts of a workload's declaration that do not depend on its types.
#include "gpukit/backend/workload.hpp"

#include <cmath>

#include "gpukit/array/kernel_path.hpp"
#include "gpukit/simd/target.hpp"

namespace gpukit {

WorkloadInfo describe(std::string name, std::string description, std::vector<ParamInfo> params) {
  WorkloadInfo info;
  info.name = std::move(name);
  info.description = std::move(description);
  info.variants = {Variant::plain};
  info.layouts = {Layout::contiguous};
  info.params = std::move(params);
  return info;
}

ParamInfo real_param(std::string name, double default_value, std::string description) {
  ParamInfo param{std::move(name), ParamKind::real, default_value, std::move(description)};
  if (default_value == std::floor(default_value) && std::abs(default_value) < 0x1p63) {
    param.default_value = static_cast<std::int64_t>(default_value);
  }
  return param;
}

void set_plain_kernel(Declaration& declaration, const Kernel& kernel, const char* path) {
  if (declaration.spec().variant != Variant::plain) return;
  declaration.kernel = kernel;
  declaration.describe_kernel = [path = std::string(path)](Execution& execution) {
    execution.kernel_path = path;
  };
}

void set_tuned_kernel(Declaration& declaration, const Kernel& kernel, const char* path) {
  if (declaration.spec().variant != Variant::tuned) return;
  declaration.kernel = kernel;
  // Otherwise a kernel that does not use the array library would report the previous case's path.
  detail::last_path = KernelPath::none;
  declaration.describe_kernel = [path = std::string(path)](Execution& execution) {
    execution.kernel_path = path.empty() ? std::string(name_of(last_kernel_path())) : path;
    if (execution.kernel_path.starts_with("simd")) execution.simd_target = simd::current_target();
  };
}

void set_expectation(Declaration& declaration, const reference::Expectation& expectation) {
  declaration.expectation = expectation;
}

void set_expectation(Declaration& declaration, const reference::Formula& formula) {
  declaration.expectation = elementwise(formula, reference::ordinary_values(formula.dtype, 2));
}

}  // namespace gpukit
