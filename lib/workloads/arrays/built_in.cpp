// The parameters that the built-in workloads share.
#include "workloads/arrays/built_in.hpp"

namespace gpukit::workloads {
namespace {

Values chosen_values(const Declaration& declaration) {
  if (!declaration.spec().params.contains("values")) return Values::ordinary;
  return parse_name<Values>("values", declaration.choice("values"));
}

std::optional<int> chosen_dim(const Case& spec) {
  const auto found = spec.params.find("dim");
  if (found == spec.params.end() || !std::holds_alternative<std::int64_t>(found->second)) return {};
  const std::int64_t dim = std::get<std::int64_t>(found->second);
  if (dim < 0 || dim >= std::ssize(spec.shape)) {
    throw Unsupported("shape " + shape_text(spec.shape) + " has no dimension " +
                      std::to_string(dim));
  }
  return static_cast<int>(dim);
}

}  // namespace

WorkloadInfo in_both_variants(std::string name, std::string description) {
  WorkloadInfo info = describe(std::move(name), std::move(description));
  info.variants = {Variant::plain, Variant::tuned};
  info.is_searched = false;
  return info;
}

WorkloadInfo built_in(std::string name, std::string description, std::vector<ParamInfo> params) {
  WorkloadInfo info = in_both_variants(std::move(name), std::move(description));
  info.layouts = {Layout::contiguous, Layout::pitched, Layout::strided, Layout::window};
  info.params = std::move(params);
  ParamInfo& offset = info.params.emplace_back(integer_param(
      "offset", 0, "Elements by which the first operand is misaligned; each next by one more", 0,
      4096));
  offset.meaning = ParamMeaning::offset;
  return info;
}

ParamInfo values_param(const std::vector<Values>& unusual) {
  ParamInfo param{"values", ParamKind::choice, std::string("ordinary"), "Which input values"};
  param.choices.emplace_back(name_of(Values::ordinary));
  for (const Values values : unusual) param.choices.emplace_back(name_of(values));
  return param;
}

ParamInfo dim_param() {
  ParamInfo dim = integer_param("dim", 0, "The dimension to run along", 0, max_rank - 1);
  dim.default_value = dim.choices.emplace_back("all");
  dim.meaning = ParamMeaning::dimension;
  return dim;
}

reference::Pattern inputs_of(const Declaration& declaration, int degree) {
  const Case& spec = declaration.spec();
  return pattern_of(chosen_values(declaration), spec.dtype, reference::element_count(spec.shape),
                    degree);
}

void expect_formula(Declaration& declaration, int degree, const reference::Formula& formula) {
  declaration.expectation = elementwise(formula, inputs_of(declaration, degree));
}

reference::Fold fold_of(const Declaration& declaration) {
  const Case& spec = declaration.spec();
  return {spec.dtype, spec.shape, chosen_dim(spec), chosen_values(declaration),
          promise_of(declaration)};
}

reference::Promise promise_of(const Declaration& declaration) {
  return declaration.spec().variant == Variant::tuned ? reference::Promise::array_library
                                                      : reference::Promise::kokkos;
}

}  // namespace gpukit::workloads
