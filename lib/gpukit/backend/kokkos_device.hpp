// The harness's `Device`, on any Kokkos execution space.
#pragma once

#include <cstring>

#include "gpukit/backend/spaces.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/harness/conditions.hpp"
#include "gpukit/harness/device.hpp"
#include "gpukit/simd/memory.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace device_kernels {

struct TouchPages {
  static constexpr std::int64_t page_bytes = 4096;
  std::byte* memory;
  KOKKOS_FUNCTION void operator()(std::int64_t page) const { memory[page * page_bytes] = {}; }
};

/// Only reads, so that it leaves no dirty lines for the next kernel to write back.
struct ReadLines {
  static constexpr std::int64_t sector_bytes = 32;
  const std::byte* memory;
  KOKKOS_FUNCTION void operator()(std::int64_t sector) const {
    const unsigned char seen =
        reinterpret_cast<const volatile unsigned char*>(memory)[sector * sector_bytes];
    (void)seen;
  }
};

struct WorkOnParts {
  const std::function<void(int, int)>* work;
  int parts;
  void operator()(int part) const { (*work)(part, parts); }
};

struct ListCpus {
  std::vector<int>* thread_cpus;
  void operator()(int thread) const { thread_cpus[thread] = cpus_of_this_thread(); }
};

}  // namespace device_kernels

/// Whole for a host space. `AcceleratorDevice` completes it for the others.
template <class Exec>
class KokkosDevice : public Device {
 public:
  KokkosDevice() {
    info_.name = backend_name<Exec>();
    info_.execution_space = Exec::name();
    info_.is_gpu = !is_host_backend<Exec>;
    info_.concurrency = Exec().concurrency();
    info_.device_name = Exec::name();
    if (info_.is_gpu) return;
    info_.takes_threads = info_.name != "serial";
    info_.caches = host_caches(info_.concurrency);
    info_.device_name = cpu_name();
    info_.memory_bytes = total_memory_bytes();
  }

  const BackendInfo& info() const override { return info_; }

  std::string memory_space(Residence residence) const override {
    std::string name;
    visit_space(residence, [&](auto space) { name = space.name(); });
    return name;
  }

  std::shared_ptr<std::byte> allocate(Residence residence, std::int64_t bytes) override {
    std::shared_ptr<std::byte> memory;
    visit_space(residence, [&](auto space) {
      memory = {
          static_cast<std::byte*>(space.allocate("gpukit::operand", bytes)),
          [space, bytes](std::byte* data) { space.deallocate("gpukit::operand", data, bytes); }};
    });
    if (is_host_backend<Exec> || residence == on_host) {
      simd::advise_huge_pages(memory.get(), bytes);
    }
    if (is_host_backend<Exec> || residence == MemoryKind::shared) {
      using device_kernels::TouchPages;
      Kokkos::parallel_for("gpukit::first_touch", range(bytes / TouchPages::page_bytes),
                           TouchPages{memory.get()});
      fence();
    }
    return memory;
  }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  void on_each_thread(const std::function<void(int, int)>& work) override {
    if constexpr (is_host_backend<Exec>) {
      Kokkos::parallel_for("gpukit::restore", range(info_.concurrency).set_chunk_size(1),
                           device_kernels::WorkOnParts{&work, info_.concurrency});
      fence();
    } else {
      work(0, 1);
    }
  }

  /// Not only this space's own instance: no kernel may outlast the timer.
  void fence() override { Kokkos::fence(); }

  void sweep(const std::byte* buffer, std::int64_t bytes) override {
    using device_kernels::ReadLines;
    Kokkos::parallel_for("gpukit::sweep_caches", range(bytes / ReadLines::sector_bytes),
                         ReadLines{buffer});
  }

  std::vector<Warning> conditions() override {
    if constexpr (is_host_backend<Exec>) {
      std::vector<std::vector<int>> cpus(info_.concurrency);
      Kokkos::parallel_for("gpukit::list_cpus", range(info_.concurrency).set_chunk_size(1),
                           device_kernels::ListCpus{cpus.data()});
      fence();
      if (auto warning = placement_warning(cpus, usable_thread_count())) return {*warning};
    }
    return {};
  }

 protected:
  BackendInfo info_;

 private:
  static Range<Exec> range(std::int64_t count) { return Range<Exec>(0, count); }

  template <class Visit>
  static void visit_space(Residence residence, const Visit& visit) {
    if (residence == on_host) return visit(Kokkos::HostSpace());
    visit_memory_space<Exec>(*residence, visit);
  }
};

/// Host spaces with more to tell have a specialisation.
template <class Exec>
class DeviceFor final : public KokkosDevice<Exec> {};

}  // namespace gpukit
