// Checks an operation's operands, and lays out its loops. Nothing here depends on a type.
#pragma once

#include <cstdlib>
#include <span>

#include "gpukit/array/detail/walk.hpp"

namespace gpukit::detail {

struct Operation {
  const char* label;            ///< Names it to Kokkos Tools, and in errors.
  std::span<Operand> operands;  ///< The output, then the inputs.
  bool on_gpu;
  /// Turns an input that the output would overwrite into a private copy.
  FunctionRef<void(Operand&)> snapshot;
};

/// What every plan knows. If `empty`, there is nothing to do and nothing else is set.
struct Plan {
  const char* label;
  bool empty;
  bool flat;      ///< One run of adjacent elements in every operand.
  bool in_place;  ///< The output is also an input.
  Index bytes;    ///< Read and written.
  char* origin[max_operands];
  int element_bytes[max_operands];
};

/// For operations where each output element depends on one element of each input.
struct ElementPlan : Plan {
  Walk walk;
};

struct ElementRules {
  bool stretch = false;  ///< Inputs broadcast to the output's shape.
  bool ordered = false;  ///< Positions in the walk must be row-major indices.
};

/// For reductions and scans: each of the `lanes` is one independent `line` of elements.
struct LinePlan : Plan {
  Walk lanes;
  Walk line;

  /// Whether neighbouring lanes lie closer in the first input than neighbours in a line.
  bool lanes_interleave() const {
    return lanes.size > 1 && std::abs(lanes.strides[0][1]) < std::abs(line.strides[0][1]);
  }
};

/// All of these throw `Error` for operands that do not fit.
ElementPlan plan_elements(const Operation& operation, ElementRules rules);
LinePlan plan_reduction(const Operation& operation, int dim, bool needs_elements);
LinePlan plan_scan(const Operation& operation, int dim);

/// For a search of one input, which is operand 0 of the plan.
ElementPlan plan_search(const char* label, const Operand& input, bool on_gpu);

void require_same_shape(const char* label, const Mapping& expected, const Mapping& got);

/// The shape to which all inputs stretch, with dimensions matched from the last.
Shape broadcast_shape(std::span<const Operand> inputs);

/// The input's shape without `dim`.
Shape reduced_shape(const char* label, const Mapping& input, int dim);

}  // namespace gpukit::detail
