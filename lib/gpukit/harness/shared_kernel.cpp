// A case's kernel, with its type erased.
#include "gpukit/harness/shared_kernel.hpp"

namespace gpukit {

SharedKernel::SharedKernel(void* callable, Operation caller, Operation destroyer)
    : callable_(callable, destroyer), call_(caller) {}

void SharedKernel::warm() const { __builtin_prefetch(callable_.get()); }

SharedKernel::SharedKernel(const SharedKernel& other) = default;
SharedKernel& SharedKernel::operator=(const SharedKernel& other) = default;
SharedKernel::~SharedKernel() = default;

}  // namespace gpukit
