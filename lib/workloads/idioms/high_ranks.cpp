// `deep_copy` at the ranks that are checked and not timed. Optimising them would take g++ three
// times as long, so they are built with the tables, which use the same instances.
#include "workloads/idioms/deep_copy.hpp"

namespace gpukit::idioms {

SharedKernel high_rank_kernel(const std::string& backend, const Operand& out, const Operand* from) {
  SharedKernel kernel;
  for_each_space([&](auto space) {
    using Exec = typename decltype(space)::type;
    if (backend != backend_name<Exec>()) return;
    kernel = deep_copy_kernel<Exec, highest_timed_rank + 1, 8>(out, from);
  });
  return kernel;
}

}  // namespace gpukit::idioms
