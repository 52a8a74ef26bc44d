// check.scatter: ScatterView, with each operation, duplication and contribution.
#include <Kokkos_ScatterView.hpp>
#include <algorithm>
#include <tuple>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

namespace scatter = Kokkos::Experimental;

enum ScatterOp { scatter_sum, scatter_prod, scatter_min, scatter_max };

/// A broken update of a minimum or a maximum has looped for ever on reals, and trapped on integers.
template <int Op>
using Cell = std::conditional_t<(Op < scatter_min), double, int>;

/// `way` chooses between the spellings of one update.
template <int Op, class Value>
KOKKOS_FUNCTION void scatter_term(Value value, Cell<Op> term, int way) {
  if constexpr (Op == scatter_sum) {
    if (way == 1) return value += term;
    if (way == 2) return value -= -term;
    if (way == 3 && term == 1) return ++value;
    if (way == 3 && term == -1) return --value;
    if (way == 4 && term == 1) return value++;
    if (way == 4 && term == -1) return value--;
  } else if constexpr (Op == scatter_prod) {
    if (way == 1) return value /= 1 / term;
    // In older releases an atomic product's `update` does not compile.
    if (way == 2 || KOKKOS_VERSION < 50200) return value *= term;
  }
  if constexpr (Op != scatter_prod || KOKKOS_VERSION >= 50200) value.update(term);
}

/// The terms, and what they make of a table's cells.
struct ScatterDraw {
  ScatterDraw(Probe& probe, int operation)
      : op(operation), rows(probe.pick("rows", 1, 7)), columns(probe.pick("columns", 1, 5)) {
    start = probe.whole("start", rows * columns, -9, 9);
    cells = probe.whole("cells", probe.n, 0, rows * columns - 1);
    terms = probe.whole("terms", probe.n, op == scatter_sum ? -2 : -99, op == scatter_sum ? 2 : 99);
    for (int i = 0; i < probe.n && op == scatter_prod; ++i) {
      terms[i] = (terms[i] < 0 ? -1 : 1) * (i < 20 ? 2 : 1);
    }
  }

  [[nodiscard]] Numbers after(int passes) const {
    Numbers table = start;
    for (std::size_t k = 0; k < passes * terms.size(); ++k) {
      Number& cell = table[static_cast<int>(cells[k % terms.size()])];
      const Number term = terms[k % terms.size()];
      const Number results[] = {cell + term, cell * term, std::min(cell, term),
                                std::max(cell, term)};
      cell = results[op];
    }
    return table;
  }

  int op, rows, columns;
  Numbers start, cells, terms;
};

template <int Op, class Scatter, bool IsLeft>
struct ScatterKernel {
  KOKKOS_FUNCTION void operator()(int i) const {
    auto access = view.access();
    const int row = IsLeft ? cells[i] % rows : cells[i] / columns;
    const int column = IsLeft ? cells[i] / rows : cells[i] % columns;
    scatter_term<Op>(access(row, column), terms[i], i % 5);
  }
  Scatter view;
  const int* cells;
  const Cell<Op>* terms;
  int rows, columns;
};

template <class Exec, int Op, class Layout, class... Options>
void check_scatter(Probe& probe, int /*which*/) {
  using Ops = std::tuple<scatter::ScatterSum, scatter::ScatterProd, scatter::ScatterMin,
                         scatter::ScatterMax>;
  using Scatter =
      scatter::ScatterView<Cell<Op>**, Layout, Exec, std::tuple_element_t<Op, Ops>, Options...>;
  const ScatterDraw draw(probe, Op);
  Kokkos::View<Cell<Op>**, Layout, Exec> table(probe.put<Cell<Op>>(draw.start), draw.rows,
                                               draw.columns);
  const bool has_own_cells = probe.flag("allocates");
  Scatter view = has_own_cells ? Scatter("gpukit::check", draw.rows, draw.columns) : Scatter(table);
  // Its own cells may start from 0, which suits only a sum.
  if (has_own_cells) view.reset();
  const ScatterKernel<Op, Scatter, std::is_same_v<Layout, Kokkos::LayoutLeft>> kernel{
      view, probe.put<int>(draw.cells), probe.put<Cell<Op>>(draw.terms), draw.rows, draw.columns};
  for (int pass = 1; pass <= 2; ++pass) {
    launch<Exec>(probe.n, kernel);
    scatter::contribute(table, view);
    const Numbers got = probe.get(table.data());
    probe.expect(pass == 1 ? "cells" : "cells after a reset", got, draw.after(pass));
    const bool is_atomic = (std::is_same_v<Options, scatter::ScatterAtomic> || ...);
    open_defect(probe, has_own_cells && is_atomic && got == draw.start,
                "contribute does nothing if a ScatterView has its own cells and is not duplicated");
    if (probe.found().mismatches > 0) return;
    view.reset_except(table);
  }
}

struct Scatters {
  template <class Exec, int Op, class Layout>
  static void add(Rows& rows, const std::string& name) {
    rows.push_back(
        {name + ".atomic", 0,
         check_scatter<Exec, Op, Layout, scatter::ScatterNonDuplicated, scatter::ScatterAtomic>});
    // A GPU has too many threads for a copy each.
    if constexpr (is_host_backend<Exec>) {
      rows.push_back(
          {name + ".duplicated", 0,
           check_scatter<Exec, Op, Layout, scatter::ScatterDuplicated, scatter::ScatterNonAtomic>});
    } else {
      rows.push_back({name + ".duplicated"});
    }
  }

  template <class Exec>
  static Rows rows() {
    Rows rows;
    add<Exec, scatter_sum, Kokkos::LayoutRight>(rows, "sum");
    add<Exec, scatter_prod, Kokkos::LayoutLeft>(rows, "prod");
    add<Exec, scatter_min, Kokkos::LayoutLeft>(rows, "min");
    add<Exec, scatter_max, Kokkos::LayoutRight>(rows, "max");
    return rows;
  }
};

const RegisterTable<Scatters> scatters("check.scatter", "ScatterView's operations and options",
                                       300);

}  // namespace gpukit::tables
