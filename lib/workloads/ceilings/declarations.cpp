// The ceilings' rivals, with their operands and right answers.
#include "gpukit/harness/describe.hpp"
#include "gpukit/harness/registry.hpp"
#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/folds.hpp"
#include "gpukit/simd/peak.hpp"
#include "workloads/ceilings/ceilings.hpp"

namespace gpukit::ceilings {
namespace {

Operation operation_of(const std::string& rival) {
  if (rival == "sum") return Operation::sum;
  if (rival == "dot") return Operation::dot;
  if (rival == "update") return Operation::increment;
  if (rival == "multiply_add") return Operation::multiply_add;
  if (rival.ends_with("fill") || rival == "memset") return Operation::fill;
  return rival.ends_with("add") ? Operation::add : Operation::copy;
}

reference::Expectation expectation_of(Operation operation, const Case& spec) {
  using reference::exactly;
  const reference::Pattern ordinary = reference::ordinary_values(spec.dtype, 2);
  switch (operation) {
    case Operation::sum:
      return reference::sum({spec.dtype, spec.shape});
    case Operation::dot:
      return reference::dot({spec.dtype, spec.shape});
    case Operation::fill:
      return elementwise(exactly<double, 0>([] { return fill_value; }), ordinary);
    case Operation::copy:
      return elementwise(exactly<double, 1>([](double x) { return x; }), ordinary);
    case Operation::add:
      return elementwise(exactly<double, 2>([](double x, double y) { return x + y; }), ordinary);
    case Operation::increment:
      return elementwise(exactly<double, 1>([](double x) { return x + 1; }), ordinary);
    case Operation::multiply_add:
      break;
  }
  // With whole numbers every step is exact, fused or not, and a missing one shows.
  const auto stepped = [](double x) { return x + simd::chain_steps; };
  return elementwise(
      spec.dtype == DType::f32 ? exactly<float, 1>(stepped) : exactly<double, 1>(stepped),
      {reference::Pattern::Spread::whole, 0, 16});
}

Rival declare_operands(Declaration& declaration) {
  const Case& spec = declaration.spec();
  Rival rival{declaration.choice("kernel")};
  const Operation operation = rival.operation = operation_of(rival.name);
  MemoryKind from = spec.memory;
  MemoryKind to = spec.memory;
  // Always from or to pinned memory, which the copy engines reach without a stop on the way.
  if (rival.name == "h2d" || rival.name == "d2h") {
    if (!declaration.backend().is_device()) throw Unsupported("a CPU backend has no bus to cross");
    from = rival.name == "h2d" ? MemoryKind::pinned : MemoryKind::device;
    to = rival.name == "h2d" ? MemoryKind::device : MemoryKind::pinned;
  }

  const bool is_in_place = rival.name.starts_with("update");
  const bool is_fold = operation == Operation::sum || operation == Operation::dot;
  const bool has_two = operation == Operation::dot || operation == Operation::add;
  const std::size_t inputs = operation == Operation::fill ? 0 : has_two ? 2 : 1;
  for (std::size_t k = 1; k <= inputs; ++k) {
    const Access access = is_in_place && k == inputs ? Access::in_out : Access::in;
    declaration.add_operand(access, spec.dtype, spec.shape, from);
  }
  if (!is_in_place)
    declaration.add_operand(Access::out, spec.dtype, is_fold ? Extents{1} : spec.shape, to);
  rival.y = has_two ? 1 : 0;
  rival.out = declaration.operands.size() - 1;

  declaration.is_repeatable = true;
  declaration.expectation = expectation_of(operation, spec);
  if (operation == Operation::multiply_add) {
    declaration.flops = 2 * simd::chain_steps * reference::element_count(spec.shape);
    declaration.flop_dtype = spec.dtype;
  }
  return rival;
}

}  // namespace

void register_all(const std::function<void(Declaration&, const Rival&)>& declare_kernel) {
  const auto add = [&](const char* name, const char* description, std::vector<std::string> rivals,
                       std::vector<DType> dtypes = {DType::f64}) {
    WorkloadInfo info = describe(name, description,
                                 {choice_param("kernel", std::move(rivals), "Which rival runs")});
    info.role = Role::ceiling;
    info.is_searched = false;
    info.variants = {Variant::tuned};
    info.dtypes = std::move(dtypes);
    register_workload({std::move(info), [declare_kernel](Declaration& declaration) {
                         declare_kernel(declaration, declare_operands(declaration));
                       }});
  };
  add("ceiling.read", "The limit for reading", {"sum", "dot"});
  add("ceiling.write", "The limit for writing", {"fill", "streaming_fill", "memset"});
  add("ceiling.mixed", "The limit for reading and writing together",
      {"add", "update", "streaming_add", "streaming_copy", "copy", "vector_copy",
       "streaming_vector_copy", "update_add"});
  add("ceiling.transfer", "The limit for copies between host and GPU", {"h2d", "d2h"});
  add("ceiling.compute", "The limit for arithmetic", {"multiply_add"}, {DType::f32, DType::f64});
}

}  // namespace gpukit::ceilings
