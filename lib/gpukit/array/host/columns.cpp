// Wide rows are used as they are, narrow ones are joined, and any others are gathered first.
#include "gpukit/array/host/columns.hpp"

#include <cstring>

#include "gpukit/array/host/copy.hpp"

namespace gpukit::host {
namespace {

using ColumnVisitor = FunctionRef<void(const Columns&)>;

constexpr Index gathered_bytes = 16 << 10;
constexpr Index most_gathered_lanes = 256;

/// Rounding errors grow with the rows that are added one after another.
constexpr Index longest_chain = 2048;

/// How many dense rows to join. In a large matrix that keeps several vectors in flight, and beyond
/// the cache it makes rows of a page each, which are as many streams.
Index period_for(Index lanes, Index positions) {
  constexpr Index narrow = 64;
  const Index size = positions * lanes;
  const Index wanted = size >= 1 << 21 && lanes <= narrow ? most_tile_lanes / 2
                       : size >= 1 << 12                  ? narrow
                                                          : simd::fewest_columns;
  Index period = 1;
  while (period * lanes < wanted) period *= 2;
  return period;
}

/// Rows without gaps, after which `fewest_columns` more elements can be read.
void visit_gathered(Columns part, Index positions, int element_bytes, ColumnVisitor visit) {
  for (part.period = period_for(part.lanes, positions); positions > 0; part.period /= 2) {
    part.rows = positions / part.period;
    if (part.rows == 0) continue;
    part.columns = std::max(part.period * part.lanes, simd::fewest_columns);
    part.pitch = part.period * part.lanes * element_bytes;
    visit(part);
    part.first += part.rows * part.pitch;
    part.position += part.rows * part.period;
    positions -= part.rows * part.period;
  }
}

[[gnu::noinline]] void gather_columns(const Lanes& lanes, ColumnVisitor visit) {
  const int size = lanes.element_bytes;
  constexpr Index padding = simd::fewest_columns * sizeof(double);
  alignas(64) char buffer[gathered_bytes + padding];
  for (Index lane = 0; lane < lanes.count; lane += most_gathered_lanes) {
    const Index count = std::min(most_gathered_lanes, lanes.count - lane);
    const bool fits = count * size * lanes.along.size() <= gathered_bytes;
    const Index height = fits ? lanes.along.size() : gathered_bytes / (count * size);
    for (Index position = lanes.along.begin; position < lanes.along.end; position += height) {
      const Index rows = std::min(height, lanes.along.end - position);
      char* const start[] = {buffer,
                             lanes.origin + lane * lanes.lane_stride + position * lanes.step};
      const Index row_strides[] = {count * size, lanes.step};
      const Index strides[] = {size, lanes.lane_stride};
      copy_block({start, 0, rows, count, row_strides, strides}, size);
      std::memset(buffer + rows * count * size, 0, padding);
      visit_gathered({buffer, 0, 0, 0, lane, count, position, 1}, rows, size, visit);
    }
  }
}

}  // namespace

void for_each_columns(const Lanes& lanes, ColumnVisitor visit) {
  const int size = lanes.element_bytes;
  const bool is_dense = lanes.step == lanes.count * size;
  const Index period = is_dense ? period_for(lanes.count, lanes.along.size()) : 1;
  Range rest = lanes.along;
  const bool is_in_place =
      lanes.lane_stride == size && period * lanes.count >= simd::fewest_columns;
  while (is_in_place && rest.size() >= period) {
    const Index rows = std::min(rest.size() / period, longest_chain);
    visit({lanes.origin + rest.begin * lanes.step, rows, period * lanes.count, period * lanes.step,
           0, lanes.count, rest.begin, period});
    rest.begin += rows * period;
  }
  if (rest.size() == 0) return;
  gather_columns({lanes.origin, lanes.count, lanes.lane_stride, rest, lanes.step, size}, visit);
}

}  // namespace gpukit::host
