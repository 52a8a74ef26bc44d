// Marks functions that kernels call, for headers that do not include Kokkos.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
#define GPUKIT_FUNCTION __host__ __device__ inline
#else
#define GPUKIT_FUNCTION inline
#endif
