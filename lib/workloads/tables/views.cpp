// check.view: `deep_copy` at high ranks, subviews, resizing and mirrors.
#include <algorithm>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

template <int Rank>
struct Stars {
  using Type = typename Stars<Rank - 1>::Type*;
};
template <>
struct Stars<0> {
  using Type = double;
};

/// A box of elements in an array, with its dimensions in any order, and perhaps with gaps.
struct Strided {
  Strided(Probe& probe, std::vector<int> shape, bool is_left) : extents(std::move(shape)) {
    const int rank = static_cast<int>(extents.size());
    const int first = is_left ? 0 : probe.between(0, rank - 1);
    const int step = is_left || probe.between(0, 1) == 0 ? 1 : rank - 1;
    const int gap = is_left ? -1 : probe.between(0, rank);
    Numbers strides(rank);
    for (int k = 0; k < rank; ++k) {
      const int d = (first + k * step) % rank;
      span += k == gap ? 1 : 0;
      layout.dimension[d] = extents[d];
      strides[d] = layout.stride[d] = span;
      span *= std::max(extents[d], 1);
      count *= extents[d];
    }
    if (!is_left) probe.note("strides", strides);
  }

  /// Of the `i`th element in row-major order.
  [[nodiscard]] std::size_t offset_of(int i) const {
    std::size_t offset = 0;
    for (std::size_t d = extents.size(); d-- > 0; i /= extents[d])
      offset += i % extents[d] * layout.stride[d];
    return offset;
  }

  std::vector<int> extents;
  Kokkos::LayoutStride layout;
  int span = 1;
  int count = 1;
};

template <class Exec, int Rank>
void check_deep_copy(Probe& probe, int copies) {
  using View = Kokkos::View<typename Stars<Rank>::Type, Kokkos::LayoutStride, Exec>;
  const Strided from(probe, probe.extents(Rank), false);
  if (copies) {
    const Strided to(probe, from.extents, true);
    const Numbers x = probe.whole("x", from.span, -99, 99);
    Kokkos::LayoutLeft left;
    std::copy_n(from.extents.begin(), Rank, left.dimension);
    double* out = probe.put<double>(filled(to.span));
    Kokkos::deep_copy(Kokkos::View<typename Stars<Rank>::Type, Kokkos::LayoutLeft, Exec>(out, left),
                      View(probe.put<double>(x), from.layout));
    Numbers expected = filled(to.span);
    for (int i = 0; i < from.count; ++i) expected[to.offset_of(i)] = x[from.offset_of(i)];
    return probe.expect("out", probe.get(out), expected);
  }

  const double value = probe.pick("value", -1, 1);
  // Room for a loop that takes another dimension's bound.
  const int room =
      from.span * (Rank == 7 ? 2 * *std::max_element(from.extents.begin(), from.extents.end()) : 1);
  double* out = probe.put<double>(filled(room));
  Kokkos::deep_copy(View(out, from.layout), value);
  const auto filled_in = [&](const Strided& box) {
    Numbers expected = filled(room);
    for (int i = 0; i < box.count; ++i) expected[box.offset_of(i)] = value;
    return expected;
  };
  const Numbers got = probe.get(out);
  probe.expect("out", got, filled_in(from));
  if (Rank == 7 && probe.found().mismatches > 0) {
    Strided reached = from;
    reached.extents[3] = from.extents[2], reached.extents[4] = from.extents[3];
    reached.count = from.count / std::max(from.extents[4], 1) * from.extents[2];
    known_defect(probe, 40400, got == filled_in(reached),
                 "deep_copy of a value into a rank-7 View with gaps mixes up its extents");
  }
}

template <class Exec>
using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Exec>;

/// Its elements, column by column.
template <class Exec, class View>
Numbers elements_of(Probe& probe, const View& view) {
  double* out = probe.put<double>(filled(view.size()));
  const int rows = static_cast<int>(view.extent(0));
  launch<Exec>(
      static_cast<int>(view.size()), KOKKOS_LAMBDA(int i) { out[i] = view(i % rows, i / rows); });
  return probe.get(out);
}

enum MatrixOp {
  matrix_allocate,
  matrix_resize,
  matrix_realloc,
  matrix_mirror,
  matrix_subview,
  matrix_element
};

template <class Exec>
void check_matrix(Probe& probe, int op) {
  const std::vector<int> e = probe.extents(2);
  const Numbers x = probe.whole("x", e[0] * e[1], 1, 99);
  Matrix<Exec> matrix("gpukit::check", e[0], e[1]);
  if (op != matrix_allocate)
    Kokkos::deep_copy(matrix, Matrix<Exec>(probe.put<double>(x), e[0], e[1]));

  // The part of `x` that is to be there, with zeros beyond it.
  int top = 0, left = 0, rows = e[0], columns = e[1];
  if (op == matrix_resize || op == matrix_realloc) {
    rows = probe.flag("same rows") ? e[0] : probe.pick("rows", 0, e[0] + 2);
    columns = probe.flag("same columns") ? e[1] : probe.pick("columns", 0, e[1] + 2);
    op == matrix_resize ? Kokkos::resize(matrix, rows, columns)
                        : Kokkos::realloc(matrix, rows, columns);
  } else if (op == matrix_mirror) {
    const auto mirror = Kokkos::create_mirror(matrix);
    Kokkos::deep_copy(mirror, matrix);
    Kokkos::deep_copy(matrix, 0.0);
    probe.expect("the mirror", {mirror.data(), mirror.data() + mirror.size()}, x);
    Kokkos::deep_copy(Exec(), matrix, mirror);
    Exec().fence();
  } else if (op >= matrix_subview) {
    top = probe.pick("top", 0, std::max(e[0] - 1, 0)),
    left = probe.pick("left", 0, std::max(e[1] - 1, 0));
    rows = probe.pick("rows", 0, e[0] - top), columns = probe.pick("columns", 0, e[1] - left);
    if (op == matrix_element && !x.empty()) {
      double element = 0;
      Kokkos::deep_copy(element, Kokkos::subview(matrix, top, left));
      probe.expect("the element", element, x[top + left * e[0]]);
    }
    matrix = Kokkos::subview(matrix, Kokkos::make_pair(top, top + rows),
                             Kokkos::make_pair(left, left + columns));
  }

  Numbers expected = filled(rows * columns, 0);
  for (int i = 0; i < rows * columns && op != matrix_allocate && op != matrix_realloc; ++i) {
    const int row = top + i % rows, column = left + i / rows;
    if (row < e[0] && column < e[1]) expected[i] = x[row + column * e[0]];
  }
  probe.expect("the extents", {Number(matrix.extent(0)), Number(matrix.extent(1))},
               {Number(rows), Number(columns)});
  probe.expect("the elements", elements_of<Exec>(probe, matrix), expected);
}

/// A plane of a box: one index, one range and one whole dimension.
template <class Exec>
void check_plane(Probe& probe, int /*which*/) {
  std::vector<int> e = probe.extents(3);
  e[1] = std::max(e[1], 1);
  const Numbers x = probe.whole("x", e[0] * e[1] * e[2], -99, 99);
  const Kokkos::View<double***, Kokkos::LayoutRight, Exec> box(probe.put<double>(x), e[0], e[1],
                                                               e[2]);
  const int at = probe.pick("index", 0, e[1] - 1);
  const int from = probe.pick("from", 0, std::max(e[2] - 1, 0)), to = probe.pick("to", from, e[2]);
  const Kokkos::View<double**, Kokkos::LayoutStride, Exec> plane =
      Kokkos::subview(box, Kokkos::ALL, at, Kokkos::make_pair(from, to));
  Numbers expected;
  for (int i = 0; i < e[0] * (to - from); ++i)
    expected.push_back(x[(i % e[0] * e[1] + at) * e[2] + from + i / e[0]]);
  probe.expect("the elements", elements_of<Exec>(probe, plane), expected);
}

struct Views {
  template <class Exec, int... Rank>
  static void add_ranks(Rows& rows) {
    (add_row(rows, "fill.rank" + std::to_string(Rank), 0, check_deep_copy<Exec, Rank>), ...);
    (add_row(rows, "copy.rank" + std::to_string(Rank), 0, check_deep_copy<Exec, Rank>), ...);
  }

  template <class Exec>
  static Rows rows() {
    Rows rows;
    // The idioms have the lower ranks.
    add_ranks<Exec, 4, 5, 6, 7, 8>(rows);
    for (const char* name :
         {"allocate", "resize", "realloc", "mirror", "subview", "subview.element"}) {
      add_row(rows, name, 0, check_matrix<Exec>);
    }
    add_row(rows, "subview.plane", 0, check_plane<Exec>);
    return rows;
  }
};

const RegisterTable<Views> views("check.view",
                                 "deep_copy at ranks 4 to 8, subviews, resizing and mirrors", 300);

}  // namespace gpukit::tables
