// Each thread takes the next free block, publishes its total, adds up the totals before it, and
// scans it from the cache.
#include "gpukit/array/host/block_scan.hpp"

#include <atomic>
#include <chrono>
#include <vector>

namespace gpukit::host {
namespace {

using Clock = std::chrono::steady_clock;

/// The bytes of a vector kernel's state, which is a double or a 64-bit integer.
struct alignas(8) StateBytes {
  char bytes[8];
};

struct BlockTotal {
  std::atomic<StateBytes> value;
  std::atomic<bool> ready;
};

class BlockScan {
 public:
  BlockScan(const LinePlan& plan, const LineKernel& kernel)
      : plan_(plan),
        kernel_(kernel),
        length_(scan_block_bytes / plan.element_bytes[1]),
        totals_((plan.line.size + length_ - 1) / length_) {}

  void work() {
    StateBytes carry{};
    kernel_.start(&carry, 1);
    Index carried = 0;  // The first block that is not in the carry.
    Clock::time_point began = Clock::now();
    for (Index block = take(); block < std::ssize(totals_);) {
      StateBytes through = publish_total(block);
      // A block that was taken earlier should be ready within the time that this one took.
      const Clock::time_point now = Clock::now();
      const Clock::time_point deadline = now + std::min(now - began, longest_wait);
      for (; carried < block; ++carried) {
        StateBytes total = total_of(carried, deadline);
        kernel_.prepend(&carry, &total, 1);
        carry = total;
      }
      // Fetching the next block during this one's scan keeps reads and writes in flight together.
      began = Clock::now();
      const Index next = take();
      LaneTile tile = tile_of(block);
      tile.lookahead = (next - block) * scan_block_bytes;
      StateBytes running = carry;
      kernel_.write(tile, &running);
      kernel_.prepend(&carry, &through, 1);
      if (!kernel_.agree(&running, &through, 1)) agreed_ = false;
      block = next;
    }
    simd::finish_streaming();
  }

  bool agreed() const { return agreed_; }

 private:
  /// A thread that was itself descheduled has no measure of a block's time.
  static constexpr Clock::duration longest_wait = std::chrono::microseconds(200);

  Index take() { return next_block_.fetch_add(1, std::memory_order_relaxed); }

  LaneTile tile_of(Index block) const {
    const Range along{block * length_, std::min((block + 1) * length_, plan_.line.size)};
    return {plan_.origin, 1, along, false, simd::Store::streaming};
  }

  /// Two threads may do this for one block. They publish the same bytes.
  StateBytes publish_total(Index block) {
    StateBytes total{};
    kernel_.accumulate(tile_of(block), &total, true);
    totals_[block].value.store(total, std::memory_order_relaxed);
    totals_[block].ready.store(true, std::memory_order_release);
    return total;
  }

  /// A late block is totalled again here, so that a descheduled thread holds up no other.
  StateBytes total_of(Index block, Clock::time_point deadline) {
    while (!totals_[block].ready.load(std::memory_order_acquire)) {
      if (Clock::now() >= deadline) return publish_total(block);
    }
    return totals_[block].value.load(std::memory_order_relaxed);
  }

  const LinePlan& plan_;
  const LineKernel& kernel_;
  Index length_;
  std::vector<BlockTotal> totals_;
  std::atomic<bool> agreed_ = true;
  alignas(64) std::atomic<Index> next_block_ = 0;
};

}  // namespace

bool scan_in_blocks(const Pool& pool, int chunks, const LinePlan& plan, const LineKernel& kernel) {
  BlockScan scan(plan, kernel);
  pool.run(plan.label, chunks, [&](int /*chunk*/) { scan.work(); });
  return scan.agreed();
}

}  // namespace gpukit::host
