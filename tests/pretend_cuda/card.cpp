// The pretend card's memory. One file is mapped twice: for the card, and with guards for the host.
#include "card.hpp"

#include <execinfo.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

namespace pretend_cuda {
namespace {

constexpr std::size_t page_bytes = 4096;

/// No address is given out twice, so that a use after free shows.
constexpr std::size_t arena_bytes = std::size_t{1} << 42;

[[noreturn]] void violation(const char* what) {
  void* frames[12];
  backtrace_symbols_fd(frames, backtrace(frames, 12), STDERR_FILENO);
  std::fprintf(stderr, "pretend CUDA: %s\n", what);
  _exit(70);
}

struct Block {
  std::size_t offset;
  std::size_t bytes;
  Kind kind;
};

void on_fault(int signal, siginfo_t* info, void*);

struct Arena {
  int file = memfd_create("pretend-cuda", MFD_CLOEXEC);
  std::byte* for_host = map(PROT_NONE);
  std::byte* for_card = map(PROT_READ | PROT_WRITE);
  std::map<const std::byte*, Block> blocks;
  std::size_t next_offset = 0;
  std::size_t used = 0;
  bool is_busy = false;

  Arena() {
    struct sigaction action {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    sigaction(SIGSEGV, &action, nullptr);
    trace("context");
  }

  std::byte* map(int access) const {
    void* start = mmap(nullptr, arena_bytes, access, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (start == MAP_FAILED || ftruncate(file, arena_bytes) != 0) violation("no address space");
    return static_cast<std::byte*>(start);
  }

  bool holds(const void* address) const {
    return address >= for_host && address < for_host + arena_bytes;
  }

  const Block* block_at(const void* address) const {
    auto after = blocks.upper_bound(static_cast<const std::byte*>(address));
    if (after == blocks.begin()) return nullptr;
    const auto& [start, block] = *--after;
    return address < start + block.bytes ? &block : nullptr;
  }

  void let_host_reach(const Block& block, bool may) const {
    mprotect(for_host + block.offset, block.bytes, may ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
};

/// Never destroyed, since a program may free memory in its own static destructors.
Arena& arena() {
  static auto* const only = new Arena;
  return *only;
}

void on_fault(int, siginfo_t* info, void*) {
  if (!arena().holds(info->si_addr)) return;  // The access is repeated, and is an ordinary crash.
  const Block* block = arena().block_at(info->si_addr);
  if (block == nullptr) violation("the host touched CUDA memory outside any block");
  violation(block->kind == Kind::device ? "the host touched device memory"
                                        : "the host touched the card's data before a fence");
}

}  // namespace

void* allocate(std::size_t bytes, Kind kind) {
  Arena& all = arena();
  if (bytes > free_bytes()) return nullptr;
  const Block block{all.next_offset, bytes, kind};
  all.next_offset += (bytes / page_bytes + 2) * page_bytes;
  all.used += bytes;
  all.let_host_reach(block, kind != Kind::device);
  all.blocks[all.for_host + block.offset] = block;
  return all.for_host + block.offset;
}

void release(void* block) {
  Arena& all = arena();
  const auto node = all.blocks.extract(static_cast<std::byte*>(block));
  if (node.empty()) violation("what was freed is no block");
  const Block& freed = node.mapped();
  all.let_host_reach(freed, false);
  all.used -= freed.bytes;
  fallocate(all.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, freed.offset,
            freed.bytes + page_bytes);
}

std::size_t free_bytes() { return card_bytes - arena().used; }

std::optional<Kind> kind_of(const void* address) {
  const Block* block = arena().block_at(address);
  return block == nullptr ? std::nullopt : std::optional(block->kind);
}

std::byte* reach(const void* address, std::size_t bytes) {
  const Arena& all = arena();
  auto* start = static_cast<std::byte*>(const_cast<void*>(address));
  if (!all.holds(address)) return start;
  const std::size_t offset = start - all.for_host;
  const Block* block = all.block_at(address);
  if (block == nullptr || offset + bytes > block->offset + block->bytes) {
    violation("a copy or a fill leaves its block");
  }
  return all.for_card + offset;
}

void set_busy(bool is_busy) {
  Arena& all = arena();
  if (all.is_busy == is_busy) return;
  all.is_busy = is_busy;
  for (const auto& [start, block] : all.blocks) {
    if (block.kind != Kind::device) all.let_host_reach(block, !is_busy);
  }
}

void trace(const std::string& line) {
  static const char* const path = std::getenv("PRETEND_CUDA_TRACE");
  if (path != nullptr) std::ofstream(path, std::ios::app) << line + '\n';
}

}  // namespace pretend_cuda
