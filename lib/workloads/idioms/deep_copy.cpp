// view.fill and view.copy: `deep_copy` of a value, and across layouts, at ranks 1 to 8.
#include "workloads/idioms/deep_copy.hpp"

#include <algorithm>
#include <cmath>

namespace gpukit::idioms {
namespace {

/// About as many elements as the case has. The extents differ, so that a loop which takes another
/// dimension's bound shows.
Extents unequal_extents(const Declaration& declaration) {
  Extents extents = {6, 2, 3, 4, 5, 7, 9, 8};
  extents.resize(static_cast<std::size_t>(declaration.real("rank")));
  const double scale = std::pow(1.0 * count_of(declaration) / reference::element_count(extents),
                                1.0 / extents.size());
  for (std::int64_t& extent : extents) {
    extent = scale == 0 ? 0 : std::max<std::int64_t>(std::llround(extent * scale), 1);
  }
  return extents;
}

double& element_at(const HostMemory& memory, const Operand& operand, Index index) {
  const reference::Placement& placement = operand.storage.placement;
  return static_cast<double*>(
      memory.find(operand.data()))[offset_of(placement, index) - placement.origin];
}

/// That `deep_copy` bounds dimension 3 by the extent of 2, and 4 by that of 3.
bool shows_rank_7_defect(const HostMemory& got, const Operand& out) {
  const Extents& shape = out.storage.placement.shape;
  for (Index index = 0; index < reference::element_count(shape); ++index) {
    const Extents at = reference::position_of(shape, index);
    const bool is_reached = at[3] < shape[2] && at[4] < shape[3];
    if ((element_at(got, out, index) == fill_value) != is_reached) return false;
  }
  return true;
}

Operand operand_of_rank(Declaration& declaration, Access access, const char* name,
                        StorageOrder order) {
  return declaration.add_operand(
      access, name, {element_type_of<double>(), unequal_extents(declaration), order}, {}, exact());
}

template <class Exec>
void set_deep_copy(Bench<Exec, double>& bench, const Operand& out, const Operand* from) {
  if (out.storage.placement.shape.size() <= highest_timed_rank) {
    return bench.plain(deep_copy_kernel<Exec, 1, highest_timed_rank>(out, from));
  }
  bench.declaration().why_untimed = "ranks above 3 are built only for checking";
  bench.plain(high_rank_kernel(bench.spec().backend, out, from));
}

Operand declare_fill(Declaration& declaration) {
  Operand out = operand_of_rank(declaration, Access::out, "out", StorageOrder::strided);
  const Extents& shape = out.storage.placement.shape;
  declaration.host_reference = [out,
                                count = reference::element_count(shape)](const HostMemory& host) {
    for (Index i = 0; i < count; ++i) element_at(host, out, i) = fill_value;
  };
  if (shape.size() == 7 && shape[2] < shape[4]) {
    expect_defect(declaration, 40400,
                  "deep_copy of a value into a rank-7 View with gaps mixes up its extents",
                  [out](const HostMemory& got) { return shows_rank_7_defect(got, out); });
  }
  set_raw_kernel(declaration,
                 [to = reinterpret_cast<double*>(out.data()),
                  count = reference::element_count(shape)] { std::fill_n(to, count, fill_value); });
  return out;
}

struct FillView {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    set_deep_copy(bench, declare_fill(bench.declaration()), nullptr);
  }
};

struct CopyView {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    Declaration& declaration = bench.declaration();
    const Operand x = operand_of_rank(declaration, Access::in, "x", StorageOrder::strided);
    const Operand out = operand_of_rank(declaration, Access::out, "out", StorageOrder::left);
    declaration.host_reference = [x, out](const HostMemory& host) {
      const Index count = reference::element_count(x.storage.placement.shape);
      for (Index i = 0; i < count; ++i) element_at(host, out, i) = element_at(host, x, i);
    };
    set_deep_copy(bench, out, &x);
  }
};

WorkloadInfo deep_copy_info(const char* name, const char* description,
                            std::vector<std::string> variants) {
  const ParamInfo rank =
      integer_param("rank", 2, "The View's rank, over which the shape's elements are spread", 1, 8);
  return idiom({.name = name,
                .description = description,
                .shape = {16384},
                .variants = std::move(variants),
                .params = {swept(rank, {1, 2, 3, 4, 5, 6, 7, 8})},
                .layouts = {Layout::contiguous, Layout::strided, Layout::window}});
}

const Register<FillView, double> view_fill(deep_copy_info("view.fill", "deep_copy of a value",
                                                          plain_and_raw));
const Register<CopyView, double> view_copy(
    deep_copy_info("view.copy", "deep_copy from row-major order into LayoutLeft", {"plain"}));

}  // namespace
}  // namespace gpukit::idioms
