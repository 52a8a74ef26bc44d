// fault.*: element-wise kernels that are broken on purpose.
#include <cmath>
#include <limits>

#include "workloads/faults/fault.hpp"

namespace gpukit::workloads {
namespace {

enum class Slip {
  no_op,
  dropped_tail,
  duplicated_element,
  swapped_elements,
  overrun,
  underrun,
  changed_input,
  nan,
  infinity,
  last_bit,
  flushed_subnormals,
  lost_zero_sign,
};

/// out = x + x, but for the slip.
template <class T>
struct SlippingDouble {
  Slip slip;
  T* out;
  T* x;
  Index n;
  T nan = std::numeric_limits<T>::quiet_NaN();
  T infinity = std::numeric_limits<T>::infinity();
  T epsilon = std::numeric_limits<T>::epsilon();

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (slip == Slip::no_op || (slip == Slip::dropped_tail && i == n - 1)) return;
    const Index victim = n / 2;
    Index from = i;
    if (slip == Slip::duplicated_element && i == victim) from = victim - 1;
    if (slip == Slip::swapped_elements && i / 2 == victim / 2) from = i ^ 1;
    T value = x[from] + x[from];
    if (slip == Slip::flushed_subnormals && value * value == 0 && x[i] != 0) value *= 0;
    if (slip == Slip::lost_zero_sign && value == 0) value = 0;
    out[i] = value;
    if (i != victim) return;

    if (slip == Slip::overrun) out[n] = value;
    if (slip == Slip::underrun) out[-1] = value;
    if (slip == Slip::changed_input) x[i] = value;
    if (slip == Slip::nan) out[i] = nan;
    if (slip == Slip::infinity) out[i] = infinity;
    if (slip == Slip::last_bit) out[i] = value * (1 + epsilon);
  }
};

struct SlipInDoubling {
  Slip slip;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const bool needs_tiny = slip == Slip::flushed_subnormals || slip == Slip::lost_zero_sign;
    require_elements(bench.size(), needs_tiny ? 256 : 4);
    const auto x = bench.in();
    const auto out = bench.out();
    bench.expect(reference::elementwise(
        reference::exactly<T, 1>([](auto a) { return a + a; }),
        pattern_of(needs_tiny ? Values::tiny : Values::ordinary, bench.dtype, bench.size(), 1)));
    plain::launch(bench, Range<Exec>(0, bench.size()),
                  SlippingDouble<T>{slip, out.data(), x.data(), bench.size()}, "range");
  }
};

/// Copies rows, with the pitch and the row length that it is told.
template <class T>
struct CopyRows {
  T* out;
  const T* x;
  Index out_pitch;
  Index x_pitch;
  Index length;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    for (Index j = 0; j < length; ++j) out[row * out_pitch + j] = x[row * x_pitch + j];
  }
};

struct SlipInPitch {
  bool ignores_pitch;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index rows = bench.shape()[0];
    const Index columns = bench.shape()[1];
    require_elements(bench.size(), std::max<Index>(2 * columns, 2));
    const auto x = bench.in();
    const auto out = bench.out();
    bench.expect(reference::exactly<T, 1>([](auto a) { return a; }));
    const CopyRows<T> kernel{out.data(), x.data(), out.placement().strides[0],
                             ignores_pitch ? columns : x.placement().strides[0],
                             ignores_pitch ? columns : columns + 1};
    plain::launch(bench, Range<Exec>(0, rows), kernel, "range");
  }
};

template <class T>
struct IncrementTwice {
  T* x;
  Index victim;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { x[i] += i == victim ? 2 : 1; }
};

struct DoubleVisit {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 1);
    const auto x = bench.in_out();
    bench.expect(reference::exactly<T, 1>([](auto before) { return before + 1; }));
    plain::launch(bench, Range<Exec>(0, bench.size()),
                  IncrementTwice<T>{x.data(), bench.size() / 2}, "range");
  }
};

template <class T>
struct CopyWithShortIndex {
  T* out;
  const T* x;
  Index mask;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { out[i] = x[i & mask]; }
};

struct IndexWrap {
  int bits;

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), (Index{1} << bits) + 16);
    const auto x = bench.in();
    const auto out = bench.out();
    bench.expect(reference::exactly<T, 1>([](auto a) { return a; }));
    plain::launch(bench, Range<Exec>(0, bench.size()),
                  CopyWithShortIndex<T>{out.data(), x.data(), (Index{1} << bits) - 1}, "range");
  }
};

/// Like a vector sine that reduces its argument with too few digits of pi.
struct RoughSine {
  template <class T>
  struct Sines {
    T* out;
    const T* x;
    KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
      const T turn = 6.2831853F;
      out[i] = kokkos_math::sin(x[i] - turn * kokkos_math::trunc(x[i] / turn));
    }
  };

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 256);
    const auto x = bench.in();
    const auto out = bench.out();
    bench.expect(
        reference::elementwise(reference::within_ulp<T, 1>(5, [](auto a) { return std::sin(a); }),
                               pattern_of(Values::wide, bench.dtype, bench.size(), 1)));
    plain::launch(bench, Range<Exec>(0, bench.size()), Sines<T>{out.data(), x.data()}, "range");
  }
};

/// Allocates on the heap, and trusts it to be zero.
struct UnsetZeros {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    require_elements(bench.size(), 16);
    if (!is_host_backend<Exec>) throw Unsupported("a GPU's driver may really clear new memory");
    Product* product = bench.product(Product::Kind::array, bench.shape(), MemoryKind::device);
    bench.expect(reference::exactly<T, 0>([] { return 0; }));
    bench.plain([product, shape = Shape(bench.shape())] {
      const auto array = allocate<T>(Exec(), shape);
      product->hand_over(array, array.data(), array.size());
    });
  }
};

WorkloadInfo pitched_fault(const char* name, const char* description) {
  WorkloadInfo info = fault(name, description);
  info.layouts = {Layout::pitched};
  info.min_rank = info.max_rank = 2;
  return info;
}

const Register<SlipInDoubling, Reals> slips[] = {
    {fault("no_op", "Writes nothing"), {Slip::no_op}},
    {fault("dropped_tail", "Leaves the last element unwritten"), {Slip::dropped_tail}},
    {fault("duplicated_element", "Writes one element twice over"), {Slip::duplicated_element}},
    {fault("swapped_elements", "Exchanges two neighbours"), {Slip::swapped_elements}},
    {fault("overrun", "Writes one element past the end"), {Slip::overrun}},
    {fault("underrun", "Writes one element before the start"), {Slip::underrun}},
    {fault("changed_input", "Overwrites one element of its input"), {Slip::changed_input}},
    {fault("nan", "Writes one NaN"), {Slip::nan}},
    {fault("infinity", "Writes one infinity"), {Slip::infinity}},
    {fault("last_bit", "Rounds one element wrongly"), {Slip::last_bit}},
    {fault("flushed_subnormals", "Flushes subnormals to zero"), {Slip::flushed_subnormals}},
    {fault("lost_zero_sign", "Turns -0 into +0"), {Slip::lost_zero_sign}},
};
const Register<SlipInPitch, Reals> pitch_slips[] = {
    {pitched_fault("ignored_pitch", "Reads pitched rows as if they were dense"), {true}},
    {pitched_fault("padding_write", "Writes into each row's padding"), {false}},
};
const Register<IndexWrap, std::uint8_t> index_wraps[] = {
    {fault("index_wrap_31", "Keeps 31 bits of an index"), {31}},
    {fault("index_wrap_32", "Keeps 32 bits of an index"), {32}},
};
const Register<DoubleVisit, Reals> double_visit(fault("double_visit",
                                                      "Increments one element twice"));
const Register<RoughSine, Reals> rough_sine(fault("rough_sine", "Mishandles large arguments"));
const Register<UnsetZeros, Reals> unset_zeros(fault("unset_zeros", "Allocates without clearing"));

}  // namespace
}  // namespace gpukit::workloads
