// The whole array library.
//
// Indices start at 0, ranges are half-open, and order is row-major. Operations take the execution
// space first and the output second. They are ordered on their execution space, and only those that
// hand a value to the host wait.
#pragma once

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/broadcast.hpp"
#include "gpukit/array/copy.hpp"
#include "gpukit/array/fill.hpp"
#include "gpukit/array/find.hpp"
#include "gpukit/array/functors.hpp"
#include "gpukit/array/kernel_path.hpp"
#include "gpukit/array/kokkos_view.hpp"
#include "gpukit/array/random.hpp"
#include "gpukit/array/reduce.hpp"
#include "gpukit/array/scan.hpp"
#include "gpukit/array/span.hpp"
#include "gpukit/array/team.hpp"
#include "gpukit/array/transform.hpp"
#include "gpukit/array/transpose.hpp"
#include "gpukit/array/views.hpp"
