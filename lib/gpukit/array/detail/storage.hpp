// Allocates bytes of each memory kind, and keeps the workspace that kernels reuse.
#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/detail/announce.hpp"
#include "gpukit/array/detail/native.hpp"
#include "gpukit/array/host/pages.hpp"
#include "gpukit/array/span.hpp"
#include "gpukit/core/error.hpp"

#ifdef GPUKIT_CUDA_KERNELS
#include "gpukit/array/cuda/pool.hpp"
#endif

namespace gpukit::detail {

template <class Exec>
constexpr Memory memory_on(MemoryKind kind) {
  return {kind, !is_host_backend<Exec>};
}

template <class Space, class Exec>
struct Release {
  Exec exec;
  Index bytes;

  void operator()(void* data) const {
    // Kernels that use the memory may still be queued.
    if constexpr (!is_host_backend<Exec>) exec.fence();
    Space().deallocate(array_label, data, bytes);
  }
};

template <class Space, class Exec>
Storage allocate_in(const Exec& exec, Index bytes) {
  void* data = nullptr;
  try {
    data = Space().allocate(array_label, bytes);
  } catch (const std::exception& failure) {
    throw Error("cannot allocate " + std::to_string(bytes) + " bytes in memory space " +
                Space::name() + ": " + failure.what());
  }
  return Storage(data, Release<Space, Exec>{exec, bytes});
}

/// Whether `allocate_bytes` gives pages of zeros that nothing has touched.
template <class Exec>
constexpr bool comes_zeroed(Index bytes) {
  return is_host_backend<Exec> && bytes >= host::least_mapped_bytes;
}

template <class Exec>
[[gnu::noinline]] Storage allocate_bytes(const Exec& exec, Index bytes, MemoryKind kind) {
  if (bytes == 0) return nullptr;
  if (comes_zeroed<Exec>(bytes)) return announced<Kokkos::HostSpace>(host::map_pages(bytes), bytes);
  if (kind == MemoryKind::shared)
    return allocate_in<SpaceOf<Exec, MemoryKind::shared>>(exec, bytes);
  if (kind == MemoryKind::pinned)
    return allocate_in<SpaceOf<Exec, MemoryKind::pinned>>(exec, bytes);
  if (Storage pooled = NativePool<Exec>::allocate(exec, bytes)) {
    return announced<typename Exec::memory_space>(std::move(pooled), bytes);
  }
  return allocate_in<SpaceOf<Exec, MemoryKind::device>>(exec, bytes);
}

/// Memory that stays allocated between operations, because allocating on a GPU costs more than most
/// kernels. Each calling thread has its own on each execution space instance, where operations are
/// ordered, so the next operation can reuse it without waiting. Kokkos::finalize frees it.
template <class Exec>
class Workspace {
 public:
  /// Valid until this thread's next call for the same instance and kind.
  static void* get(const Exec& exec, Index bytes, MemoryKind kind = MemoryKind::device) {
    static Workspace all;
    const std::lock_guard lock(all.mutex_);
    if (all.buffers_.empty()) Kokkos::push_finalize_hook([] { all.buffers_.clear(); });
    Buffer& buffer = all.buffer_for(std::this_thread::get_id(), instance_key(exec), kind);
    if (buffer.bytes < bytes) {
      exec.fence();
      buffer.storage.reset();
      buffer.bytes = 0;
      // The buffer may outlive this instance's stream, and so belongs to the default instance.
      buffer.storage = allocate_bytes(Exec(), bytes, kind);
      buffer.bytes = bytes;
    }
    return buffer.storage.get();
  }

 private:
  struct Buffer {
    std::thread::id thread;
    InstanceKey instance;
    MemoryKind kind;
    Storage storage;
    Index bytes;
  };

  Buffer& buffer_for(std::thread::id thread, InstanceKey instance, MemoryKind kind) {
    for (Buffer& one : buffers_) {
      if (one.thread == thread && one.instance == instance && one.kind == kind) return one;
    }
    return buffers_.emplace_back(Buffer{thread, instance, kind, nullptr, 0});
  }

  std::mutex mutex_;
  std::vector<Buffer> buffers_;  ///< They are few, and a map would hold `std::pair`s.
};

template <class T, class Exec>
T* workspace(const Exec& exec, Index count, MemoryKind kind = MemoryKind::device) {
  return static_cast<T*>(Workspace<Exec>::get(exec, count * static_cast<Index>(sizeof(T)), kind));
}

}  // namespace gpukit::detail
