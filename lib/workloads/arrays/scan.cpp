// scan.*: running sums and products.
#include "gpukit/array/scan.hpp"

#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {
namespace {

template <class T, bool Multiplies>
struct PrefixStep {
  using value_type = Total<T>;
  value_type start;
  bool exclusive;

  KOKKOS_INLINE_FUNCTION static value_type identity() { return value_type(Multiplies ? 1 : 0); }
  KOKKOS_INLINE_FUNCTION static value_type combine(const value_type& a, const value_type& b) {
    return Multiplies ? a * b : a + b;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index, value_type& partial, bool is_final, value_type& out,
                                         const T& x) const {
    const value_type before = partial;
    partial = combine(before, x);
    if (is_final) out = combine(start, exclusive ? before : partial);
  }
};

template <bool Multiplies>
struct Scan {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    using Out = Total<T>;
    const reference::Fold fold = fold_of(bench.declaration());
    const Out start = bench.template param<Out>("init");
    reference::Prefix prefix{bench.declaration().flag("exclusive")};
    if constexpr (std::is_integral_v<T>) {
      prefix.integer_init = start;
    } else {
      prefix.init = std::real(bench.template param<reference::HostType<T>>("init"));
    }
    bench.expect(Multiplies ? prefix_product(fold, prefix) : prefix_sum(fold, prefix));

    const auto x = bench.in();
    const auto out = bench.template out<Out>();
    plain::scan(bench, fold.dim, PrefixStep<T, Multiplies>{start, prefix.exclusive}, out, x);
    const ScanOptions options{fold.dim.value_or(all_dims), prefix.exclusive};
    bench.tuned([exec = Exec(), out = out.span(), x = x.span(), options, start] {
      if constexpr (Multiplies) {
        gpukit::cumprod(exec, out, x, options, start);
      } else {
        gpukit::cumsum(exec, out, x, options, start);
      }
    });
  }
};

WorkloadInfo prefixes(const char* name, const char* description, double identity,
                      const std::vector<Values>& unusual) {
  const ParamInfo exclusive{"exclusive", ParamKind::boolean, false,
                            "Whether a prefix stops before its own element"};
  return built_in(name, description,
                  {dim_param(), exclusive, real_param("init", identity, "The start value"),
                   values_param(unusual)});
}

const Register<Scan<false>, AllTypes> scan_sum(
    prefixes("scan.sum", "The running sum of x", 0, {Values::nan, Values::infinite, Values::tiny}));
const Register<Scan<true>, Numbers> scan_prod(prefixes("scan.prod", "The running product of x", 1,
                                                       {Values::nan, Values::infinite}));

}  // namespace
}  // namespace gpukit::workloads
