// Leaves out the code that an older Kokkos could not compile.
#pragma once

#include <Kokkos_Core.hpp>

// GPUKIT_SINCE(40200, code) is the code from that release on, and nothing before.
#define GPUKIT_SINCE(release, ...) GPUKIT_SINCE_##release(__VA_ARGS__)
#define GPUKIT_SINCE_0(...) __VA_ARGS__
#if KOKKOS_VERSION >= 30500
#define GPUKIT_SINCE_30500(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_30500(...)
#endif
#if KOKKOS_VERSION >= 30600
#define GPUKIT_SINCE_30600(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_30600(...)
#endif
#if KOKKOS_VERSION >= 30700
#define GPUKIT_SINCE_30700(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_30700(...)
#endif
#if KOKKOS_VERSION >= 40000
#define GPUKIT_SINCE_40000(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_40000(...)
#endif
#if KOKKOS_VERSION >= 40100
#define GPUKIT_SINCE_40100(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_40100(...)
#endif
#if KOKKOS_VERSION >= 40200
#define GPUKIT_SINCE_40200(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_40200(...)
#endif
#if KOKKOS_VERSION >= 40300
#define GPUKIT_SINCE_40300(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_40300(...)
#endif
#if KOKKOS_VERSION >= 40500
#define GPUKIT_SINCE_40500(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_40500(...)
#endif
#if KOKKOS_VERSION >= 40600
#define GPUKIT_SINCE_40600(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_40600(...)
#endif
#if KOKKOS_VERSION >= 50000
#define GPUKIT_SINCE_50000(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_50000(...)
#endif
#if KOKKOS_VERSION >= 50100
#define GPUKIT_SINCE_50100(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_50100(...)
#endif
#if KOKKOS_VERSION >= 50200
#define GPUKIT_SINCE_50200(...) __VA_ARGS__
#else
#define GPUKIT_SINCE_50200(...)
#endif
