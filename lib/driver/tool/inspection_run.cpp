// Tells an inspector of the program's Views and kernel calls, whichever threads they come from.
#include "driver/tool/inspection_run.hpp"

#include <cstdlib>

#include "driver/tool/ledger.hpp"

namespace gpukit {

InspectionRun* InspectionRun::open(std::uint64_t stream) {
  const void* orders = map_shared(std::getenv(orders_variable), sizeof(Orders));
  return orders == nullptr ? nullptr
                           : new InspectionRun(*static_cast<const Orders*>(orders), stream);
}

InspectionRun::InspectionRun(const Orders& orders, std::uint64_t stream)
    : orders_(orders), views_(orders_), log_(orders_, stream) {
  if (orders_.errand == Errand::survey) {
    inspector_ = std::make_unique<Inspector>(orders_, views_, log_);
  } else if (orders_.errand == Errand::record) {
    inspector_ = make_recorder(orders_, views_, log_);
  } else if (orders_.errand == Errand::count_bytes) {
    inspector_ = make_byte_counter(orders_, views_, log_);
  } else {
    inspector_ = make_follower(orders_, views_, log_);
  }
}

void InspectionRun::allocated(std::string_view label, void* allocation, std::size_t bytes,
                              bool is_on_host) {
  const std::lock_guard lock(mutex_);
  // What a kernel allocates for itself comes and goes with its threads.
  if (running_ > 0) return;
  if (is_on_host) return views_.add(label, allocation, bytes);
  if (orders_.errand == Errand::survey) return;
  const LiveView view{std::string(label), hash_of_label(label), 0, nullptr, {}};
  if (off_host_.size() < LabelTable::most_labels && off_host_.insert(view.label_hash).second) {
    log_.append(log_.entry(LogEntry::Kind::off_host, call_, Moment::before, &view));
  }
}

void InspectionRun::freeing(const void* allocation) {
  const std::lock_guard lock(mutex_);
  LiveView* view = views_.find(allocation);
  if (view == nullptr) return;
  // With no calls to tell them apart, Views of one label cannot be paired. Two show that.
  const bool is_surplus = orders_.watches_no_call && ++times_freed_[view->label_hash] > 2;
  if (!view->data.empty() && !is_surplus) inspector_->freeing(*view, call_);
  views_.remove(*view);
}

void InspectionRun::copying(const void* destination, std::uint64_t slot) {
  const std::lock_guard lock(mutex_);
  views_.note_copy(destination, slot);
}

void InspectionRun::begin_kernel(std::uint64_t kernel, LabelTable::Slot* counted_in) {
  const std::lock_guard lock(mutex_);
  if (orders_.watches_no_call || running_++ > 0) return;
  call_ = {kernel, ++calls_[kernel], call_.ordinal + 1, counted_in};
  inspector_->before(call_);
}

void InspectionRun::end_kernel() {
  const std::lock_guard lock(mutex_);
  if (!orders_.watches_no_call && --running_ == 0) inspector_->after(call_);
}

void InspectionRun::finalise() {
  const std::lock_guard lock(mutex_);
  for (LiveView* view : views_.all()) {
    inspector_->freeing(*view, call_);
    views_.remove(*view);
  }
}

}  // namespace gpukit
