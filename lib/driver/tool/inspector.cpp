// The log of a run that inspects Views.
#include "driver/tool/inspector.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace gpukit {

InspectionLog::InspectionLog(const Orders& orders, std::uint64_t stream)
    : file_(open(orders.log, O_WRONLY | O_APPEND | O_CLOEXEC)), stream_(stream) {}

LogEntry InspectionLog::entry(LogEntry::Kind kind, const KernelCall& call, Moment moment,
                              const LiveView* view) const {
  LogEntry entry{kind, moment, stream_, call.kernel, call.number, call.ordinal};
  if (view == nullptr) return entry;
  entry.copy = moment == Moment::after ? 0 : view->copy;
  entry.view = view->key;
  entry.label_hash = view->label_hash;
  entry.bytes = view->data.size();
  entry.digest = view->digest.value_or(ContentDigest{}).hash;
  view->label.copy(entry.label, sizeof entry.label - 1);
  return entry;
}

void InspectionLog::append(const LogEntry& entry) {
  // An entry that went missing could be a difference.
  if (write(file_, &entry, sizeof entry) != sizeof entry) std::abort();
  ++size_;
}

}  // namespace gpukit
