// view.*: allocating and resizing Views, and indexing subviews and DynRankViews in kernels.
#include <Kokkos_DynRankView.hpp>
#include <algorithm>
#include <cstdlib>
#include <memory>

#include "workloads/idioms/matrix.hpp"

namespace gpukit::idioms {

struct AllocateView {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    if (bench.spec().memory != MemoryKind::device) throw Unsupported("it allocates device memory");
    const int n = count_of(bench.declaration());
    Product* product = bench.product(Product::Kind::array, bench.shape(), MemoryKind::device);
    bench.expect(reference::exactly<double, 0>([] { return 0; }));
    bench.plain([&label = bench.label(), n, product] {
      const typename Bench<Exec, double>::template View<double*, void> view(label, n);
      product->hand_over(view, view.data(), n);
    });
    set_raw_kernel(bench.declaration(), [n, product] {
      const std::shared_ptr<void> zeros(std::calloc(n + 1, sizeof(double)), std::free);
      if (!zeros) throw std::bad_alloc();
      product->hand_over(zeros, zeros.get(), n);
    });
  }
};

/// To one row more and one column fewer, and back. The lost column returns as zeros.
struct ResizeView {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const Sides sides = sides_of(bench.declaration());
    if (sides.rows < 1 || sides.columns < 2) throw Unsupported("it needs a row of two columns");
    const auto x = matrix_input(bench);
    const auto out = bench.output("out", view_of<double*>(bench.size()));
    bench.bytes(0, 0);
    bench.reference([x = x.data(), out = out.data(), sides](const HostViews& host) {
      const double* from = &host(x);
      double* to = &host(out);
      for (int i = 0; i < sides.rows * sides.columns; ++i) {
        to[i] = (i + 1) % sides.columns == 0 ? 0 : from[i];
      }
    });
    using Flat = typename Bench<Exec, double>::template View<double*, void>;
    bench.plain([=] {
      auto view = x;
      Kokkos::resize(view, sides.rows + 1, sides.columns - 1);
      Kokkos::resize(view, sides.rows, sides.columns);
      Kokkos::deep_copy(out, Flat(view.data(), view.size()));
    });
  }
};

struct SubviewInKernel {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const Sides sides = sides_of(bench.declaration());
    const auto x = matrix_input(bench);
    const auto sums = bench.output("sums", view_of<double*>(sides.rows));
    expect_row_sums(bench.declaration(), x.data(), sums.data());
    time_range(
        bench, sides.rows, KOKKOS_LAMBDA(int i) {
          const auto row = Kokkos::subview(x, i, Kokkos::ALL);
          double sum = 0;
          for (int j = 0; j < row.extent_int(0); ++j) sum += row(j);
          sums(i) = sum;
        });
  }
};

struct DynamicRank {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const Sides sides = sides_of(bench.declaration());
    const auto x = matrix_input(bench);
    const auto sums = bench.output("sums", view_of<double*>(sides.rows));
    expect_row_sums(bench.declaration(), x.data(), sums.data());
    const Kokkos::DynRankView<double, Kokkos::LayoutRight, Exec> any_rank(x.data(), sides.rows,
                                                                          sides.columns);
    time_range(
        bench, sides.rows, KOKKOS_LAMBDA(int i) {
          double sum = 0;
          for (int j = 0; j < sides.columns; ++j) sum += any_rank(i, j);
          sums(i) = sum;
        });
  }
};

namespace {

WorkloadInfo allocating(WorkloadInfo info) {
  info.fresh_process = true;
  return info;
}

const Register<AllocateView, double> view_allocate(
    allocating(idiom({.name = "view.allocate",
                      .description = "Construct a View of zeros, and release it",
                      .shape = {256},
                      .variants = plain_and_raw})));
const Register<ResizeView, double> view_resize(
    allocating(idiom({.name = "view.resize",
                      .description = "Resize a matrix and back, and copy it out",
                      .shape = {60, 50}})));
const Register<SubviewInKernel, double> view_subview(
    idiom({.name = "view.subview",
           .description = "Sum each short row through a subview",
           .shape = {4000, 4},
           .variants = plain_and_raw}));
const Register<DynamicRank, double> view_dynamic(
    idiom({.name = "view.dynamic",
           .description = "Sum each short row of a DynRankView",
           .shape = {4000, 4},
           .variants = plain_and_raw}));

}  // namespace
}  // namespace gpukit::idioms
