// Learns which pages a kernel reads and writes, by protecting them and catching the faults.
#include "driver/tool/page_watch.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace gpukit {
namespace {

PageWatch* started_watch = nullptr;

#ifdef __x86_64__
constexpr bool can_watch = true;
greg_t* registers_of(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }
bool is_write_fault(void* context) { return (registers_of(context)[REG_ERR] & 2) != 0; }
/// Has the thread trap after its next instruction, or no longer.
void set_stepping(void* context, bool is_on) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = registers_of(context)[REG_EFL];
  flags = is_on ? flags | trap_flag : flags & ~trap_flag;
}
#else
constexpr bool can_watch = false;
bool is_write_fault(void*) { return false; }
void set_stepping(void*, bool) {}
#endif

/// Enough to go through a page byte by byte.
constexpr std::uint32_t most_sampled_accesses = 2 * page_bytes;

void pass_on(const struct sigaction& handler, int signal, siginfo_t* info, void* context) {
  if (handler.sa_handler == SIG_DFL || handler.sa_handler == SIG_IGN) {
    sigaction(signal, &handler, nullptr);
    raise(signal);
  } else if ((handler.sa_flags & SA_SIGINFO) != 0) {
    handler.sa_sigaction(signal, info, context);
  } else {
    handler.sa_handler(signal);
  }
}

}  // namespace

ByteSpan whole_pages_of(ByteSpan bytes) {
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(bytes.data()) % page_bytes;
  if (lead > bytes.size()) return {};
  return bytes.subspan(lead, (bytes.size() - lead) / page_bytes * page_bytes);
}

void PageWatch::start(const std::vector<ByteSpan>& ranges, bool takes_samples) {
  ranges_.clear();
  for (const ByteSpan bytes : ranges) {
    if (bytes.empty() || !can_watch) continue;
    ranges_.push_back({bytes, std::vector<std::uint8_t>(bytes.size() / page_bytes)});
  }
  std::ranges::sort(ranges_, {}, [](const WatchedRange& range) { return range.bytes.data(); });
  for (std::atomic<long>& id : thread_ids_) id = 0;
  takes_samples_ = takes_samples;
  is_whole_ = can_watch;
  started_watch = this;

  struct sigaction ours {};
  ours.sa_sigaction = on_signal;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  sigaction(SIGSEGV, &ours, &programs_fault_handler_);
  sigaction(SIGTRAP, &ours, &programs_trap_handler_);
  for (const WatchedRange& range : ranges_) {
    if (mprotect(range.bytes.data(), range.bytes.size(), PROT_NONE) != 0) is_whole_ = false;
  }
}

const std::vector<WatchedRange>& PageWatch::stop() {
  if (std::exchange(started_watch, nullptr) == nullptr) return ranges_;
  for (const WatchedRange& range : ranges_) {
    mprotect(range.bytes.data(), range.bytes.size(), PROT_READ | PROT_WRITE);
  }
  sigaction(SIGSEGV, &programs_fault_handler_, nullptr);
  sigaction(SIGTRAP, &programs_trap_handler_, nullptr);
  return ranges_;
}

std::size_t PageWatch::threads() const {
  return std::ranges::count_if(thread_ids_, [](const std::atomic<long>& id) { return id != 0; });
}

/// A library's `thread_local` may allocate, which a signal handler must not.
std::atomic<long>& PageWatch::place_of_thread() {
  const long id = syscall(SYS_gettid);
  for (std::size_t step = 0;; ++step) {
    std::atomic<long>& place = thread_ids_[(id + step) % most_threads];
    long held = 0;
    if (place.compare_exchange_strong(held, id) || held == id || step == most_threads) return place;
  }
}

void PageWatch::on_signal(int signal, siginfo_t* info, void* context) {
  // If it has stopped meanwhile, the instruction will succeed when it is tried again.
  PageWatch* watch = started_watch;
  if (watch == nullptr) return;
  const int programs_errno = errno;
  const bool is_ours = signal == SIGSEGV
                           ? watch->take_fault(static_cast<std::byte*>(info->si_addr), context)
                           : watch->take_step(context);
  errno = programs_errno;
  if (is_ours) return;
  pass_on(signal == SIGSEGV ? watch->programs_fault_handler_ : watch->programs_trap_handler_,
          signal, info, context);
}

/// The 3rd, 12th and 48th page to be touched, since the first may be touched only in part.
WatchedRange::Sample* PageWatch::sample_for(WatchedRange& range, std::size_t page,
                                            bool is_first) const {
  const std::uint32_t nth = is_first ? ++std::atomic_ref(range.touched) : 0;
  for (std::size_t i = 0; i < range.samples.size() && takes_samples_; ++i) {
    WatchedRange::Sample& sample = range.samples[i];
    if (nth == 3U << 2 * i) sample = {page, {}, 1};
    const bool is_open = sample.accesses > 0 && sample.accesses < most_sampled_accesses;
    if (sample.page == page && is_open) return &sample;
  }
  return nullptr;
}

bool PageWatch::take_fault(std::byte* address, void* context) {
  const auto above = std::ranges::upper_bound(
      ranges_, address, {}, [](const WatchedRange& range) { return range.bytes.data(); });
  if (above == ranges_.begin()) return false;
  WatchedRange& range = above[-1];
  const auto offset = static_cast<std::size_t>(address - range.bytes.data());
  if (offset >= range.bytes.size()) return false;

  const std::size_t page = offset / page_bytes;
  std::byte* start = range.bytes.data() + page * page_bytes;
  const std::uint8_t use = is_write_fault(context) ? page_written : page_read;
  const std::uint8_t earlier = std::atomic_ref(range.pages[page]).fetch_or(use);
  auto& open_pages = open_pages_[&place_of_thread() - thread_ids_.data()];
  bool stays_writable = ((earlier | use) & page_written) != 0;
  if (WatchedRange::Sample* sample = sample_for(range, page, earlier == 0)) {
    const std::uint64_t line = std::uint64_t{1} << offset % page_bytes / 64;
    const std::uint64_t lines = std::atomic_ref(sample->lines[use / page_written]) |= line;
    ++std::atomic_ref(sample->accesses);
    stays_writable = use == page_written;
    const auto free = std::ranges::find(open_pages, nullptr);
    if (~lines != 0 && free != open_pages.end()) {
      *free = start;
      set_stepping(context, true);
    }
  }
  const int access = stays_writable ? PROT_READ | PROT_WRITE : PROT_READ;
  if (mprotect(start, page_bytes, access) == 0) return true;
  // Linux limits how often a mapping can be split.
  is_whole_ = false;
  return mprotect(range.bytes.data(), range.bytes.size(), PROT_READ | PROT_WRITE) == 0;
}

bool PageWatch::take_step(void* context) {
  auto& open_pages = open_pages_[&place_of_thread() - thread_ids_.data()];
  if (open_pages[0] == nullptr) return false;
  for (std::byte*& page : open_pages) {
    if (page != nullptr) mprotect(std::exchange(page, nullptr), page_bytes, PROT_NONE);
  }
  set_stepping(context, false);
  return true;
}

}  // namespace gpukit
