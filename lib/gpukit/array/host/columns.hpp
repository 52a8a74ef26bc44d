// Presents any lanes as matrices for lib/gpukit/simd's kernels down columns. It knows no element
// type.
#pragma once

#include "gpukit/array/host/pool.hpp"
#include "gpukit/simd/matrix.hpp"

namespace gpukit::host {

/// Lines of one input, side by side. Strides are in bytes.
struct Lanes {
  char* origin;  ///< Position 0 of the first lane.
  Index count;   ///< At most `most_tile_lanes`.
  Index lane_stride;
  Range along;
  Index step;
  int element_bytes;
};

/// Each row holds `period` positions of `lanes` lanes: its column k * lanes + i is lane `lane` + i,
/// at position `position` + row * period + k. Any further columns mean nothing.
struct Columns {
  const char* first;
  Index rows;
  Index columns;
  Index pitch;  ///< In bytes.
  Index lane;
  Index lanes;
  Index position;
  Index period;  ///< A power of two.
};

/// Covers the lanes, each in the order of its positions.
void for_each_columns(const Lanes& lanes, FunctionRef<void(const Columns&)> visit);

}  // namespace gpukit::host
