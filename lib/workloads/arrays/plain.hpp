// The `plain` variant: views, range policies and built-in reducers, as Kokkos's users write them.
#pragma once

#include <optional>
#include <string>

#include "gpukit/backend/bench.hpp"
#include "workloads/arrays/walks.hpp"

namespace gpukit::plain {

template <class Walk, class Body>
struct ForEach {
  Walk walk;
  Body body;
  KOKKOS_INLINE_FUNCTION void operator()(Index item) const { walk.visit(item, body); }
};

template <class Body, class Numbers, class... Matrices>
struct ForEachInMatrix;

template <class Body, std::size_t... K, class... Matrices>
struct ForEachInMatrix<Body, std::index_sequence<K...>, Matrices...> : Slot<K, Matrices>... {
  Body body;
  Index columns;

  template <class... Buffers>
  ForEachInMatrix(const Body& each, const Grid& grid, const Buffers&... operands)
      : Slot<K, Matrices>{operands.matrix(grid.extents, grid.strides[K])}...,
        body(each),
        columns(grid.columns) {}

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    body(i * columns + j, view_of<K>(*this)(i, j)...);
  }
};

/// Makes the plain kernel one `parallel_for`.
template <class Exec, class T, class Policy, class Functor>
void launch(Bench<Exec, T>& bench, const Policy& policy, const Functor& kernel, const char* path) {
  const std::string& label = bench.label();
  bench.plain([&label, policy, kernel] { Kokkos::parallel_for(label, policy, kernel); }, path);
}

/// `body(index, elements...)` at each position of the first operand.
template <class Exec, class T, class Body, class... U>
void for_each(Bench<Exec, T>& bench, const Body& body, const Buffer<Exec, U>&... operands) {
  const Grid grid = merged_grid({&operands.placement()...});
  if (grid.rank == 2) {
    using RowMajor = Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
    using Policy = Kokkos::MDRangePolicy<Exec, RowMajor, Kokkos::IndexType<Index>>;
    using Functor = ForEachInMatrix<Body, std::index_sequence_for<U...>,
                                    typename Buffer<Exec, U>::MatrixView...>;
    const Policy policy({Index{0}, Index{0}}, {grid.rows, grid.columns});
    return launch(bench, policy, Functor(body, grid, operands...), "mdrange");
  }
  const auto use = [&](auto walk, const char* path) {
    launch(bench, Range<Exec>(0, walk.items), ForEach<decltype(walk), Body>{walk, body}, path);
  };
  with_walk(use, operands...);
}

// A fold has a Kokkos `Reducer`, `operator()(index, value&, elements...)`, and
// `finish(value, first index, length)`, which gives the result.

template <class Walk, class Fold>
struct FoldItems {
  using value_type = typename Fold::Reducer::value_type;
  Walk walk;
  KOKKOS_INLINE_FUNCTION void operator()(Index item, value_type& value) const {
    walk.visit(item, Fold{}, value);
  }
};

template <class Fold, class Exec, class T, class Result, class... U>
void reduce(Bench<Exec, T>& bench, Result* result, const Buffer<Exec, U>&... inputs) {
  const std::string& label = bench.label();
  const Index length = bench.size();
  const auto use = [&](auto walk, const char* path) {
    const FoldItems<decltype(walk), Fold> kernel{walk};
    const auto run = [&label, kernel, result, length] {
      typename Fold::Reducer::value_type value;
      Kokkos::parallel_reduce(label, Range<Exec>(0, kernel.walk.items), kernel,
                              typename Fold::Reducer(value));
      *result = Fold::finish(value, 0, length);
    };
    bench.plain(run, path);
  };
  with_walk(use, inputs...);
}

struct Assign {
  template <class T, class Out>
  KOKKOS_INLINE_FUNCTION void operator()(Index, const T& value, Out& out) const {
    out = value;
  }
};

template <class Lines, class Outputs, class Fold>
struct FoldLines {
  Lines lines;
  Outputs outputs;
  typename Fold::Reducer::value_type identity;

  KOKKOS_INLINE_FUNCTION void operator()(Index line) const {
    auto value = identity;
    lines.visit(line, Fold{}, value);
    const auto result = Fold::finish(value, line * lines.grid.columns, lines.grid.columns);
    outputs.visit(line, Assign{}, result);
  }
};

/// One work item for each line along `dim`.
template <class Fold, class Exec, class T, class Result, class... U>
void reduce_along(Bench<Exec, T>& bench, int dim, const Buffer<Exec, Result>& out,
                  const Buffer<Exec, U>&... inputs) {
  typename Fold::Reducer::value_type identity;
  typename Fold::Reducer(identity).init(identity);
  const FoldLines<RowWalkOf<Exec, U...>, RowWalkOf<Exec, Result>, Fold> kernel{
      line_walk(dim, inputs...), {merged_grid({&out.placement()}), 1, out.view()}, identity};
  launch(bench, Range<Exec>(0, kernel.lines.items), kernel, "range-lines");
}

// A scan's step has a `value_type`, `identity()`, `combine(a, b)`, and
// `operator()(index, partial&, is_final, elements...)`.

template <class Walk, class Step>
struct ScanItems {
  using value_type = typename Step::value_type;
  /// Before 3.7, Kokkos silently adds unless `join` is volatile; later it refuses one that is.
  using Joined = std::conditional_t<(KOKKOS_VERSION < 30700), volatile value_type, value_type>;

  Walk walk;
  Step step;

  KOKKOS_INLINE_FUNCTION void init(value_type& partial) const { partial = Step::identity(); }
  KOKKOS_INLINE_FUNCTION void join(Joined& partial, const Joined& other) const {
    partial = Step::combine(value_type(partial), value_type(other));
  }
  KOKKOS_INLINE_FUNCTION void operator()(Index item, value_type& partial, bool is_final) const {
    walk.visit(item, step, partial, is_final);
  }
};

template <class Walk, class Step>
struct ScanLines {
  Walk lines;
  Step step;
  KOKKOS_INLINE_FUNCTION void operator()(Index line) const {
    auto partial = Step::identity();
    const bool is_final = true;
    lines.visit(line, step, partial, is_final);
  }
};

/// A `parallel_scan` over everything, or one work item for each line along `dim`.
template <class Exec, class T, class Step, class... U>
void scan(Bench<Exec, T>& bench, std::optional<int> dim, const Step& step,
          const Buffer<Exec, U>&... operands) {
  if (dim) {
    const ScanLines<RowWalkOf<Exec, U...>, Step> kernel{line_walk(*dim, operands...), step};
    return launch(bench, Range<Exec>(0, kernel.lines.items), kernel, "range-lines");
  }
  const std::string& label = bench.label();
  const auto use = [&](auto walk, const char* path) {
    const ScanItems<decltype(walk), Step> kernel{walk, step};
    bench.plain(
        [&label, kernel] {
          Kokkos::parallel_scan(label, Range<Exec>(0, kernel.walk.items), kernel);
        },
        path);
  };
  with_walk(use, operands...);
}

/// x > 0, where a complex number counts by its real part.
template <class T>
KOKKOS_INLINE_FUNCTION bool is_positive(const T& x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return x > 0;
  } else {
    return x.real() > 0;
  }
}

}  // namespace gpukit::plain
