// fault.*: kernels with named operands and a serial reference, broken as users' kernels break.
#include "gpukit/backend/kernel.hpp"
#include "workloads/faults/fault.hpp"

namespace gpukit::workloads {
namespace {

/// out = the sum of a cell's two neighbours along the first dimension, for `rows` rows from 1.
template <class Grid>
struct NeighbourSum {
  Grid out;
  Grid x;
  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    // Through pointers, since one fault's last row lies beyond the View.
    const Index plane = x.extent(1) * x.extent(2);
    for (Index at = (row + 1) * plane; at < (row + 2) * plane; ++at) {
      out.data()[at] = x.data()[at - plane] + x.data()[at + plane];
    }
  }
};

struct SlipInHalo {
  Index extra_rows;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index rows = bench.extent(0) - 2;
    require_elements(bench.size(), 3 * std::max<Index>(bench.extent(1) * bench.extent(2), 1));
    const auto grid = view_of<T***, Kokkos::LayoutRight>(bench.shape());
    const auto x = bench.input("x", grid);
    const auto out = bench.output("out", grid);
    const NeighbourSum<std::remove_const_t<decltype(x)>> kernel{out, x};
    bench.reference([=](const HostViews& host) {
      const auto from = host(x);
      const auto to = host(out);
      for (Index i = 1; i <= rows; ++i) {
        for (std::size_t j = 0; j < to.extent(1); ++j) {
          for (std::size_t k = 0; k < to.extent(2); ++k) {
            to(i, j, k) = from(i - 1, j, k) + from(i + 1, j, k);
          }
        }
      }
    });
    plain::launch(bench, Range<Exec>(0, rows + extra_rows), kernel, "range");
  }
};

enum class Lapse { second_output, dirty_scratch, read_past_end };

/// sum = x + y and difference = x - y, but for the lapse.
template <class T>
struct SumAndDifference {
  Lapse lapse;
  T* sum;
  T* difference;
  T* work;
  const T* x;
  const T* y;
  T zero;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (lapse != Lapse::dirty_scratch) work[i] = 0;
    work[i] += x[i];
    sum[i] = work[i] + y[i];
    if (lapse == Lapse::read_past_end) sum[i] += zero * x[i + 1];
    if (lapse != Lapse::second_output) difference[i] = x[i] - y[i];
  }
};

struct LapseInTwoOutputs {
  Lapse lapse;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    require_elements(n, 1);
    const auto line = view_of<T*>(n);
    const auto x = bench.input("x", line);
    const auto y = bench.input("y", line);
    const auto work = bench.scratch("work", line);
    const auto sum = bench.output("sum", line);
    const auto difference = bench.output("difference", line);
    bench.reference([=](const HostViews& host) {
      const auto a = host(x);
      const auto b = host(y);
      const auto plus = host(sum);
      const auto minus = host(difference);
      for (Index i = 0; i < n; ++i) {
        plus(i) = a(i) + b(i);
        minus(i) = a(i) - b(i);
      }
    });
    const SumAndDifference<T> kernel{lapse,    sum.data(), difference.data(), work.data(), x.data(),
                                     y.data(), 0};
    plain::launch(bench, Range<Exec>(0, n), kernel, "range");
  }
};

WorkloadInfo grid_fault(const char* name, const char* description) {
  WorkloadInfo info = fault(name, description);
  info.min_rank = info.max_rank = 3;
  return info;
}

const Register<SlipInHalo, float> halo_slips[] = {
    {grid_fault("halo_short", "Stops one cell before the halo"), {-1}},
    {grid_fault("halo_long", "Runs one cell into the halo"), {1}},
};
const Register<LapseInTwoOutputs, float> lapses[] = {
    {fault("second_output", "Leaves its second output unwritten"), {Lapse::second_output}},
    {fault("dirty_scratch", "Adds to scratch that it never cleared"), {Lapse::dirty_scratch}},
    {fault("read_past_end", "Multiplies an element past the end by 0"), {Lapse::read_past_end}},
};

}  // namespace
}  // namespace gpukit::workloads
