// Checks operands, and plans the loops of element-wise operations, reductions and scans.
#include "gpukit/array/detail/plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "gpukit/array/detail/overlap.hpp"
#include "gpukit/core/error.hpp"

namespace gpukit::detail {
namespace {

[[noreturn]] void refuse(const char* label, const std::string& reason) {
  throw Error(std::string(label) + ": " + reason);
}

std::string spell(const Mapping& mapping) { return to_string(shape_of(mapping)); }

[[noreturn]] void refuse_memory(const char* label, bool on_gpu) {
  refuse(label, on_gpu ? "a GPU cannot access ordinary host memory; copy it to an array first"
                       : "a host backend cannot access a GPU's device memory; copy it first");
}

void require_reachable(const char* label, const Operand& operand, bool on_gpu) {
  const bool reachable = on_gpu ? operand.memory.of_gpu : operand.memory.host_can_reach();
  if (!reachable && operand.mapping->size != 0) refuse_memory(label, on_gpu);
}

bool stretches_to(const Mapping& input, const Mapping& target) {
  const int missing = target.rank - input.rank;
  if (missing < 0) return false;
  for (int dim = 0; dim < input.rank; ++dim) {
    const Index extent = input.extents[dim];
    if (extent != 1 && extent != target.extents[dim + missing]) return false;
  }
  return true;
}

void record(Plan& plan, const char* label, std::span<const Operand> operands) {
  plan.label = label;
  plan.flat = true;
  plan.bytes = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    plan.origin[k] = operands[k].data;
    plan.element_bytes[k] = operands[k].element_bytes;
    plan.bytes += operands[k].mapping->size * operands[k].element_bytes;
    plan.flat = plan.flat && operands[k].mapping->dense;
  }
}

/// The steps that all plans share, once the shapes are known to fit.
void prepare(Plan& plan, const Operation& operation, bool allows_in_place) {
  const Operand& out = operation.operands[0];
  plan.in_place = false;
  plan.empty = out.mapping->size == 0;
  if (plan.empty) return;
  for (const Operand& operand : operation.operands) {
    require_reachable(operation.label, operand, operation.on_gpu);
  }
  if (!out.mapping->dense && may_overlap_itself(*out.mapping)) {
    refuse(operation.label, "the output's strides let its own elements overlap");
  }
  for (Operand& in : operation.operands.subspan(1)) {
    if (in.mapping->size == 0 || !may_overlap(out, in)) continue;
    if (allows_in_place && same_elements(out, in)) {
      plan.in_place = true;
    } else {
      operation.snapshot(in);
    }
  }
  record(plan, operation.label, operation.operands);
}

/// Of a dimension counted from the last; 0 where the operand stretches.
Index stride_from_end(const Operand& operand, int from_end) {
  const Mapping& mapping = *operand.mapping;
  const int dim = mapping.rank - 1 - from_end;
  return dim < 0 || mapping.extents[dim] == 1 ? 0 : mapping.strides[dim] * operand.element_bytes;
}

void add_dimension(Walk& walk, std::span<const Operand> operands, Index extent, int from_end) {
  Index strides[max_operands];
  for (int k = 0; k < walk.operands; ++k) strides[k] = stride_from_end(operands[k], from_end);
  walk.wrap_in(extent, strides);
}

bool is_flat(const Walk& walk, const Plan& plan, int first_operand) {
  return walk.rank == 1 &&
         std::equal(plan.element_bytes + first_operand, plan.element_bytes + walk.operands,
                    walk.strides[0] + first_operand);
}

/// Walks in row-major order if `ordered`, and else in the order of the first operand's memory.
void lay_out(ElementPlan& plan, std::span<const Operand> operands, bool ordered) {
  const Mapping& first = *operands[0].mapping;
  plan.walk.reset_flat(operands, plan.flat ? first.size : 1);
  if (plan.flat) return;

  int order[max_rank];
  const auto spacing = [&](int from_end) {
    return std::abs(first.strides[first.rank - 1 - from_end]);
  };
  for (int from_end = 0; from_end < first.rank; ++from_end) {
    int place = from_end;
    for (; !ordered && place > 0 && spacing(order[place - 1]) > spacing(from_end); --place) {
      order[place] = order[place - 1];
    }
    order[place] = from_end;
  }
  for (int i = 0; i < first.rank; ++i) {
    add_dimension(plan.walk, operands, first.extents[first.rank - 1 - order[i]], order[i]);
  }
  plan.flat = is_flat(plan.walk, plan, 0);
}

/// Every operand has the rank of the first input, or stretches to it.
void lay_out(LinePlan& plan, std::span<const Operand> operands, int along, int first_flat) {
  const Mapping& in = *operands[1].mapping;
  const bool whole = plan.flat && (along == all_dims || in.rank == 1);
  plan.lanes.reset_flat(operands, 1);
  plan.line.reset_flat(operands, whole ? in.size : 1);
  if (whole) return;
  for (int dim = in.rank - 1; dim >= 0; --dim) {
    Walk& walk = along == all_dims || along == dim ? plan.line : plan.lanes;
    add_dimension(walk, operands, in.extents[dim], in.rank - 1 - dim);
  }
  plan.flat = plan.lanes.size == 1 && is_flat(plan.line, plan, first_flat);
}

/// Whether `out` has the shape of `in`, with `along` dropped or kept as 1.
bool is_reduced(const Mapping& out, const Mapping& in, int along) {
  if (along == all_dims || in.rank == 1) return out.size == 1;
  const bool kept = out.rank == in.rank;
  if (kept ? out.extents[along] != 1 : out.rank != in.rank - 1) return false;
  for (int dim = 0; dim < in.rank; ++dim) {
    const int out_dim = kept || dim < along ? dim : dim - 1;
    if (dim != along && out.extents[out_dim] != in.extents[dim]) return false;
  }
  return true;
}

/// The output of a reduction, with the reduced dimension kept as 1.
Mapping with_kept_dimension(const Mapping& out, const Mapping& in, int along) {
  if (out.size == 1) return {.rank = 0, .size = 1};
  Mapping kept = out;
  if (out.rank == in.rank) return kept;
  for (int dim = kept.rank++; dim > along; --dim) {
    kept.extents[dim] = out.extents[dim - 1];
    kept.strides[dim] = out.strides[dim - 1];
  }
  kept.extents[along] = 1;
  return kept;
}

}  // namespace

bool LinePlan::lanes_interleave() const {
  return lanes.size > 1 && std::abs(lanes.strides[0][1]) < std::abs(line.strides[0][1]);
}

void require_same_shape(const char* label, const Mapping& expected, const Mapping& got) {
  if (same_extents(expected, got)) return;
  refuse(label, "shapes " + spell(expected) + " and " + spell(got) + " differ");
}

ElementPlan plan_elements(const Operation& operation, ElementRules rules) {
  const Mapping& out = *operation.operands[0].mapping;
  bool stretched = false;
  for (const Operand& in : operation.operands.subspan(1)) {
    if (same_extents(out, *in.mapping)) continue;
    if (!rules.stretch) require_same_shape(operation.label, out, *in.mapping);
    if (!stretches_to(*in.mapping, out)) {
      refuse(operation.label, "shape " + spell(*in.mapping) + " does not stretch to " + spell(out));
    }
    stretched = true;
  }
  ElementPlan plan;
  prepare(plan, operation, true);
  if (plan.empty) return plan;
  plan.flat = plan.flat && !stretched;
  lay_out(plan, operation.operands, rules.ordered);
  return plan;
}

ElementPlan plan_search(const char* label, const Operand& input, bool on_gpu) {
  require_reachable(label, input, on_gpu);
  ElementPlan plan;
  plan.in_place = false;
  plan.empty = input.mapping->size == 0;
  record(plan, label, {&input, 1});
  lay_out(plan, {&input, 1}, true);
  return plan;
}

LinePlan plan_reduction(const Operation& operation, int dim, bool needs_elements) {
  const char* label = operation.label;
  Operand& out = operation.operands[0];
  const Mapping& in = *operation.operands[1].mapping;
  if (dim != all_dims) require_dim(in, dim, label);
  for (const Operand& other : operation.operands.subspan(2)) {
    require_same_shape(label, in, *other.mapping);
  }
  if (!is_reduced(*out.mapping, in, dim)) {
    refuse(label, "the output has shape " + spell(*out.mapping) + ", but the result has " +
                      to_string(reduced_shape(label, in, dim)));
  }
  if (needs_elements && in.size == 0 && out.mapping->size != 0) {
    refuse(label, "there is no answer for no elements, and the shape is " + spell(in));
  }
  LinePlan plan;
  prepare(plan, operation, false);
  if (plan.empty) return plan;

  const Mapping kept = with_kept_dimension(*out.mapping, in, dim);
  const Mapping* given = std::exchange(out.mapping, &kept);
  lay_out(plan, operation.operands, dim, 1);
  out.mapping = given;
  // The output stays put along a line, and the inputs of empty lines may be null.
  plan.line.strides[0][0] = 0;
  if (in.size == 0) {
    for (auto& strides : plan.lanes.strides) std::fill(strides + 1, strides + max_operands, 0);
  }
  return plan;
}

LinePlan plan_scan(const Operation& operation, int dim) {
  const Mapping& in = *operation.operands[1].mapping;
  if (dim != all_dims) require_dim(in, dim, operation.label);
  require_same_shape(operation.label, *operation.operands[0].mapping, in);
  LinePlan plan;
  prepare(plan, operation, true);
  if (!plan.empty) lay_out(plan, operation.operands, dim, 0);
  return plan;
}

Shape broadcast_shape(std::span<const Operand> inputs) {
  Mapping result{.rank = 0};
  for (const Operand& in : inputs) result.rank = std::max(result.rank, in.mapping->rank);
  std::fill_n(result.extents, result.rank, 1);
  for (const Operand& in : inputs) {
    const Shape so_far = shape_of(result);
    Index* extents = result.extents + result.rank - in.mapping->rank;
    for (int dim = 0; dim < in.mapping->rank; ++dim) {
      if (extents[dim] == 1) extents[dim] = in.mapping->extents[dim];
    }
    if (!stretches_to(*in.mapping, result)) {
      refuse("gpukit::broadcast", "shapes " + to_string(so_far) + " and " + spell(*in.mapping) +
                                      " do not stretch to one another");
    }
  }
  return shape_of(result);
}

Shape reduced_shape(const char* label, const Mapping& input, int dim) {
  Shape shape;
  if (dim == all_dims) return shape;
  require_dim(input, dim, label);
  for (int other = 0; other < input.rank; ++other) {
    if (other != dim) shape.append(input.extents[other]);
  }
  return shape;
}

}  // namespace gpukit::detail
