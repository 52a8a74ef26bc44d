// find.all: the positions of the elements above zero, in a new array.
#include "workloads/arrays/find.hpp"

#include "gpukit/array/find.hpp"
#include "gpukit/array/functors.hpp"
#include "workloads/arrays/built_in.hpp"

namespace gpukit::workloads {
namespace {

struct FindAll {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const auto density = bench.template param<double>("density");
    const reference::Fold fold = fold_of(bench.declaration());
    const double share = fold.values == Values::ordinary ? density : 1;
    const auto x = bench.in();
    Product* product = bench.template product<Index>(
        Product::Kind::list, {static_cast<Index>(share * bench.size())}, MemoryKind::device);
    bench.expect(reference::find_positive(fold, density));

    const std::string label = bench.label();
    const auto use = [&](auto walk, const char* path) {
      const auto run = [label, walk, product] {
        const auto found = plain::find_positive<Exec>(label, walk);
        product->hand_over(found, found.data(), found.size());
      };
      bench.plain(run, path);
    };
    plain::with_walk(use, x);

    bench.tuned([exec = Exec(), x = x.span(), product] {
      const auto found = gpukit::findall(exec, x, op::Greater<T>{});
      product->hand_over(found, found.data(), found.size());
    });
  }
};

WorkloadInfo find_all_info() {
  const ParamInfo density{"density", ParamKind::real, 0.5, "The share that is selected", 0, 1};
  WorkloadInfo info = built_in("find.all", "The ascending positions of the x above 0",
                               {density, values_param({Values::tiny, Values::special})});
  info.fresh_process = true;
  info.revision = 2;
  return info;
}

const Register<FindAll, NumbersAndBytes> find_all(find_all_info());

}  // namespace
}  // namespace gpukit::workloads
