// Records what each kernel, and the host between two, leaves in the Views.
//
// It watches one unbroken stretch of calls, as long as that stays cheap, and stores values until
// their file is full. After the stretch it takes only digests, at ever wider distances.
#include <bit>
#include <map>

#include "driver/tool/inspector.hpp"
#include "driver/tool/ledger.hpp"

namespace gpukit {
namespace {

/// A stretch ends once it has this many calls, and has hashed this much: about a second.
constexpr std::uint64_t least_stretch_calls = 256;
constexpr std::uint64_t stretch_bytes = std::uint64_t{12} << 30;

class Recorder final : public Inspector {
 public:
  using Inspector::Inspector;

  void before(const KernelCall& call) override {
    const bool has_begun = call.ordinal >= orders_.first_watched;
    const bool is_first = has_begun && stretch_calls_ == 0;
    const bool is_past = has_begun && !is_first && !is_in_stretch_;
    is_watched_ = is_first || is_in_stretch_ ||
                  (is_past && (std::has_single_bit(++calls_past_) || call.number == 1) &&
                   log_.size() < most_entries);
    if (!is_watched_) return;

    stores_values_ = !is_past && (is_first || stores_values_);
    is_in_stretch_ = !is_past && log_.size() < most_entries / 2 &&
                     (++stretch_calls_ < least_stretch_calls || hashed_bytes_ < stretch_bytes);
    LogEntry entry = log_.entry(LogEntry::Kind::call, call, Moment::before);
    entry.is_in_stretch = is_in_stretch_;
    log_.append(entry);
    // A stretch starts late only where all that came before is known to agree.
    const bool is_known = is_first && call.ordinal > 1;
    for (LiveView* view : views_.all()) record(*view, call, Moment::before, !is_known);
  }

  void after(const KernelCall& call) override {
    if (!is_watched_) return;
    for (LiveView* view : views_.all()) record(*view, call, Moment::after, true);
  }

  void freeing(LiveView& view, const KernelCall& last) override {
    const bool is_past = stretch_calls_ > 0 && !is_in_stretch_;
    if (is_in_stretch_ || (last.ordinal == 0 && orders_.first_watched <= 1) ||
        (is_past && std::has_single_bit(++times_freed_[view.key]) && log_.size() < most_entries)) {
      record(view, last, Moment::freed, !is_past);
    }
  }

 private:
  void record(LiveView& view, const KernelCall& call, Moment moment, bool with_values) {
    const ContentDigest digest = digest_of_contents(view.data);
    hashed_bytes_ += view.data.size();
    if (std::exchange(view.digest, digest) != digest) {
      LogEntry entry = log_.entry(LogEntry::Kind::write, call, moment, &view);
      if (with_values && stores_values_) entry.values = store(view.data, digest.hash);
      log_.append(entry);
    }
    view.copy = 0;
  }

  /// Once one does not fit, none is stored: a follower could not be kept in step past it.
  std::uint64_t store(ConstByteSpan data, std::uint64_t hash) {
    const auto [known, is_new] = stored_.try_emplace({hash, data.size()}, nowhere);
    if (!is_new) return known->second;
    constexpr std::uint64_t line = 64;  // The first holds how much all processes have stored.
    const std::uint64_t offset = values_ == nullptr
                                     ? orders_.value_bytes
                                     : line + add_shared(*reinterpret_cast<std::uint64_t*>(values_),
                                                         (data.size() + line - 1) / line * line);
    stores_values_ = offset + data.size() <= orders_.value_bytes;
    if (!stores_values_) return nowhere;
    std::memcpy(values_ + offset, data.data(), data.size());
    return known->second = offset;
  }

  std::byte* values_ = static_cast<std::byte*>(map_shared(orders_.values, orders_.value_bytes));
  std::map<std::pair<std::uint64_t, std::size_t>, std::uint64_t> stored_;  ///< By digest and size.
  std::map<std::uint64_t, std::uint64_t> times_freed_;                     ///< By key.
  std::uint64_t stretch_calls_ = 0;
  std::uint64_t calls_past_ = 0;
  std::uint64_t hashed_bytes_ = 0;
  bool is_in_stretch_ = false;
  bool is_watched_ = false;
  bool stores_values_ = true;
};

}  // namespace

std::unique_ptr<Inspector> make_recorder(const Orders& orders, LiveViews& views,
                                         InspectionLog& log) {
  return std::make_unique<Recorder>(orders, views, log);
}

}  // namespace gpukit
