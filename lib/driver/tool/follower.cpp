// Compares a program's Views with a record, and keeps it in step with that record's rounding.
#include <sys/stat.h>

#include "driver/tool/ledger.hpp"
#include "driver/tool/likeness.hpp"
#include "driver/tool/page_watch.hpp"
#include "driver/tool/record_index.hpp"

namespace gpukit {
namespace {

std::span<const LogEntry> map_record(const char* path) {
  struct stat file {};
  const void* entries = stat(path, &file) == 0 ? map_shared(path, file.st_size) : nullptr;
  if (entries == nullptr) return {};
  return {static_cast<const LogEntry*>(entries), file.st_size / sizeof(LogEntry)};
}

bool is_all_poison(ConstByteSpan page) {
  return std::ranges::all_of(page, [](std::byte byte) { return byte == std::byte{poison_byte}; });
}

class Follower final : public Inspector {
 public:
  using Inspector::Inspector;

  void before(const KernelCall& call) override {
    const LogEntry* recorded = record_.call(call);
    is_watched_ = (recorded != nullptr || is_in_stretch_) && log_.size() < 2 * most_entries;
    if (recorded != nullptr) is_in_stretch_ = recorded->is_in_stretch;
    if (!is_watched_) return;
    log_.append(log_.entry(LogEntry::Kind::call, call, Moment::before));
    look_at(views_.all(), call, Moment::before);

    poisoned_ = views_.all();
    std::erase_if(poisoned_, [](const LiveView* view) { return view->digest->poison_words == 0; });
    for (const LiveView* view : poisoned_) {
      if (!once_poisoned_.insert(view->label_hash).second) continue;
      log_.append(log_.entry(LogEntry::Kind::holds_poison, call, Moment::before, view));
    }
    if (orders_.seeks_reads) watch_unwritten_pages();
  }

  void after(const KernelCall& call) override {
    if (!is_watched_) return;
    if (orders_.seeks_reads) log_unwritten_reads(call);
    look_at(views_.all(), call, Moment::after);
  }

  void freeing(LiveView& view, const KernelCall& last) override {
    pages_.stop();
    std::erase(poisoned_, &view);
    if (view.data.empty() || log_.size() >= 2 * most_entries) return;
    if (is_in_stretch_ || record_.own_write(view, last, Moment::freed) != nowhere) {
      look_at({&view}, last, Moment::freed);
    }
  }

 private:
  /// The changed ones come first, since one of them may stand for a write to another.
  void look_at(const std::vector<LiveView*>& views, const KernelCall& call, Moment moment) {
    std::vector<LiveView*> unchanged;
    for (LiveView* view : views) {
      const std::optional<ContentDigest> earlier = view->digest;
      view->digest = digest_of_contents(view->data);
      if (earlier && earlier->hash == view->digest->hash &&
          earlier->poison_words >= view->digest->poison_words) {
        unchanged.push_back(view);
        continue;
      }
      const bool gained_poison = moment == Moment::after && earlier && earlier->poison_words == 0 &&
                                 view->digest->poison_words > 0;
      if (!gained_poison || !log_copied_poison(*view, call)) pair_write(*view, call, moment, false);
    }
    for (LiveView* view : unchanged) {
      if (record_.own_write(*view, call, moment) != nowhere) pair_write(*view, call, moment, true);
    }
    for (LiveView* view : views) view->copy = 0;
  }

  void pair_write(LiveView& view, const KernelCall& call, Moment moment, bool is_unchanged) {
    const std::uint64_t own = record_.own_write(view, call, moment);
    std::vector<std::uint64_t> candidates;
    if (!is_unchanged) candidates = record_.other_writes(view, call, moment, orders_.is_alike);
    const std::uint64_t expected = own != nowhere ? own : record_.current_write(view);
    if (expected != nowhere) candidates.insert(candidates.begin(), expected);

    LogEntry entry = log_.entry(LogEntry::Kind::write, call, moment, &view);
    entry.is_unchanged = is_unchanged;
    std::tie(entry.counterpart, entry.likeness) = best_of(candidates, view, own != nowhere);
    entry.is_unexpected = own == nowhere && entry.counterpart == expected;
    entry.is_adrift = is_adrift_;
    log_.append(entry);
    if (entry.counterpart != nowhere) fall_into_step(view, entry);
  }

  /// The first that matches. Failing that, its `own` write, or else the likest of those that
  /// another kernel made.
  std::pair<std::uint64_t, Likeness> best_of(const std::vector<std::uint64_t>& candidates,
                                             const LiveView& view, bool first_is_own) {
    for (const std::uint64_t index : candidates) {
      if (record_[index].digest == view.digest->hash) return {index, {}};
    }
    std::pair best(nowhere, Likeness{Agreement::unpaired});
    std::uint64_t fewest = nowhere;
    for (const std::uint64_t index : candidates) {
      const LogEntry& write = record_[index];
      const Likeness likeness = likeness_to(write, view);
      if (is_match(likeness.agreement)) return {index, likeness};
      if (write.view != view.key) continue;
      if (index == candidates.front()) {
        best = {index, likeness};
        if (first_is_own) fewest = 0;
      } else if (write.moment == Moment::after && !write.is_kept && likeness.beyond < fewest) {
        best = {index, likeness};
        fewest = likeness.beyond;
      }
    }
    return best;
  }

  Likeness likeness_to(const LogEntry& write, const LiveView& view) {
    if (write.values == nowhere) return {Agreement::unrecorded};
    // Noise that has grown says nothing of a run that has been exact so far.
    const Likeness jitter = write.is_adrift && !has_rounded_ ? Likeness{} : write.likeness;
    return compare_states(values_of(write), view.data,
                          lanes_.of(view.key, values_of(write), view.data),
                          {orders_.tolerance, jitter, most_noise_});
  }

  void fall_into_step(LiveView& view, const LogEntry& entry) {
    const LogEntry& write = record_[entry.counterpart];
    const Agreement agreement = entry.likeness.agreement;
    // Whatever jitter did is noise.
    const bool is_noise = agreement == Agreement::sensitive ||
                          (orders_.errand == Errand::jitter && !is_match(agreement) &&
                           write.values != nowhere && !write.is_unsteady);
    if (is_match(agreement) || is_noise) {
      record_.pair(entry.counterpart);
    } else if (write.is_kept) {
      record_.reach(entry.counterpart);
    }
    has_rounded_ = has_rounded_ || is_noise || agreement == Agreement::rounding;
    if (is_noise && !entry.likeness.has_integer_noise && entry.likeness.excess <= creeping_excess) {
      is_adrift_ = true;
    }

    if (entry.counterpart == orders_.spoilt_write) {
      std::memset(view.data.data(), poison_byte, view.data.size());
    } else if (entry.counterpart == orders_.imposed_write && write.values != nowhere) {
      take_over(values_of(write), view.data, lanes_.of(view.key, values_of(write), view.data),
                Agreement::sensitive);
    } else if (is_noise ? !is_adrift_ : is_match(agreement) && agreement != Agreement::exact) {
      take_over(values_of(write), view.data, lanes_.of(view.key, values_of(write), view.data),
                agreement);
    } else if (orders_.errand != Errand::jitter) {
      return;
    }
    if (orders_.errand == Errand::jitter && write.values != nowhere) jitter(view, entry.ordinal);
    view.digest = digest_of_contents(view.data);
  }

  [[nodiscard]] ConstByteSpan values_of(const LogEntry& write) const {
    return {values_ + write.values, write.bytes};
  }

  void jitter(const LiveView& view, std::uint64_t ordinal) {
    const Lanes lanes = lanes_.of(view.key, view.data, view.data);
    jitter_reals(view.data, lanes, orders_.jitter, view.key + (ordinal << 32));
    for (std::size_t lane = 0; lane < lanes.period; ++lane) {
      if (lanes.kinds[lane] == Lane::integer) continue;
      const RealTolerance& tolerance = orders_.tolerance;
      const double tiny = lanes.kinds[lane] == Lane::f64 ? 1000 * tolerance.f64 : tolerance.f32;
      most_noise_ = std::max(most_noise_, tiny * lanes.typical[lane]);
    }
  }

  void log_poisoned(const LiveView& view, const KernelCall& call, std::size_t offset,
                    std::uint64_t counterpart) {
    LogEntry entry = log_.entry(LogEntry::Kind::write, call, Moment::after, &view);
    entry.counterpart = counterpart;
    entry.likeness.agreement = Agreement::poisoned;
    // Poison looks like a `float`, whatever the View is meant for.
    const bool is_blank = view.digest->poison_words * 4 == view.data.size();
    entry.likeness.first.index =
        is_blank ? nowhere : offset / guess_lanes(view.data, view.data).element_bytes;
    log_.append(entry);
  }

  /// Whether the kernel put poison where the record has a zero.
  bool log_copied_poison(const LiveView& view, const KernelCall& call) {
    std::uint64_t index = record_.own_write(view, call, Moment::after);
    if (index == nowhere) index = record_.current_write(view);
    if (index == nowhere || record_[index].values == nowhere) return false;
    for (std::size_t offset = 0; offset < view.data.size(); offset += 4) {
      // A single word may be a struct's padding.
      if (load_at<std::uint64_t>(view.data, offset) != poison_word * 0x100000001U ||
          load_at<std::uint32_t>(values_of(record_[index]), offset) == poison_word) {
        continue;
      }
      log_poisoned(view, call, offset, index);
      return true;
    }
    return false;
  }

  void watch_unwritten_pages() {
    std::vector<ByteSpan> ranges;
    for (const LiveView* view : poisoned_) {
      const ByteSpan pages = whole_pages_of(view->data);
      for (std::size_t offset = 0; offset < pages.size(); offset += page_bytes) {
        const ByteSpan page = pages.subspan(offset, page_bytes);
        if (!is_all_poison(page)) continue;
        if (!ranges.empty() && ranges.back().data() + ranges.back().size() == page.data()) {
          ranges.back() = {ranges.back().data(), ranges.back().size() + page_bytes};
        } else {
          ranges.push_back(page);
        }
      }
    }
    pages_.start(ranges);
  }

  /// This sees reads whose result reaches no View, as in a sum.
  void log_unwritten_reads(const KernelCall& call) {
    const std::vector<WatchedRange>& ranges = pages_.stop();
    for (const LiveView* view : poisoned_) {
      for (const WatchedRange& range : ranges) {
        const auto offset = static_cast<std::size_t>(range.bytes.data() - view->data.data());
        const auto page = std::ranges::find(range.pages, page_read);
        if (offset >= view->data.size() || page == range.pages.end()) continue;
        log_poisoned(*view, call, offset + page_bytes * (page - range.pages.begin()), nowhere);
        break;
      }
    }
  }

  RecordIndex record_{map_record(orders_.record), log_.stream()};
  const std::byte* values_ =
      static_cast<std::byte*>(map_shared(orders_.values, orders_.value_bytes));
  bool is_in_stretch_ = record_.starts_at_once();
  bool is_watched_ = false;
  bool has_rounded_ = false;
  bool is_adrift_ = false;  ///< See `creeping_excess`.
  double most_noise_ = orders_.jitter.takes_round_values ? 0 : INFINITY;
  std::set<std::uint64_t> once_poisoned_;  ///< Hashes of labels.
  std::vector<LiveView*> poisoned_;        ///< As this call began.
  RecentLanes lanes_;
  PageWatch pages_;
};

}  // namespace

std::unique_ptr<Inspector> make_follower(const Orders& orders, LiveViews& views,
                                         InspectionLog& log) {
  return std::make_unique<Follower>(orders, views, log);
}

}  // namespace gpukit
