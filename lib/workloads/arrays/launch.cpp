// launch.empty: the cost of starting a kernel.
#include "gpukit/array/fill.hpp"
#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {
namespace {

template <class T>
struct SignOn {
  T* token;
  KOKKOS_INLINE_FUNCTION void operator()(Index) const { *token = 1; }
};

/// A kernel that did nothing at all could not be checked, so this one leaves a token.
struct LaunchEmpty {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const auto token = bench.out({});
    bench.expect(reference::exactly<T, 0>([] { return 1; }));
    plain::launch(bench, Range<Exec>(0, 1), SignOn<T>{token.data()}, "range");
    bench.tuned([exec = Exec(), token = token.span()] { gpukit::fill(exec, token, 1); });
  }
};

const Register<LaunchEmpty, Numbers> launch_empty(
    in_both_variants("launch.empty", "Launch one work item, whatever the shape"));

}  // namespace
}  // namespace gpukit::workloads
