// Tells which kernels an operation ran, and lets tests force the portable ones.
#pragma once

#include <atomic>

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

/// `simd` kernels are those of lib/gpukit/simd, `host` loops are vectorised by the compiler,
/// `portable` kernels run on any backend, and `native` ones on a single GPU backend. A `flat`
/// kernel sees one contiguous range, and `rows` many.
enum class KernelPath {
  none,
  simd_flat,
  simd_rows,
  host_flat,
  host_rows,
  host_strided,
  portable_flat,
  portable_strided,
  native,
  transfer
};
constexpr auto enum_names(KernelPath) {
  return names("none", "simd-flat", "simd-rows", "host-flat", "host-rows", "host-strided",
               "portable-flat", "portable-strided", "native", "transfer");
}

namespace detail {

inline thread_local KernelPath last_path = KernelPath::none;
inline std::atomic<bool> portable_only = false;

inline bool shortcuts_allowed() { return !portable_only.load(std::memory_order_relaxed); }

}  // namespace detail

/// Of this thread's last operation; `none` if that had no elements.
inline KernelPath last_kernel_path() { return detail::last_path; }

// Host backends compile the portable kernels only for a program that defines this in every source.
#ifdef GPUKIT_SWITCHABLE_KERNELS
constexpr bool kernels_are_switchable = true;

/// Turns the host and native shortcuts off, or on again, for the whole process.
inline void force_portable_kernels(bool forced) { detail::portable_only = forced; }
#else
constexpr bool kernels_are_switchable = false;
#endif

}  // namespace gpukit
