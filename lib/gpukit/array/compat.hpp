// Everything that depends on the version of Kokkos, or on which backends it enables.
#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "gpukit/core/memory_kind.hpp"

// Without CUB, as under clang with CUDA 13's moved headers, the portable kernels run instead.
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40000 && __has_include(<cub/version.cuh>)
#define GPUKIT_CUDA_KERNELS
#include <cub/version.cuh>
// cuda/scan.hpp takes its look-back from CUB's agent layer, which promises no stable interface.
// With a CUB whose source has not been checked, scans and findall are portable.
#if CUB_VERSION < 300500
#define GPUKIT_CUDA_LOOK_BACK
#endif
#endif

namespace gpukit {

template <class Exec>
concept ExecutionSpace = Kokkos::is_execution_space<Exec>::value;

/// Whether the execution space runs on the CPU, in host memory.
template <class Exec>
inline constexpr bool is_host_backend =
    std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

namespace detail {

// Kokkos::SharedSpace would not do: it is absent from 3.4, and follows the default backend.
template <class Exec>
struct SpacesOf {
  static_assert(is_host_backend<Exec>, "gpukit knows the host backends, CUDA, HIP and SYCL");
  using Shared = Kokkos::HostSpace;
  using Pinned = Kokkos::HostSpace;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct SpacesOf<Kokkos::Cuda> {
  using Shared = Kokkos::CudaUVMSpace;
  using Pinned = Kokkos::CudaHostPinnedSpace;
};
#endif

#if defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
template <>
struct SpacesOf<Kokkos::HIP> {
  using Shared = Kokkos::HIPManagedSpace;
  using Pinned = Kokkos::HIPHostPinnedSpace;
};
#endif

#ifdef KOKKOS_ENABLE_SYCL
#if KOKKOS_VERSION >= 40500
namespace sycl_names = Kokkos;
#else
namespace sycl_names = Kokkos::Experimental;
#endif
template <>
struct SpacesOf<sycl_names::SYCL> {
  using Shared = sycl_names::SYCLSharedUSMSpace;
  using Pinned = sycl_names::SYCLHostUSMSpace;
};
#endif

/// The number by which Kokkos Tools know an execution space instance.
template <class Exec>
std::uint32_t profiling_id(const Exec& exec) {
  return Kokkos::Tools::Experimental::device_id(exec);
}

/// Equal for instances whose work is ordered together. As a member, a `std::pair` crashes HIP's
/// Clang 15.
using InstanceKey = std::array<std::uintptr_t, 2>;

template <class Exec>
InstanceKey instance_key(const Exec& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos 3.4 gives every CUDA instance the same number.
  if constexpr (std::is_same_v<Exec, Kokkos::Cuda>) {
    return {profiling_id(exec), reinterpret_cast<std::uintptr_t>(exec.cuda_stream())};
  }
#endif
  return {profiling_id(exec), 0};
}

}  // namespace detail

/// The Kokkos memory space behind a memory kind.
template <class Exec, MemoryKind Kind>
using SpaceOf = std::conditional_t<
    Kind == MemoryKind::device, typename Exec::memory_space,
    std::conditional_t<Kind == MemoryKind::shared, typename detail::SpacesOf<Exec>::Shared,
                       typename detail::SpacesOf<Exec>::Pinned>>;

/// Whether `deep_copy` may ignore this execution space, and use the default host one's threads.
template <class Exec>
inline constexpr bool copies_on_default_host =
    KOKKOS_VERSION < 40600 && is_host_backend<Exec> &&
    !std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

/// Where Kokkos keeps `sin`, `sqrt` and the other math functions for kernels.
#if KOKKOS_VERSION >= 30700
namespace kokkos_math = Kokkos;
#else
namespace kokkos_math = Kokkos::Experimental;
#endif

}  // namespace gpukit
