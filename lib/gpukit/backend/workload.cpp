// The parts of a workload's declaration that do not depend on its types.
#include "gpukit/backend/workload.hpp"

#include <algorithm>

#include "gpukit/array/kernel_path.hpp"
#include "gpukit/simd/target.hpp"

namespace gpukit {
namespace {

std::function<void(const HostMemory&)> on_host_views(const HostCode& code) {
  return [code](const HostMemory& memory) { code(HostViews(memory)); };
}

}  // namespace

void set_named_kernel(Declaration& declaration, std::string_view variant,
                      const SharedKernel& kernel) {
  const Variant named = variant_named(variant);
  if (std::ranges::count(declaration.variants, named) > 0) {
    throw Error(declaration.spec().workload + " has two kernels for the variant " +
                in_quotes(variant));
  }
  declaration.variants.push_back(named);
  if (declaration.spec().variant != named) return;
  declaration.kernel = kernel;
  declaration.describe_kernel = [](Execution& execution) { execution.kernel_path = "kokkos"; };
}

void set_plain_kernel(Declaration& declaration, const SharedKernel& kernel, const char* path) {
  declaration.variants.push_back(Variant::plain);
  if (declaration.spec().variant != Variant::plain) return;
  declaration.kernel = kernel;
  declaration.describe_kernel = [path = std::string(path)](Execution& execution) {
    execution.kernel_path = path;
  };
}

void set_tuned_kernel(Declaration& declaration, const SharedKernel& kernel, const char* path) {
  declaration.variants.push_back(Variant::tuned);
  if (declaration.spec().variant != Variant::tuned) return;
  declaration.kernel = kernel;
  // Otherwise a kernel that does not use the array library would report the previous case's path.
  detail::last_path = KernelPath::none;
  declaration.describe_kernel = [path = std::string(path)](Execution& execution) {
    execution.kernel_path = path.empty() ? std::string(name_of(last_kernel_path())) : path;
    if (execution.kernel_path.starts_with("simd")) execution.simd_target = simd::current_target();
  };
}

void set_work(Declaration& declaration, std::int64_t flops, DType dtype) {
  if (flops < 0) throw Error("flops() takes a count of 0 or more");
  if (!reference::is_floating(dtype)) return;
  declaration.flops = flops;
  declaration.flop_dtype = reference::lane_type(dtype);
  if (size_of(dtype) > 2) return;
  // A CPU computes the 16-bit reals as `float`. A GPU may have faster units for them.
  declaration.flop_dtype = declaration.backend().is_gpu ? std::nullopt : std::optional(DType::f32);
}

void set_work(Declaration& declaration, Declaration::Bytes bytes) {
  if (bytes.read < 0 || bytes.written < 0) throw Error("bytes() takes counts of 0 or more");
  declaration.bytes = bytes;
}

void set_reference(Declaration& declaration, const HostCode& code) {
  if (declaration.host_reference) throw Error("one reference() must compute all the outputs");
  declaration.host_reference = on_host_views(code);
}

void set_fill(Declaration& declaration, const HostCode& code) {
  declaration.host_fill = [earlier = declaration.host_fill,
                           later = on_host_views(code)](const HostMemory& memory) {
    if (earlier) earlier(memory);
    later(memory);
  };
}

void set_acceptance(Declaration& declaration, const void* output, const Acceptance& accepts) {
  // The first declaration has no addresses to tell operands by, and an empty View may have none.
  if (output == nullptr) return;
  Operand& operand = declaration.operands[operand_at(declaration.operands, output)];
  if (!operand.is_output()) throw Error("accept() judges an output() or a state()");
  operand.accepts = [accepts](const HostMemory& got, const HostMemory& expected) {
    return accepts(HostViews(got), HostViews(expected));
  };
}

void set_expectation(Declaration& declaration, const reference::Expectation& expectation) {
  declaration.expectation = expectation;
}

void set_expectation(Declaration& declaration, const reference::Formula& formula) {
  declaration.expectation = elementwise(formula, reference::ordinary_values(formula.dtype, 2));
}

}  // namespace gpukit
