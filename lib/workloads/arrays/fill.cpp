// fill.*: writing an array without reading one.
#include "gpukit/array/fill.hpp"

#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {
namespace {

template <class T>
struct SetValue {
  T value;
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out) const { out = value; }
};

struct FillValue {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const T value = bench.param("value");
    const auto expected = bench.template param<reference::HostType<T>>("value");
    const auto out = bench.out();
    bench.expect(reference::exactly<T, 0>([expected] { return expected; }));
    plain::for_each(bench, SetValue<T>{value}, out);
    bench.tuned([value, exec = Exec(), out = out.span()] { gpukit::fill(exec, out, value); });
  }
};

template <class T>
struct SetIndex {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, T& out) const { out = static_cast<T>(i); }
};

struct FillIota {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const auto out = bench.out();
    bench.expect(reference::exactly<T, 0>([](Index i) { return i; }));
    plain::for_each(bench, SetIndex<T>{}, out);
    bench.tuned([exec = Exec(), out = out.span()] { gpukit::iota(exec, out); });
  }
};

const Register<FillValue, AllTypes> fill_value(
    built_in("fill.value", "out = value", {real_param("value", 42, "What to write")}));
const Register<FillIota, NumbersAndBytes> fill_iota(
    built_in("fill.iota", "out = the element's row-major position"));

}  // namespace
}  // namespace gpukit::workloads
