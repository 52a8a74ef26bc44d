// The one-pass scan's schedule, under a kernel and threads that the test controls.
#include "gpukit/array/host/block_scan.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "support.hpp"

namespace gpukit::test {
namespace {

constexpr Index block_length = host::scan_block_bytes / sizeof(Index);

class ThreadForEachChunk final : public host::Pool {
 public:
  void run(const char*, int chunks, detail::FunctionRef<void(int)> body) const override {
    std::vector<std::jthread> threads;
    threads.reserve(chunks);
    for (int chunk = 0; chunk < chunks; ++chunk) threads.emplace_back(body, chunk);
  }

 private:
  int threads() const override { return 0; }
};

/// A running sum of ones from 5. The first thread to total `stalled_block` stops there until all
/// other blocks are written.
class StallingKernel final : public host::LineKernel {
 public:
  StallingKernel(Index size, Index stalled_block) : out(size), stalled_block_(stalled_block) {}

  void start(void* state, Index /*count*/) const override { at(state) = 5; }

  void accumulate(const host::LaneTile& tile, void* state, bool fresh) const override {
    if (tile.along.begin == stalled_block_ * block_length && !stalled_.exchange(true)) {
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
      while (written + tile.along.size() < std::ssize(out) && !gave_up) {
        std::this_thread::yield();
        gave_up = std::chrono::steady_clock::now() > deadline;
      }
    }
    at(state) = (fresh ? 0 : at(state)) + tile.along.size();
  }

  void prepend(const void* earlier, void* later, Index /*count*/) const override {
    at(later) += *static_cast<const Index*>(earlier);
  }

  void write(const host::LaneTile& tile, void* state) const override {
    for (Index i = tile.along.begin; i < tile.along.end; ++i) out[i] = ++at(state);
    written += tile.along.size();
  }

  mutable Indices out;
  mutable std::atomic<Index> written = 0;
  mutable bool gave_up = false;

 private:
  static Index& at(void* state) { return *static_cast<Index*>(state); }

  Index stalled_block_;
  mutable std::atomic<bool> stalled_ = false;
};

void check_scan_in_blocks(Index size, int chunks, Index stalled_block) {
  INFO(size, " elements, ", chunks, " chunks, stall at block ", stalled_block);
  detail::LinePlan plan{};
  plan.element_bytes[1] = sizeof(Index);
  plan.line.size = size;
  const StallingKernel kernel(size, stalled_block);
  CHECK(host::scan_in_blocks(ThreadForEachChunk(), chunks, plan, kernel));
  CHECK(!kernel.gave_up);
  CHECK(kernel.written == size);
  CHECK(kernel.out == counting<Index>(size, 6));
}

}  // namespace

TEST_CASE("a scan in blocks writes each element once, with more threads than blocks too") {
  for (const Index size : {Index{1}, block_length, block_length + 1, 20 * block_length - 1}) {
    for (const int chunks : {1, 2, 7}) check_scan_in_blocks(size, chunks, -1);
  }
}

TEST_CASE("a thread that stops holds up no other block of a scan") {
  for (const Index block : {0, 3, 8}) {
    for (const int chunks : {2, 5}) check_scan_in_blocks(9 * block_length + 3, chunks, block);
  }
}

}  // namespace gpukit::test
