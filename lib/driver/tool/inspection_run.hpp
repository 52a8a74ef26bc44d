// Tells an inspector of the program's Views and kernel calls, whichever threads they come from.
#pragma once

#include <mutex>

#include "driver/tool/inspector.hpp"

namespace gpukit {

class InspectionRun {
 public:
  /// Null in a timed run.
  static InspectionRun* open(std::uint64_t stream);

  void allocated(std::string_view label, void* allocation, std::size_t bytes, bool is_on_host);
  void freeing(const void* allocation);
  void copying(const void* destination, std::uint64_t slot);

  /// Kernels that overlap count as the first of them, since Views can be read only while none runs.
  void begin_kernel(std::uint64_t kernel, LabelTable::Slot* counted_in);
  void end_kernel();

  void finalise();

 private:
  InspectionRun(const Orders& orders, std::uint64_t stream);

  std::mutex mutex_;
  Orders orders_;
  LiveViews views_;
  InspectionLog log_;
  std::unique_ptr<Inspector> inspector_;
  std::map<std::uint64_t, std::uint64_t> calls_;        ///< By kernel.
  std::set<std::uint64_t> off_host_;                    ///< Hashes of labels.
  std::map<std::uint64_t, std::uint64_t> times_freed_;  ///< By the hash of a label.
  KernelCall call_;
  int running_ = 0;
};

}  // namespace gpukit
