// Gives each thread whole lanes where there are enough, and else a part of every line.
#include "gpukit/array/host/lines.hpp"

#include <cmath>
#include <cstring>
#include <memory>

#include "gpukit/array/host/block_scan.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::host {
namespace {

using simd::Store;

/// The states of one tile stay in the first-level cache.
constexpr int tile_state_bytes = 16 << 10;
constexpr Index most_scattered_lanes = 256;
constexpr Index fewest_lanes_across = 8;

/// A shorter line with gaps is folded sooner as a column of a transposed tile.
constexpr Index shortest_strided_line = 64;

/// What starting and ending one line costs, in bytes of work: alone, and in a matrix kernel.
constexpr Index row_call_work = 1024;
constexpr Index shared_row_work = 128;

/// A few interleaved lanes take turns after this many positions, while those are still cached.
constexpr Index interleaved_stretch = 1024;

/// A vector kernel totals cached elements about this many times as fast as it scans them.
constexpr Index cached_totals_per_scan = 4;

/// Up to these limits, totalling some elements again costs less than a second launch.
constexpr int most_chunks_in_one_launch = 4;
constexpr Index most_bytes_in_one_launch = 1 << 20;

struct alignas(64) CacheLine {
  char bytes[64];
};

/// One state for each lane and part. No two parts share a cache line.
class PartStates {
 public:
  PartStates(int parts, Index lanes, int state_bytes)
      : lines_per_part_((lanes * state_bytes + 63) / 64), state_bytes_(state_bytes) {
    if (parts * lines_per_part_ > std::ssize(local_)) {
      heap_ = std::make_unique<CacheLine[]>(parts * lines_per_part_);
    }
  }

  void* at(int part, Index lane = 0) {
    CacheLine* lines = (heap_ ? heap_.get() : local_) + part * lines_per_part_;
    return reinterpret_cast<char*>(lines) + lane * state_bytes_;
  }

 private:
  Index lines_per_part_;
  int state_bytes_;
  CacheLine local_[64];
  std::unique_ptr<CacheLine[]> heap_;
};

class LineRunner {
 public:
  [[gnu::always_inline]] LineRunner(const Pool& pool, const LinePlan& plan,
                                    const LineKernel& kernel, bool scans)
      : pool_(pool), plan_(plan), kernel_(kernel), interleaved_(plan.lanes_interleave()) {
    const bool has_columns = kernel.has_matrix_kernels && !scans;
    const bool adjacent = plan.line.strides[0][1] == plan.element_bytes[1];
    const bool short_lines =
        plan.line.size < (has_columns && !adjacent ? shortest_strided_line : shortest_vector_row);
    across_ = plan.lanes.extents[0] >= fewest_lanes_across
                  ? interleaved_ || short_lines
                  : has_columns && interleaved_ && !short_lines;
    in_columns_ = across_ && has_columns;
    const bool rows = !across_ && adjacent;
    const bool simd = rows && kernel.is_simd;
    const bool adjacent_columns = in_columns_ && plan.lanes.strides[0][1] == plan.element_bytes[1];
    const bool is_cheap = (simd && !scans) || adjacent_columns;
    const Index row_work = simd && has_columns ? shared_row_work : row_call_work;
    const Index calls = across_ ? 0 : plan.lanes.size * row_work;
    chunks_ = pool.chunks_for(plan.bytes * (is_cheap ? vector_cost : loop_cost) + calls);
    const bool streams =
        simd ? plan.line.extents[0] >= 256 : kernel.is_simd && across_ && !interleaved_;
    if (scans && streams && !plan.in_place) {
      store_ = simd::store_for(plan.bytes, chunks_);
    }
    one_launch_ = simd && plan.flat && !plan.in_place && plan.bytes <= most_bytes_in_one_launch &&
                  chunks_ <= most_chunks_in_one_launch;
    // Blocks go to whichever thread is free, wherever their pages lie.
    in_blocks_ = simd && store_ == Store::streaming && plan.flat && simd::has_one_memory_node();
    detail::last_path = in_columns_ ? KernelPath::simd_rows
                        : !rows     ? KernelPath::host_strided
                        : plan.flat ? (simd ? KernelPath::simd_flat : KernelPath::host_flat)
                                    : (simd ? KernelPath::simd_rows : KernelPath::host_rows);
  }

  void reduce() const {
    if (splits_lanes()) {
      return by_lanes([&](const LaneTile& tile, void* states) {
        accumulate(tile, states, true);
        kernel_.write(tile, states);
      });
    }
    PartStates states(chunks_, plan_.lanes.size, kernel_.state_bytes);
    pool_.run(plan_.label, chunks_, [&](int part) {
      const Range along = chunk_range(plan_.line.size, chunks_, part);
      for_each_tile(all_lanes(), along, [&](const LaneTile& tile, Index lane) {
        accumulate(tile, states.at(part, lane), true);
      });
    });
    chain(states);
    for_each_tile(all_lanes(), {0, 0}, [&](const LaneTile& tile, Index lane) {
      kernel_.write(tile, states.at(chunks_ - 1, lane));
    });
  }

  void scan() const {
    if (!splits_lanes()) {
      const bool agreed = in_blocks_    ? scan_in_blocks(pool_, chunks_, plan_, kernel_)
                          : one_launch_ ? scan_in_one_launch()
                                        : scan_in_two_passes();
      // If the parts' totals misled, each line is scanned again in order. That needs the input, so
      // a scan in place has looked at the totals beforehand.
      if (agreed || plan_.in_place) return;
    }
    by_lanes([&](const LaneTile& tile, void* states) {
      kernel_.start(states, tile.lanes);
      write_scan(tile, states);
    });
  }

 private:
  Range all_lanes() const { return {0, plan_.lanes.size}; }

  /// Lines are cut into one part more than there are threads. The first pass scans the first part
  /// and only totals the middle ones; the second scans all but the first. No thread idles.
  bool scan_in_two_passes() const {
    const Index lanes = plan_.lanes.size;
    PartStates starts(chunks_, lanes, kernel_.state_bytes);
    PartStates ends(chunks_, lanes, kernel_.state_bytes);
    kernel_.start(starts.at(0), lanes);
    for (const int pass : {0, 1}) {
      PartStates& states = pass == 0 ? starts : ends;
      pool_.run(plan_.label, chunks_, [&](int chunk) {
        if (pass == 1) std::memcpy(ends.at(chunk), starts.at(chunk), lanes * kernel_.state_bytes);
        const Range along = scan_part(chunk + pass);
        for_each_tile(all_lanes(), along, [&](const LaneTile& tile, Index lane) {
          if (pass == 0 && chunk != 0) return accumulate(tile, states.at(chunk, lane), true);
          write_scan(tile, states.at(chunk, lane));
        });
        finish_chunk();
      });
      if (pass == 1) break;
      const bool totals_in_range = !plan_.in_place || in_range(starts);
      chain(starts);
      if (plan_.in_place && !(totals_in_range && in_range(starts))) {
        scan_in_order({scan_part(1).begin, plan_.line.size}, starts);
        return true;
      }
    }
    return parts_meet(starts, ends);
  }

  bool in_range(PartStates& states) const {
    for (int part = 1; part < chunks_; ++part) {
      if (!kernel_.in_range(states.at(part), plan_.lanes.size)) return false;
    }
    return true;
  }

  /// On the calling thread, from the states of the first part.
  void scan_in_order(Range along, PartStates& states) const {
    for_each_tile(all_lanes(), along,
                  [&](const LaneTile& tile, Index lane) { write_scan(tile, states.at(0, lane)); });
  }

  /// Each thread totals all that comes before its part, and so waits for no other. The parts shrink
  /// by as much as those totals grow.
  bool scan_in_one_launch() const {
    const auto share_before = [](int part) {
      return 1 - std::pow(1 - 1.0 / cached_totals_per_scan, part);
    };
    const double scale = static_cast<double>(plan_.line.size) / share_before(chunks_);
    const auto edge = [&](int part) {
      return part == chunks_ ? plan_.line.size
                             : static_cast<Index>(scale * share_before(part)) / 64 * 64;
    };
    PartStates starts(chunks_, 1, kernel_.state_bytes);
    PartStates ends(chunks_, 1, kernel_.state_bytes);
    pool_.run(plan_.label, chunks_, [&](int part) {
      const Range own{edge(part), edge(part + 1)};
      kernel_.start(starts.at(part), 1);
      accumulate({plan_.origin, 1, {0, own.begin}, false, store_}, starts.at(part), false);
      std::memcpy(ends.at(part), starts.at(part), kernel_.state_bytes);
      write_scan({plan_.origin, 1, own, false, store_}, ends.at(part));
      finish_chunk();
    });
    return parts_meet(starts, ends);
  }

  bool parts_meet(PartStates& starts, PartStates& ends) const {
    for (int part = 1; part < chunks_; ++part) {
      if (!kernel_.agree(ends.at(part - 1), starts.at(part), plan_.lanes.size)) return false;
    }
    return true;
  }

  /// The first part is short, because it is scanned in the time that the others are only totalled.
  Range scan_part(int part) const {
    const Index totals_per_scan =
        store_ == Store::streaming || !kernel_.is_simd ? 2 : cached_totals_per_scan;
    const Index size = plan_.line.size;
    const int shares = static_cast<int>(totals_per_scan * chunks_ + 1);
    const Index head = std::max<Index>(chunk_range(size, shares, 0).end, 1);
    if (part == 0) return {0, head};
    const Range rest = chunk_range(size - head, chunks_, part - 1);
    return {head + rest.begin, head + rest.end};
  }

  bool splits_lanes() const {
    if (chunks_ == 1 || plan_.line.size <= chunks_) return true;
    // Whole rows are longer streams, and the parts' states are few beside them.
    if (in_columns_ && plan_.line.size >= Index{256} * chunks_) return false;
    if (interleaved_) return plan_.lanes.size >= Index{256} * chunks_;
    return plan_.lanes.size >= Index{4} * chunks_ || plan_.lanes.size % chunks_ == 0;
  }

  template <class Body>
  void by_lanes(const Body& body) const {
    pool_.run(plan_.label, chunks_, [&](int chunk) {
      alignas(64) char states[tile_state_bytes];
      const Range lanes = chunk_range(plan_.lanes.size, chunks_, chunk);
      for_each_tile(lanes, {0, plan_.line.size},
                    [&](const LaneTile& tile, Index /*lane*/) { body(tile, states); });
      finish_chunk();
    });
  }

  /// Passes each tile with the number of its first lane.
  template <class Visit>
  void for_each_tile(Range lanes, Range along, const Visit& visit) const {
    const Index widest = std::min<Index>(tile_state_bytes / kernel_.state_bytes,
                                         interleaved_ ? most_tile_lanes : most_scattered_lanes);
    for_each_block(plan_.lanes, plan_.origin, lanes, [&](const Block& block) {
      char* start[detail::max_operands];
      for (Index row = 0; row < block.rows; ++row) {
        for (Index column = 0; column < block.columns; column += widest) {
          const bool is_first = row == 0 && column == 0;
          for (int k = 0; !is_first && k < plan_.lanes.operands; ++k) {
            start[k] = block.start[k] + row * block.row_strides[k] + column * block.strides[k];
          }
          visit(LaneTile{is_first ? block.start : start, std::min(widest, block.columns - column),
                         along, across_, store_},
                block.first + row * block.columns + column);
        }
      }
    });
  }

  template <class Visit>
  void for_each_stretch(const LaneTile& tile, const Visit& visit) const {
    const Index end = tile.along.end;
    const Index length = interleaved_ && !across_ ? interleaved_stretch : tile.along.size();
    for (Index begin = tile.along.begin; begin < end; begin += length) {
      visit({tile.start, tile.lanes, {begin, std::min(begin + length, end)}, tile.across, store_});
    }
  }

  void accumulate(const LaneTile& tile, void* states, bool fresh) const {
    for_each_stretch(tile, [&](const LaneTile& stretch) {
      kernel_.accumulate(stretch, states, std::exchange(fresh, false));
    });
  }

  void write_scan(const LaneTile& tile, void* states) const {
    for_each_stretch(tile, [&](const LaneTile& stretch) { kernel_.write(stretch, states); });
  }

  /// Makes each part's states cover the parts before it too.
  void chain(PartStates& states) const {
    for (int part = 1; part < chunks_; ++part) {
      kernel_.prepend(states.at(part - 1), states.at(part), plan_.lanes.size);
    }
  }

  void finish_chunk() const {
    if (store_ == Store::streaming) simd::finish_streaming();
  }

  const Pool& pool_;
  const LinePlan& plan_;
  const LineKernel& kernel_;
  bool interleaved_;
  bool across_;
  bool in_columns_;
  bool one_launch_;
  bool in_blocks_;
  Store store_ = Store::cached;
  int chunks_;
};

}  // namespace

void run_reduction(const Pool& pool, const LinePlan& plan, const LineKernel& kernel) {
  LineRunner(pool, plan, kernel, false).reduce();
}

void run_scan(const Pool& pool, const LinePlan& plan, const LineKernel& kernel) {
  LineRunner(pool, plan, kernel, true).scan();
}

}  // namespace gpukit::host
