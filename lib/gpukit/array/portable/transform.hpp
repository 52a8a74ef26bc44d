// Portable element-wise kernels: one thread for each element.
#pragma once

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/portable/indexer.hpp"
#include "gpukit/array/portable/launch.hpp"

namespace gpukit::portable {

template <class Kernel, class Out, class... In>
struct TransformFlat {
  Kernel kernel;
  Pointers<1 + sizeof...(In)> origin;

  GPUKIT_FUNCTION void operator()(Index i) const {
    Out::in(origin)[i] = static_cast<typename Out::Element>(kernel(i, In::in(origin)[i]...));
  }
};

template <class Kernel, class Out, class... In>
struct TransformStrided {
  Kernel kernel;
  Pointers<1 + sizeof...(In)> origin;
  Indexer<1 + sizeof...(In)> indexer;

  GPUKIT_FUNCTION void operator()(Index i) const {
    const auto p = indexer.locate(origin, i);
    *Out::in(p) = static_cast<typename Out::Element>(kernel(i, *In::in(p)...));
  }
};

template <class Exec, class Kernel, class Out, class... In>
void transform(const Exec& exec, const detail::ElementPlan& plan, const Kernel& kernel,
               detail::Slots<Out, In...>) {
  constexpr int operands = 1 + sizeof...(In);
  const auto origin = Pointers<operands>::from(plan.origin);
  note_path(plan.flat);
  // On the host these kernels only run under test, where a second one would just slow the build.
  if constexpr (!is_host_backend<Exec>) {
    if (plan.flat) {
      return launch(exec, plan.label, plan.walk.size,
                    TransformFlat<Kernel, Out, In...>{kernel, origin});
    }
  }
  launch(exec, plan.label, plan.walk.size,
         TransformStrided<Kernel, Out, In...>{kernel, origin, Indexer<operands>(plan.walk)});
}

}  // namespace gpukit::portable
