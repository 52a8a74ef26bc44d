// The Kokkos Tools library behind `--program kokkos`: what Kokkos calls, and what that counts as.
//
// A thread's time goes to its outermost operation, so that Kokkos's own kernels and fences count
// under the copy or the allocation that they serve.
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "driver/tool/inspection_run.hpp"
#include "driver/tool/ledger.hpp"

namespace {

using gpukit::Activity;
using gpukit::Ledger;
using std::uint32_t;
using std::uint64_t;

// As Kokkos_Profiling_C_Interface.h has them.
struct SpaceHandle {
  char name[64];
};
struct ToolActions {
  void (*fence)(uint32_t device);
  void (*unused[31])();
};

struct Operation {
  Activity activity;
  Ledger::Span span;
  bool is_queued;  ///< It is not over when the call returns.
};

Ledger* ledger = nullptr;
gpukit::InspectionRun* inspection = nullptr;
void (*fence_devices)(uint32_t) = nullptr;
thread_local Operation outermost;
thread_local unsigned depth = 0;
thread_local uint64_t last_kernel = 0;

bool is_kokkos_own(std::string_view label) { return label.starts_with("Kokkos::"); }

bool is_host_space(const SpaceHandle& space) { return std::string_view(space.name) == "Host"; }

/// Serial, OpenMP and Threads. A fence would only make one instance wait for another.
bool runs_at_once(uint32_t device) {
  const uint32_t type = device >> 24;
  return type == 0 || type == 1 || type == 6;
}

void wait_if(bool is_queued) {
  if (is_queued && fence_devices != nullptr) fence_devices(0);
}

void leave() {
  if (ledger == nullptr || depth == 0) return;
  if (depth == 1) {
    wait_if(outermost.is_queued);
    // Allocations are counted as they are made.
    ledger->end(outermost.span, outermost.activity == Activity::allocate ? 0 : 1);
    if (inspection != nullptr && outermost.activity == Activity::kernel) inspection->end_kernel();
  }
  --depth;
}

void enter(std::string_view label, Activity activity, bool is_queued) {
  if (ledger == nullptr || depth++ > 0) return;
  wait_if(is_queued);
  gpukit::LabelTable::Slot* slot = ledger->slot_of(label, activity);
  if (inspection != nullptr && activity == Activity::kernel && slot != nullptr) {
    if (last_kernel == 0) gpukit::add_shared(ledger->table().launchers, 1);
    gpukit::add_shared(slot->predecessors, std::exchange(last_kernel, slot->hash));
  }
  if (inspection != nullptr && activity == Activity::kernel) {
    inspection->begin_kernel(hash_of_label(label, activity),
                             ledger->is_counting() ? slot : nullptr);
  }
  outermost = {activity, ledger->begin(slot), is_queued};
}

void enter_kernel(std::string_view label, uint32_t device) {
  const bool is_queued = !runs_at_once(device);
  // A copy that threw an exception never ends.
  while (depth > 0 && outermost.activity == Activity::copy && !is_kokkos_own(label)) leave();
  // Outside a copy, Kokkos fills and copies Views only as it makes or resizes them.
  if (label.starts_with("Kokkos::View")) return enter("", Activity::allocate, is_queued);
  for (const std::string_view whole : {"Kokkos::Sort", "Kokkos::ScatterView"}) {
    if (label.starts_with(whole)) label = whole;
  }
  if (is_queued && ledger != nullptr) gpukit::add_shared(ledger->table().device_calls, 1);
  enter(label, Activity::kernel, is_queued);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int /*load_order*/, uint64_t /*version*/, uint32_t /*device_count*/,
                          void* /*devices*/) {
  ledger = Ledger::open();
  if (ledger != nullptr) inspection = gpukit::InspectionRun::open(ledger->stream());
  pthread_atfork(nullptr, nullptr, [] { inspection = nullptr; });
}

/// Kokkos's own fences around each callback would hang a region inside a kernel.
void kokkosp_request_tool_settings(uint32_t /*count*/, bool* requires_global_fencing) {
  *requires_global_fencing = false;
}

void kokkosp_provide_tool_programming_interface(uint32_t /*count*/, ToolActions actions) {
  fence_devices = actions.fence;
}

void kokkosp_finalize_library() {
  if (inspection != nullptr) inspection->finalise();
  if (ledger != nullptr) ledger->finalise();
  inspection = nullptr;
  ledger = nullptr;
}

void kokkosp_begin_parallel_for(const char* label, uint32_t device, uint64_t* /*handle*/) {
  enter_kernel(label, device);
}
void kokkosp_begin_parallel_reduce(const char* label, uint32_t device, uint64_t* /*handle*/) {
  enter_kernel(label, device);
}
void kokkosp_begin_parallel_scan(const char* label, uint32_t device, uint64_t* /*handle*/) {
  enter_kernel(label, device);
}
void kokkosp_end_parallel_for(uint64_t /*handle*/) { leave(); }
void kokkosp_end_parallel_reduce(uint64_t /*handle*/) { leave(); }
void kokkosp_end_parallel_scan(uint64_t /*handle*/) { leave(); }

void kokkosp_begin_fence(const char* name, uint32_t /*device*/, uint64_t* /*handle*/) {
  const std::string_view reason = name;
  const bool serves_view = reason.find("deallocate") != std::string_view::npos ||
                           reason.find("View init/destroy") != std::string_view::npos;
  enter("", serves_view ? Activity::allocate : Activity::fence, false);
}
void kokkosp_end_fence(uint64_t /*handle*/) { leave(); }

void kokkosp_begin_deep_copy(SpaceHandle to_space, const char* to, const void* destination,
                             SpaceHandle from_space, const char* from, const void* /*source*/,
                             uint64_t /*bytes*/) {
  const std::string label = std::string(to) + "<-" + from;
  if (inspection != nullptr) inspection->copying(destination, hash_of_label(label, Activity::copy));
  enter(label, Activity::copy, !is_host_space(to_space) || !is_host_space(from_space));
}
void kokkosp_end_deep_copy() {
  if (outermost.activity == Activity::copy || depth > 1) leave();
}

void kokkosp_allocate_data(SpaceHandle space, const char* name, void* allocation, uint64_t bytes) {
  const std::string_view label = name;
  if (ledger == nullptr || is_kokkos_own(label) || label == "[unlabeled]") return;
  ledger->end(ledger->begin(ledger->slot_of("", Activity::allocate)), 1);
  if (inspection != nullptr) inspection->allocated(label, allocation, bytes, is_host_space(space));
}

void kokkosp_deallocate_data(SpaceHandle /*space*/, const char* /*label*/, const void* allocation,
                             uint64_t /*bytes*/) {
  if (inspection != nullptr) inspection->freeing(allocation);
}

void kokkosp_push_profile_region(const char* name) {
  if (ledger != nullptr) ledger->push_region(name);
}

void kokkosp_pop_profile_region() {
  if (ledger != nullptr) ledger->pop_region();
}

}  // extern "C"
#pragma GCC visibility pop
