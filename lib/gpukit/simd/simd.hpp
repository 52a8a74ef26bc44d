// Vectorised host kernels over one contiguous chunk, dispatched at run time.
//
// Every kernel runs on the calling thread, takes any length from 0 and any pointer aligned to its
// element, and touches no byte outside its operands. An output may be the very same range as an
// input of its type, but may not overlap one in any other way. Integer arithmetic wraps.
#pragma once

#include "gpukit/simd/elementwise.hpp"
#include "gpukit/simd/find.hpp"
#include "gpukit/simd/math.hpp"
#include "gpukit/simd/matrix.hpp"
#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/random.hpp"
#include "gpukit/simd/reduce.hpp"
#include "gpukit/simd/scan.hpp"
#include "gpukit/simd/target.hpp"
#include "gpukit/simd/transpose.hpp"
