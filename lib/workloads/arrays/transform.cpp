// transform.*: element-wise arithmetic.
#include "workloads/arrays/transform.hpp"

#include <cmath>

#include "gpukit/array/broadcast.hpp"

namespace gpukit::workloads {
namespace {

using reference::exactly;

/// x + y z may be fused or not, so its error is measured against the size of its terms.
template <class T>
reference::Formula multiply_add() {
  return reference::within_ulp<T, 3>(
      2, [](auto x, auto y, auto z) { return x + y * z; },
      [](auto x, auto y, auto z) { return std::abs(x) + std::abs(y * z); });
}

template <class T>
struct ScaleBody {
  T alpha;
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x) const { out = alpha * x; }
};

struct Scale {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const T alpha = bench.param("alpha");
    expect_formula(bench.declaration(), 2, exactly<T, 1>([alpha](auto x) { return alpha * x; }));
    transform_both_ways(bench, ScaleBody<T>{alpha}, op::Scale<T>{alpha}, bench.in());
  }
};

struct Square {
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x) const {
    out = x * x;
  }

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    expect_formula(bench.declaration(), 2, exactly<T, 1>([](auto x) { return x * x; }));
    transform_both_ways(bench, *this, op::Square{}, bench.in());
  }
};

struct Add {
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, const T& x, const T& y) const {
    out = x + y;
  }

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const auto x = bench.in();
    const auto y = bench.in();
    expect_formula(bench.declaration(), 1, exactly<T, 2>([](auto a, auto b) { return a + b; }));
    transform_both_ways(bench, *this, op::Add{}, x, y);
  }
};

template <class T>
struct TriadBody {
  T alpha;
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x, T y) const { out = x + alpha * y; }
};

struct Triad {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const T alpha = bench.param("alpha");
    if (std::abs(bench.declaration().real("alpha")) > 0x1p60 &&
        bench.declaration().choice("values") != "ordinary") {
      throw Unsupported("whether this alpha overflows these values depends on fusing");
    }
    const auto x = bench.in();
    const auto y = bench.in();
    expect_formula(bench.declaration(), 2,
                   reference::within_ulp<T, 2>(
                       2, [alpha](auto a, auto b) { return a + alpha * b; },
                       [alpha](auto a, auto b) { return std::abs(a) + std::abs(alpha * b); }));
    transform_both_ways(bench, TriadBody<T>{alpha}, op::Triad<T>{alpha}, x, y);
  }
};

struct Fma {
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x, T y, T z) const {
    out = x + y * z;
  }

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const auto x = bench.in();
    const auto y = bench.in();
    const auto z = bench.in();
    expect_formula(bench.declaration(), 2, multiply_add<T>());
    transform_both_ways(bench, *this, op::Fma{}, x, y, z);
  }
};

struct Broadcast {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    Extents column_shape = bench.shape();
    Extents row_shape(column_shape.size(), 1);
    std::swap(column_shape.back(), row_shape.back());
    const auto x = bench.in();
    const auto column = bench.in(column_shape);
    const auto row = bench.in(row_shape);
    const auto out = bench.out();
    expect_formula(bench.declaration(), 2, multiply_add<T>());
    plain::for_each(bench, Fma{}, out, x, column, row);
    bench.tuned([exec = Exec(), out = out.span(), x = x.span(), column = column.span(),
                 row = row.span()] { gpukit::broadcast(exec, out, op::Fma{}, x, column, row); });
  }
};

struct Increment {
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& x) const {
    x += 1;
  }

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const auto x = bench.in_out();
    expect_formula(bench.declaration(), 1, exactly<T, 1>([](auto before) { return before + 1; }));
    plain::for_each(bench, *this, x);
    bench.tuned([exec = Exec(), x = x.span()] { gpukit::transform(exec, x, op::Offset<T>{1}, x); });
  }
};

template <class T>
struct AddPosition {
  KOKKOS_INLINE_FUNCTION T operator()(const KernelContext& context, T x) const {
    return x + static_cast<T>(context.index);
  }
};

struct WithContext {
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index i, T& out, T x) const {
    out = x + static_cast<T>(i);
  }

  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    if (Bench<Exec, T>::dtype == DType::i32 && bench.size() > Index{1} << 30) {
      throw Unsupported("adding positions this large would overflow i32");
    }
    expect_formula(bench.declaration(), 1,
                   exactly<T, 1>([](Index i, auto x) { return x + static_cast<T>(i); }));
    transform_both_ways(bench, *this, AddPosition<T>{}, bench.in());
  }
};

ParamInfo alpha_param() { return real_param("alpha", 3, "The factor"); }

const Register<Scale, Numbers> transform_scale(transformation("transform.scale", "out = alpha x",
                                                              {alpha_param()}));
const Register<Square, Numbers> transform_square(transformation("transform.square", "out = x x"));
const Register<Add, AllTypes> transform_add(transformation("transform.add", "out = x + y"));
const Register<Triad, Numbers> transform_triad(transformation("transform.triad",
                                                              "out = x + alpha y",
                                                              {alpha_param()}));
const Register<Fma, Numbers> transform_fma(transformation("transform.fma", "out = x + y z"));
const Register<Broadcast, Numbers> transform_broadcast(
    transformation("transform.broadcast", "out = x + column row, with both stretched"));
const Register<Increment, NumbersAndBytes> transform_increment(
    transformation("transform.increment", "x = x + 1, in place"));
const Register<WithContext, Numbers> transform_context(
    transformation("transform.context", "out = x + the position that the kernel's context gives"));

}  // namespace
}  // namespace gpukit::workloads
