// Chooses how each row of an element-wise operation reaches its kernel.
#include "gpukit/array/host/elements.hpp"

#include "gpukit/array/host/copy.hpp"
#include "gpukit/array/host/packed.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::host {
namespace {

using detail::ElementPlan;
using detail::max_operands;
using simd::Store;

/// `direct` hands rows to the kernel as they are. `tiled` passes some operands through buffers on
/// the stack: to stream a compiler's loop, to repeat a stretched input, or to vectorise math.
/// `packed` does that with several short rows at once. `short_rows` and `strided` hand it whole
/// blocks.
enum class Route { direct, tiled, packed, short_rows, strided };

/// Below this length, the calls that a row costs outweigh what its vector kernel saves.
constexpr Index shortest_tiled_row = 64;

constexpr int widest_tiled_element = 64;

/// Streaming a shorter row would mostly write parts of cache lines.
constexpr Index shortest_streamed_row_bytes = 512;

Store element_store(const Pool& pool, const ElementPlan& plan, const ElementKernel& kernel) {
  const bool long_rows =
      plan.walk.extents[0] * plan.element_bytes[0] >= shortest_streamed_row_bytes;
  const bool adjacent = plan.walk.strides[0][0] == plan.element_bytes[0];
  const bool is_far = plan.walk.size * plan.element_bytes[0] > simd::most_near_output_bytes;
  const Store cached = is_far ? Store::far : Store::cached;
  if (!long_rows || !adjacent || plan.in_place) return cached;
  // A compiler's loop streams through a buffer, which pays only well beyond the cache.
  const Index bytes = kernel.is_simd ? plan.bytes : plan.bytes / 2;
  const bool streams = simd::store_for(bytes, pool.chunks_for(plan.bytes)) == Store::streaming;
  return streams ? Store::streaming : cached;
}

Route choose_route(const ElementPlan& plan, const ElementKernel& kernel, Store store) {
  const bool loop_streams = store == Store::streaming && !kernel.is_simd;
  if (plan.flat && !loop_streams) return Route::direct;
  if (pays_to_pack(kernel) && plan.walk.extents[0] <= longest_packed_row) {
    return Route::packed;
  }
  if (plan.walk.extents[0] < shortest_vector_row) return Route::strided;
  bool adjacent = true;
  bool adjacent_or_repeated = true;
  bool tiles_fit = true;
  for (int k = 0; k < plan.walk.operands; ++k) {
    const Index stride = plan.walk.strides[0][k];
    adjacent = adjacent && stride == plan.element_bytes[k];
    adjacent_or_repeated = adjacent_or_repeated && (stride == plan.element_bytes[k] || stride == 0);
    tiles_fit = tiles_fit && plan.element_bytes[k] <= widest_tiled_element;
  }
  const Index columns = plan.walk.extents[0];
  if (adjacent && kernel.has_short_rows && store != Store::streaming &&
      columns < shortest_direct_row) {
    return Route::short_rows;
  }
  if (adjacent) return loop_streams && tiles_fit ? Route::tiled : Route::direct;
  const bool pays =
      (adjacent_or_repeated && columns >= shortest_tiled_row) || kernel.cost >= math_cost;
  return pays && tiles_fit ? Route::tiled : Route::strided;
}

class RowRunner {
 public:
  RowRunner(const Pool& pool, const ElementPlan& plan, const ElementKernel& kernel)
      : plan_(plan),
        kernel_(kernel),
        store_(element_store(pool, plan, kernel)),
        route_(choose_route(plan, kernel, store_)) {}

  void run(Range range) const {
    for_each_block(plan_.walk, plan_.origin, range, [&](const Block& block) { run(block); });
    if (store_ == Store::streaming) simd::finish_streaming();
  }

  int cost() const {
    return route_ == Route::strided ? std::max(kernel_.cost, loop_cost) : kernel_.cost;
  }

  KernelPath path() const {
    if (route_ == Route::strided) return KernelPath::host_strided;
    if (route_ == Route::short_rows) return KernelPath::host_rows;
    if (kernel_.is_simd) return plan_.flat ? KernelPath::simd_flat : KernelPath::simd_rows;
    return plan_.flat ? KernelPath::host_flat : KernelPath::host_rows;
  }

 private:
  void run(const Block& block) const {
    if (route_ == Route::strided) return kernel_.strided(block);
    if (route_ == Route::short_rows) return kernel_.short_rows(block);
    if (route_ == Route::packed)
      return run_packed(block, plan_.walk.operands, plan_.element_bytes, kernel_);
    char* start[max_operands];
    for (Index row = 0; row < block.rows; ++row) {
      for (int k = 0; k < plan_.walk.operands; ++k) {
        start[k] = block.start[k] + row * block.row_strides[k];
      }
      const Index first = block.first + row * block.columns;
      if (route_ == Route::direct) {
        kernel_.row(start, block.columns, first, store_);
      } else {
        run_tiled(start, block.columns, first);
      }
    }
  }

  void run_tiled(char* const* start, Index columns, Index first) const {
    const int operands = plan_.walk.operands;
    const Index* strides = plan_.walk.strides[0];
    const int* sizes = plan_.element_bytes;
    const Index length = simd::tile_bytes / *std::max_element(sizes, sizes + operands);
    const bool streams_tile = store_ == Store::streaming && !kernel_.is_simd;
    const bool buffers_output = streams_tile || strides[0] != sizes[0];

    alignas(64) char buffers[max_operands][simd::tile_bytes];
    char* tile[max_operands];
    for (Index done = 0, n = 0; done < columns; done += n) {
      char* out = start[0] + done * strides[0];
      // Ending a tile on a cache line lets the later ones stream whole lines.
      const auto past_line = static_cast<Index>(reinterpret_cast<std::uintptr_t>(out) % 64);
      const Index trim = streams_tile ? past_line / sizes[0] % length : 0;
      n = std::min(length - trim, columns - done);
      for (int k = 1; k < operands; ++k) {
        char* in = start[k] + done * strides[k];
        tile[k] = strides[k] == sizes[k] ? in : buffers[k];
        if (strides[k] == 0 && done == 0) {
          copy_run(buffers[k], sizes[k], in, 0, std::min(length, columns), sizes[k]);
        } else if (strides[k] != 0 && strides[k] != sizes[k]) {
          copy_run(buffers[k], sizes[k], in, strides[k], n, sizes[k]);
        }
      }
      tile[0] = buffers_output ? buffers[0] : out;
      kernel_.row(tile, n, first + done, buffers_output ? Store::cached : store_);
      if (streams_tile) {
        simd::copy_bytes(out, buffers[0], n * sizes[0], store_);
      } else if (buffers_output) {
        copy_run(out, strides[0], buffers[0], sizes[0], n, sizes[0]);
      }
    }
  }

  static void copy_run(char* out, Index out_stride, char* in, Index in_stride, Index n, int size) {
    if (in_stride == 0 && size <= 16 && (size & (size - 1)) == 0) {
      return simd::fill_bytes(out, n, in, size, Store::cached);
    }
    char* const start[] = {out, in};
    const Index strides[] = {out_stride, in_stride};
    copy_block({start, 0, 1, n, strides, strides}, size);
  }

  const ElementPlan& plan_;
  const ElementKernel& kernel_;
  Store store_;
  Route route_;
};

}  // namespace

void run_elements(const Pool& pool, const ElementPlan& plan, const ElementKernel& kernel) {
  const RowRunner runner(pool, plan, kernel);
  const Index written = plan.walk.size * plan.element_bytes[0];
  const int chunks = pool.chunks_for((plan.bytes + (store_cost - 1) * written) * runner.cost());
  pool.run(plan.label, chunks,
           [&](int chunk) { runner.run(chunk_range(plan.walk.size, chunks, chunk)); });
  detail::last_path = runner.path();
}

}  // namespace gpukit::host
