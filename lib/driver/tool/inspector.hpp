// What looks at a program's Views around each kernel call, in a run that is not timed.
#pragma once

#include <memory>

#include "driver/tool/label_table.hpp"
#include "driver/tool/live_views.hpp"

namespace gpukit {

struct KernelCall {
  std::uint64_t kernel = 0;  ///< These three are as in a `LogEntry`.
  std::uint64_t number = 0;
  std::uint64_t ordinal = 0;
  LabelTable::Slot* counted_in = nullptr;  ///< Null outside the region of `--within`.
};

/// Appends to the run's log.
class InspectionLog {
 public:
  InspectionLog(const Orders& orders, std::uint64_t stream);

  [[nodiscard]] LogEntry entry(LogEntry::Kind kind, const KernelCall& call, Moment moment,
                               const LiveView* view = nullptr) const;
  void append(const LogEntry& entry);

  [[nodiscard]] std::uint64_t stream() const { return stream_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  int file_;
  std::uint64_t stream_;
  std::size_t size_ = 0;
};

/// As it stands, it is the errand `survey`. No kernel runs during its calls.
class Inspector {
 public:
  Inspector(const Orders& orders, LiveViews& views, InspectionLog& log)
      : orders_(orders), views_(views), log_(log) {}
  virtual ~Inspector() = default;

  virtual void before(const KernelCall& /*call*/) {}
  virtual void after(const KernelCall& /*call*/) {}
  /// The View is about to go, or Kokkos to end. `last` is the latest call.
  virtual void freeing(LiveView& /*view*/, const KernelCall& /*last*/) {}

 protected:
  /// No process logs more, which bounds the memory of a log.
  static constexpr std::size_t most_entries = 60'000;

  const Orders& orders_;
  LiveViews& views_;
  InspectionLog& log_;
};

std::unique_ptr<Inspector> make_recorder(const Orders& orders, LiveViews& views,
                                         InspectionLog& log);
std::unique_ptr<Inspector> make_follower(const Orders& orders, LiveViews& views,
                                         InspectionLog& log);
std::unique_ptr<Inspector> make_byte_counter(const Orders& orders, LiveViews& views,
                                             InspectionLog& log);

}  // namespace gpukit
