// Counts the bytes that each kernel reads and writes in Views, and how far that count may be out.
#include <sys/prctl.h>

#include <bit>
#include <map>

#include "driver/tool/inspector.hpp"
#include "driver/tool/ledger.hpp"
#include "driver/tool/mappings.hpp"
#include "driver/tool/page_watch.hpp"

namespace gpukit {
namespace {

/// Every call of a kernel is counted until they have cost this much. Then only ever rarer ones are.
constexpr std::uint64_t cheap_bytes = 64 << 20;
constexpr std::uint64_t cheap_calls = 64;

/// Stacks, small Views and the runtime's own data.
constexpr std::uint64_t usual_other_bytes = 256 << 10;

std::uint64_t moved_bytes(const PageTraffic& traffic) { return traffic.read + traffic.written; }

/// Of its sampled pages, the share of cache lines that were not touched.
double untouched_share(const WatchedRange& range) {
  double lines = 0;
  double touched = 0;
  for (const WatchedRange::Sample& sample : range.samples) {
    if (sample.accesses == 0) continue;
    lines += 64 * std::popcount(range.pages[sample.page]);
    touched += std::popcount(sample.lines[0]) + std::popcount(sample.lines[1]);
  }
  return lines > 0 ? 1 - touched / lines : 0;
}

/// The part of a View that shares a page with other data counts like the page next to it.
void add_range(const WatchedRange& range, ConstByteSpan view, PageTraffic& traffic) {
  std::uint64_t moved = 0;
  for (std::size_t page = 0; page < range.pages.size(); ++page) {
    const std::uint8_t use = range.pages[page];
    if (use == 0) continue;
    const bool is_first = page == 0;
    const bool is_last = page + 1 == range.pages.size();
    const std::uint64_t lead = range.bytes.data() - view.data();
    const std::uint64_t bytes = page_bytes + (is_first ? lead : 0) +
                                (is_last ? view.size() - range.bytes.size() - lead : 0);
    traffic.read += (use & page_read) != 0 ? bytes : 0;
    traffic.written += (use & page_written) != 0 ? bytes : 0;
    traffic.updated += use == (page_read | page_written) ? bytes : 0;
    traffic.working_set += bytes;
    moved += std::popcount(use) * bytes;
    // A run of pages starts and ends somewhere within a page.
    if (is_first || range.pages[page - 1] == 0) traffic.doubt += page_bytes;
  }
  traffic.doubt += static_cast<std::uint64_t>(untouched_share(range) * static_cast<double>(moved));
}

class ByteCounter final : public Inspector {
 public:
  ByteCounter(const Orders& orders, LiveViews& views, InspectionLog& log)
      : Inspector(orders, views, log) {
    // One touch of a huge page would count as 2 MiB of other memory.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  }

  void before(const KernelCall& call) override {
    if (call.counted_in == nullptr) return;
    Tally& tally = tallies_[call.kernel];
    const bool is_cheap = tally.counted_bytes < cheap_bytes && tally.calls < cheap_calls;
    is_counting_ = is_cheap || tally.skipped >= tally.calls / 3;
    ++tally.calls;
    if (!is_counting_) return;

    is_probing_ = moved_bytes(tally.last) == 0 && tally.calls <= cheap_calls;
    sees_other_memory_ = is_probing_ && forget_used_pages();
    std::vector<ByteSpan> ranges;
    watched_.clear();
    for (const LiveView* view : views_.all()) {
      ranges.push_back(whole_pages_of(view->data));
      watched_[ranges.back().data()] = view->data;
    }
    pages_.start(ranges, is_probing_);
  }

  void after(const KernelCall& call) override {
    if (call.counted_in == nullptr) return;
    Tally& tally = tallies_[call.kernel];
    PageTraffic& sum = call.counted_in->traffic;
    if (is_counting_) {
      const PageTraffic traffic = count(tally);
      // The calls that were skipped were taken for the one before them.
      const auto [least, most] = std::minmax({moved_bytes(traffic), moved_bytes(tally.last)});
      add_shared(sum.doubt, std::exchange(tally.skipped, 0) * (most - least) / 2);
      tally.last = traffic;
      tally.counted_bytes += moved_bytes(traffic);
    } else {
      ++tally.skipped;
    }
    add_shared(sum.read, tally.last.read);
    add_shared(sum.written, tally.last.written);
    add_shared(sum.updated, tally.last.updated);
    add_shared(sum.doubt, tally.last.doubt);
    sum.working_set = std::max(sum.working_set, tally.last.working_set);
    sum.threads = std::max(sum.threads, tally.last.threads);
  }

  void freeing(LiveView& /*view*/, const KernelCall& /*last*/) override { pages_.stop(); }

 private:
  struct Tally {
    std::uint64_t calls = 0;
    std::uint64_t skipped = 0;  ///< Since the last that was counted.
    std::uint64_t counted_bytes = 0;
    double doubt_share = 0;  ///< As the first call that moved anything showed it.
    PageTraffic last = {};
  };

  PageTraffic count(Tally& tally) {
    PageTraffic traffic{};
    for (const WatchedRange& range : pages_.stop()) {
      add_range(range, watched_.at(range.bytes.data()), traffic);
    }
    traffic.threads = pages_.threads();
    if (sees_other_memory_) {
      // Such as an unmanaged View's, of which no tool is told.
      const std::uint64_t known = traffic.working_set + usual_other_bytes;
      traffic.doubt += std::max(used_page_bytes(), known) - known;
    }
    const auto moved = static_cast<double>(moved_bytes(traffic));
    if (is_probing_ && moved > 0) tally.doubt_share = static_cast<double>(traffic.doubt) / moved;
    const double share = pages_.is_whole() ? tally.doubt_share : 1;
    traffic.doubt = std::max(traffic.doubt, static_cast<std::uint64_t>(share * moved));
    return traffic;
  }

  std::map<std::uint64_t, Tally> tallies_;             ///< By kernel.
  std::map<const std::byte*, ConstByteSpan> watched_;  ///< Views, by their first whole page.
  PageWatch pages_;
  bool is_counting_ = false;
  bool is_probing_ = false;  ///< This call also shows how densely, and what else, is touched.
  bool sees_other_memory_ = false;
};

}  // namespace

std::unique_ptr<Inspector> make_byte_counter(const Orders& orders, LiveViews& views,
                                             InspectionLog& log) {
  return std::make_unique<ByteCounter>(orders, views, log);
}

}  // namespace gpukit
