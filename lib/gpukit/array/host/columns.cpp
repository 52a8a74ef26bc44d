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

/// Narrow rows are joined into at least this many columns, so that several vectors are in flight.
constexpr Index joined_columns = 64;

/// How many dense rows to join. Any number of lanes times 16 is a whole number of vectors.
Index period_for(Index lanes, Index positions) {
  // Beyond the cache, rows of a page each are as many streams.
  if (lanes <= joined_columns && positions * lanes >= 1 << 21) return 1024 / lanes / 16 * 16;
  if (lanes >= 2 * joined_columns) return 1;
  const Index period = simd::fewest_columns * ((joined_columns / 16 + lanes - 1) / lanes);
  if (positions >= 4 * period) return period;
  return (simd::fewest_columns + lanes - 1) / lanes;
}

/// Rows without gaps, after which `fewest_columns` more elements can be read.
void visit_gathered(const char* data, Columns part, Index positions, int element_bytes,
                    ColumnVisitor visit) {
  for (Index period = period_for(part.lanes, positions); positions > 0;) {
    part.period = std::min(period, positions);
    const Index width = part.period * part.lanes;
    part.matrix = {data, positions / part.period, std::max(width, simd::fewest_columns), width};
    visit(part);
    data += part.matrix.rows * width * element_bytes;
    part.position += part.matrix.rows * part.period;
    positions -= part.matrix.rows * part.period;
  }
}

void gather_columns(const Lanes& lanes, ColumnVisitor visit) {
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
      visit_gathered(buffer, {{}, lane, count, position, 1}, rows, size, visit);
    }
  }
}

}  // namespace

void for_each_columns(const Lanes& lanes, ColumnVisitor visit) {
  const int size = lanes.element_bytes;
  const bool is_dense = lanes.step == lanes.count * size;
  const Index period = is_dense ? period_for(lanes.count, lanes.along.size()) : 1;
  if (lanes.lane_stride != size || period * lanes.count < simd::fewest_columns) {
    return gather_columns(lanes, visit);
  }
  Lanes rest = lanes;
  while (rest.along.size() >= period) {
    const Index position = rest.along.begin;
    const Index rows = std::min(rest.along.size() / period, longest_chain);
    // Equal parts, so that the last is never too narrow. Joined rows are one part.
    const int parts = lanes.count <= simd::most_columns
                          ? 1
                          : static_cast<int>(lanes.count / (simd::most_columns - 64) + 1);
    for (int part = 0; part < parts; ++part) {
      const Range own = chunk_range(lanes.count, parts, part);
      const char* first = lanes.origin + own.begin * size + position * lanes.step;
      visit({{first, rows, period * own.size(), period * lanes.step / size},
             own.begin,
             own.size(),
             position,
             period});
    }
    rest.along.begin += rows * period;
  }
  if (rest.along.size() > 0) gather_columns(rest, visit);
}

}  // namespace gpukit::host
