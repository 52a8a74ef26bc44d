// Allocates bytes of each memory kind, and keeps the workspace that kernels reuse.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/detail/announce.hpp"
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
#ifdef GPUKIT_CUDA_KERNELS
  if constexpr (std::is_same_v<Exec, Kokkos::Cuda>) {
    if (Storage pooled = cuda_kernels::allocate_from_pool(exec, bytes)) {
      return announced<Kokkos::CudaSpace>(std::move(pooled), bytes);
    }
  }
#endif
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
    Buffer& buffer = all.buffers_[{std::this_thread::get_id(), instance_key(exec), kind}];
    if (buffer.bytes < bytes) {
      exec.fence();
      buffer = {};
      // The buffer may outlive this instance's stream, and so belongs to the default instance.
      buffer = {allocate_bytes(Exec(), bytes, kind), bytes};
    }
    return buffer.storage.get();
  }

 private:
  struct Buffer {
    Storage storage;
    Index bytes = 0;
  };

  std::mutex mutex_;
  std::map<std::tuple<std::thread::id, InstanceKey, MemoryKind>, Buffer> buffers_;
};

template <class T, class Exec>
T* workspace(const Exec& exec, Index count, MemoryKind kind = MemoryKind::device) {
  return static_cast<T*>(Workspace<Exec>::get(exec, count * static_cast<Index>(sizeof(T)), kind));
}

}  // namespace gpukit::detail
