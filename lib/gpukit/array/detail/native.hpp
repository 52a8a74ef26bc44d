// The seam for one GPU backend's own kernels over flat operands, and its own pool of memory.
#pragma once

#include <memory>

#include "gpukit/array/detail/function_ref.hpp"
#include "gpukit/array/shape.hpp"

namespace gpukit::detail {

/// Each function enqueues its work on `exec` and returns true, or returns false to leave the work
/// to the portable kernels. `n` is at least 1. An output may be the very range of an input, but
/// overlaps none otherwise. Pointers are aligned only to their element. See fold.hpp for `Fold`,
/// and `workspace` in storage.hpp for scratch memory.
struct NoNativeKernels {
  /// out[i] = Out(kernel(i, in[i]...)); a fill has no inputs.
  template <class Exec, class Kernel, class Out, class... In>
  static bool transform(const Exec&, const char* /*label*/, Index /*n*/, const Kernel&, Out*,
                        const In*...) {
    return false;
  }

  /// *out = Out(the fold's result). `out` may be pinned memory.
  template <class Exec, class Fold, class Out, class... In>
  static bool reduce(const Exec&, const char* /*label*/, Index /*n*/, const Fold&, Out*,
                     const In*...) {
    return false;
  }

  /// out[i] = Out(the fold's state after element i, or before it if `exclusive`).
  template <class Exec, class Fold, class Out, class In>
  static bool scan(const Exec&, const char* /*label*/, Index /*n*/, const Fold&, bool /*exclusive*/,
                   Out*, const In*) {
    return false;
  }

  /// Calls `allocate` once, with the number of selected elements, and writes their indices there.
  template <class Exec, class Predicate, class In>
  static bool find(const Exec&, const char* /*label*/, Index /*n*/, const Predicate&,
                   FunctionRef<Index*(Index)> /*allocate*/, const In*) {
    return false;
  }
};

/// A backend specialises this, and hides the functions that it has kernels for. dispatch.hpp
/// includes the specialisations.
template <class Exec>
struct NativeKernels : NoNativeKernels {};

/// Device memory in the order of `exec`'s work, or null to leave the allocation to Kokkos.
/// storage.hpp includes the specialisations, since the kernels take their workspace from it.
template <class Exec>
struct NativePool {
  static std::shared_ptr<void> allocate(const Exec&, Index /*bytes*/) { return nullptr; }
};

}  // namespace gpukit::detail
