// The error of host access to device memory.
#include "gpukit/array/span.hpp"

#include "gpukit/core/error.hpp"

namespace gpukit::detail {

void refuse_host_access() {
  throw Error(
      "the host cannot access device memory; use to_host or copy, or allocate shared or pinned "
      "memory");
}

}  // namespace gpukit::detail
