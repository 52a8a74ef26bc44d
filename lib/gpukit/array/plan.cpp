// Checks operands, and plans the loops of element-wise operations, reductions and scans.
#include "gpukit/array/detail/plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "gpukit/array/detail/overlap.hpp"
#include "gpukit/core/error.hpp"

namespace gpukit::detail {
namespace {

// The messages are put together out of line, so that a call that fits pays nothing for them.

[[noreturn]] void refuse(const char* label, const std::string& reason) {
  throw Error(std::string(label) + ": " + reason);
}

std::string spell(const Mapping& mapping) { return to_string(shape_of(mapping)); }

/// Each `%` in the reason stands for the next of the shapes.
[[noreturn, gnu::noinline]] void refuse_shapes(const char* label, const char* reason,
                                               std::initializer_list<const Mapping*> shapes = {}) {
  std::string text = reason;
  for (const Mapping* shape : shapes) text.replace(text.find('%'), 1, spell(*shape));
  refuse(label, text);
}

[[noreturn, gnu::noinline]] void refuse_result(const char* label, const Mapping& out,
                                               const Mapping& in, int dim) {
  refuse(label, "the output has shape " + spell(out) + ", but the result has " +
                    to_string(reduced_shape(label, in, dim)));
}

void require_reachable(const char* label, const Operand& operand, bool on_gpu) {
  const bool reachable = on_gpu ? operand.memory.of_gpu : operand.memory.host_can_reach();
  if (reachable || operand.mapping->size == 0) return;
  refuse_shapes(label, on_gpu
                           ? "a GPU cannot access ordinary host memory; copy it to an array first"
                           : "a host backend cannot access a GPU's device memory; copy it first");
}

void require_alike(const char* label, const Mapping& expected, const Mapping& got) {
  if (!same_extents(expected, got))
    refuse_shapes(label, "shapes % and % differ", {&expected, &got});
}

void require_along(const char* label, const Mapping& in, int dim) {
  if (dim != all_dims && (dim < 0 || dim >= in.rank)) require_dim(in, dim, label);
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

// What follows is compiled for one, two and three operands, and for any number. Loops over a known
// few are unrolled, which small operations notice.

template <std::size_t N>
using Operands = std::span<Operand, N>;

template <std::size_t N>
void record(Plan& plan, const char* label, Operands<N> operands) {
  bool flat = true;
  Index bytes = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    plan.origin[k] = operands[k].data;
    plan.element_bytes[k] = operands[k].element_bytes;
    bytes += operands[k].mapping->size * operands[k].element_bytes;
    flat = flat && operands[k].mapping->dense;
  }
  plan.label = label;
  plan.flat = flat;
  plan.bytes = bytes;
}

/// The steps that all plans share, once the shapes are known to fit.
template <std::size_t N>
void prepare(Plan& plan, const Operation& operation, Operands<N> operands, bool allows_in_place) {
  const Operand& out = operands[0];
  plan.in_place = false;
  plan.empty = out.mapping->size == 0;
  if (plan.empty) return;
  for (const Operand& operand : operands) {
    require_reachable(operation.label, operand, operation.on_gpu);
  }
  if (!out.mapping->dense && may_overlap_itself(*out.mapping)) {
    refuse_shapes(operation.label, "the output's strides let its own elements overlap");
  }
  for (Operand& in : operands.template subspan<1>()) {
    if (in.mapping->size == 0 || !may_overlap(out, in)) continue;
    if (allows_in_place && same_elements(out, in)) {
      plan.in_place = true;
    } else {
      operation.snapshot(in);
    }
  }
  record(plan, operation.label, operands);
}

/// Of a dimension counted from the last; 0 where the operand stretches.
Index stride_from_end(const Operand& operand, int from_end) {
  const Mapping& mapping = *operand.mapping;
  const int dim = mapping.rank - 1 - from_end;
  return dim < 0 || mapping.extents[dim] == 1 ? 0 : mapping.strides[dim] * operand.element_bytes;
}

/// `stride_of(k)` is that of operand k.
template <std::size_t N, class StrideOf>
void add_dimension(Walk& walk, Operands<N> operands, Index extent, const StrideOf& stride_of) {
  if (extent == 1) return;
  Index strides[max_operands];
  for (std::size_t k = 0; k < operands.size(); ++k) strides[k] = stride_of(k);
  walk.wrap_in(extent, std::span<const Index, N>(strides, operands.size()));
}

template <std::size_t N>
bool is_flat(const Walk& walk, Operands<N> operands, std::size_t first_operand) {
  if (walk.rank > 1) return false;
  for (std::size_t k = first_operand; k < operands.size(); ++k) {
    if (walk.strides[0][k] != operands[k].element_bytes) return false;
  }
  return true;
}

/// Walks in row-major order if `ordered`, and else in the order of the first operand's memory.
template <std::size_t N>
void lay_out(ElementPlan& plan, Operands<N> operands, bool ordered) {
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
    add_dimension(plan.walk, operands, first.extents[first.rank - 1 - order[i]],
                  [&](std::size_t k) { return stride_from_end(operands[k], order[i]); });
  }
  plan.flat = is_flat(plan.walk, operands, 0);
}

/// All inputs have one shape. So has the output of a scan, while that of a reduction stays put
/// along a line, and may lack that dimension.
template <std::size_t N>
void lay_out(LinePlan& plan, Operands<N> operands, int along, bool reduces) {
  const Mapping& in = *operands[1].mapping;
  const bool whole = plan.flat && (along == all_dims || in.rank == 1);
  plan.lanes.reset_flat(operands, 1);
  plan.line.reset_flat(operands, whole ? in.size : 1);
  if (reduces) plan.line.strides[0][0] = 0;
  if (whole) return;
  const int dropped = in.rank - operands[0].mapping->rank;
  for (int dim = in.rank - 1; dim >= 0; --dim) {
    const bool in_line = along == all_dims || along == dim;
    add_dimension(in_line ? plan.line : plan.lanes, operands, in.extents[dim], [&](std::size_t k) {
      if (k == 0 && reduces && in_line) return Index{0};
      const int own_dim = k == 0 && dim > along ? dim - dropped : dim;
      return operands[k].mapping->strides[own_dim] * operands[k].element_bytes;
    });
  }
  plan.flat = plan.lanes.size == 1 && is_flat(plan.line, operands, reduces ? 1 : 0);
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

template <std::size_t N>
[[gnu::flatten]] ElementPlan plan_elements_of(const Operation& operation, ElementRules rules) {
  const Operands<N> operands(operation.operands);
  const Mapping& out = *operands[0].mapping;
  bool stretched = false;
  for (const Operand& in : operands.template subspan<1>()) {
    if (same_extents(out, *in.mapping)) continue;
    if (!rules.stretch) require_alike(operation.label, out, *in.mapping);
    if (!stretches_to(*in.mapping, out)) {
      refuse_shapes(operation.label, "shape % does not stretch to %", {in.mapping, &out});
    }
    stretched = true;
  }
  ElementPlan plan;
  prepare(plan, operation, operands, true);
  if (plan.empty) return plan;
  plan.flat = plan.flat && !stretched;
  lay_out(plan, operands, rules.ordered);
  return plan;
}

template <std::size_t N>
[[gnu::flatten]] LinePlan plan_reduction_of(const Operation& operation, int dim,
                                            bool needs_elements) {
  const Operands<N> operands(operation.operands);
  const char* label = operation.label;
  const Mapping& out = *operands[0].mapping;
  const Mapping& in = *operands[1].mapping;
  require_along(label, in, dim);
  for (const Operand& other : operands.template subspan<2>()) {
    require_alike(label, in, *other.mapping);
  }
  if (!is_reduced(out, in, dim)) refuse_result(label, out, in, dim);
  if (needs_elements && in.size == 0 && out.size != 0) {
    refuse_shapes(label, "there is no answer for no elements, and the shape is %", {&in});
  }
  LinePlan plan;
  prepare(plan, operation, operands, false);
  if (plan.empty) return plan;
  lay_out(plan, operands, dim, true);
  // The inputs of empty lines may be null.
  if (in.size == 0) {
    for (auto& strides : plan.lanes.strides) std::fill(strides + 1, strides + max_operands, 0);
  }
  return plan;
}

}  // namespace

void require_same_shape(const char* label, const Mapping& expected, const Mapping& got) {
  require_alike(label, expected, got);
}

ElementPlan plan_elements(const Operation& operation, ElementRules rules) {
  switch (operation.operands.size()) {
    case 1:
      return plan_elements_of<1>(operation, rules);
    case 2:
      return plan_elements_of<2>(operation, rules);
    case 3:
      return plan_elements_of<3>(operation, rules);
    default:
      return plan_elements_of<std::dynamic_extent>(operation, rules);
  }
}

ElementPlan plan_search(const char* label, const Operand& input, bool on_gpu) {
  require_reachable(label, input, on_gpu);
  Operand only[] = {input};
  ElementPlan plan;
  plan.in_place = false;
  plan.empty = input.mapping->size == 0;
  record(plan, label, std::span(only));
  lay_out(plan, std::span(only), true);
  return plan;
}

LinePlan plan_reduction(const Operation& operation, int dim, bool needs_elements) {
  if (operation.operands.size() == 2) return plan_reduction_of<2>(operation, dim, needs_elements);
  return plan_reduction_of<std::dynamic_extent>(operation, dim, needs_elements);
}

[[gnu::flatten]] LinePlan plan_scan(const Operation& operation, int dim) {
  const Operands<2> operands(operation.operands);
  const Mapping& in = *operands[1].mapping;
  require_along(operation.label, in, dim);
  require_alike(operation.label, *operands[0].mapping, in);
  LinePlan plan;
  prepare(plan, operation, operands, true);
  if (!plan.empty) lay_out(plan, operands, dim, false);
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
