// fault.*: reductions, scans and selections that are broken on purpose.
#include "workloads/arrays/find.hpp"
#include "workloads/faults/fault.hpp"

namespace gpukit::workloads {
namespace {

/// Adds the middle element `times` times, in a `float`.
template <class T>
struct UnevenSum {
  const T* x;
  Index victim;
  int times;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, float& total) const {
    total += static_cast<float>(i == victim ? times * x[i] : x[i]);
  }
};

struct SlipInSum {
  int times;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 64);
    const UnevenSum<T> kernel{bench.in().data(), bench.size() / 2, times};
    T* result = bench.result();
    bench.expect(reference::sum(fold_of(bench.declaration())));
    bench.plain([=, label = bench.label(), range = Range<Exec>(0, bench.size())] {
      float total = 0;
      Kokkos::parallel_reduce(label, range, kernel, total);
      *result = total;
    });
  }
};

template <class T>
struct GreatestOf {
  const T* x;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, T& greatest) const {
    if (x[i] > greatest) greatest = x[i];
  }
};

struct SlipInMaximum {
  bool starts_at_zero;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 2);
    const GreatestOf<T> kernel{bench.in().data()};
    T* result = bench.result();
    bench.expect(extreme_value(fold_of(bench.declaration()), reference::Extreme::maximum));
    const Range<Exec> range(0, bench.size() - (starts_at_zero ? 0 : 1));
    bench.plain([kernel, range, result, clamps = starts_at_zero, label = bench.label()] {
      Kokkos::parallel_reduce(label, range, kernel, Kokkos::Max<T>(*result));
      if (clamps && *result < 0) *result = 0;
    });
  }
};

/// A running sum in two chunks, the second of which starts again from zero.
template <class T>
struct ScanChunks {
  T* out;
  const T* x;
  Index n;
  KOKKOS_INLINE_FUNCTION void operator()(Index chunk) const {
    T partial = 0;
    for (Index i = chunk * n / 2; i < (chunk + 1) * n / 2; ++i) {
      partial += x[i];
      out[i] = partial;
    }
  }
};

struct LostCarry {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 2);
    const auto x = bench.in();
    const auto out = bench.out();
    bench.expect(reference::prefix_sum(fold_of(bench.declaration()), {}));
    plain::launch(bench, Range<Exec>(0, 2), ScanChunks<T>{out.data(), x.data(), bench.size()},
                  "range");
  }
};

struct ShiftIndex {
  Index* index;
  KOKKOS_INLINE_FUNCTION void operator()(Index) const { ++*index; }
};

struct SlipInFind {
  bool miscounts;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 16);
    const auto x = bench.in();
    Product* product =
        bench.template product<Index>(Product::Kind::list, {bench.size()}, MemoryKind::device);
    bench.expect(reference::find_positive(fold_of(bench.declaration()), 0.5));
    const plain::FlatWalkOf<Exec, T> walk(plain::merged_grid({&x.placement()}), x.view());
    bench.plain([walk, product, drops = miscounts, label = bench.label()] {
      const auto found = plain::find_positive<Exec>(label, walk);
      const Index count = found.size();
      if (!drops) {
        Kokkos::parallel_for(label, Range<Exec>(0, 1), ShiftIndex{found.data() + count / 2});
      }
      product->hand_over(found, found.data(), drops ? count - 1 : count);
    });
  }
};

const Register<SlipInSum, float> sum_slips[] = {
    {fault("sum_dropped_element", "Leaves one element out of a sum"), {0}},
    {fault("sum_duplicated_element", "Adds one element twice"), {2}},
};
const Register<SlipInSum, double> narrowed_accumulator(fault("narrowed_accumulator",
                                                             "Adds doubles in a float"),
                                                       {1});
const Register<SlipInMaximum, Reals> maximum_slips[] = {
    {fault("max_dropped_tail", "Leaves the last element out of a maximum"), {false}},
    {fault("max_from_zero", "Starts a maximum from 0"), {true}},
};
const Register<LostCarry, Reals> lost_carry(fault("lost_carry",
                                                  "Loses a scan's carry at the edge of a chunk"));
const Register<SlipInFind, float> find_slips[] = {
    {fault("wrong_indices", "Finds the right number of elements, and one wrong index"), {false}},
    {fault("wrong_count", "Finds one element too few"), {true}},
};

}  // namespace
}  // namespace gpukit::workloads
