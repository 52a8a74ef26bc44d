// The `Accelerator` of SYCL, whose device may be a CPU. A launch that SYCL refuses throws by
// itself. It has no time on the device, since what follows a host task is launched only once that
// has ended.
#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <Kokkos_Core.hpp>

#include "gpukit/backend/accelerator.hpp"
#include "gpukit/system/cards.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

class SyclAccelerator final : public Accelerator {
 public:
  std::vector<std::string> identities() const override {
    std::vector<std::string> all;
    for (const sycl::device& device : sycl::device::get_devices()) {
      // A Kokkos that was built for one maker's GPUs numbers only those.
#if defined(KOKKOS_ARCH_INTEL_GPU) || defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU) || \
    defined(KOKKOS_ARCH_AMD_GPU)
      if (!device.is_gpu() || device.get_backend() != device_.get_backend()) continue;
#endif
      all.push_back(identity(device));
      if (all.back().empty() && !device.is_cpu()) all.back() = std::to_string(all.size() - 1);
    }
    return all;
  }

  void describe(BackendInfo& info) const override {
    namespace fact = sycl::info::device;
    info.device_name = device_.get_info<fact::name>();
    info.device_uuid = identity(device_);
    info.driver = device_.get_info<fact::driver_version>();
    info.memory_bytes = static_cast<std::int64_t>(device_.get_info<fact::global_mem_size>());
    if (device_.is_cpu()) {
      info.is_gpu = false;
      info.is_cpu_device = true;
      info.concurrency = static_cast<int>(device_.get_info<fact::max_compute_units>());
      // The runtime names one cache of one core.
      info.caches = host_caches(info.concurrency);
    } else if (const auto bytes = device_.get_info<fact::global_mem_cache_size>(); bytes > 0) {
      info.caches = {{2, static_cast<std::int64_t>(bytes), 1}};
    }
  }

  /// All of the device's memory, where the runtime does not tell what is free.
  std::int64_t free_bytes() const override {
    return static_cast<std::int64_t>(
        device_.has(sycl::aspect::ext_intel_free_memory)
            ? device_.get_info<sycl::ext::intel::info::device::free_memory>()
            : device_.get_info<sycl::info::device::global_mem_size>());
  }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    if (!queue_.is_in_order()) queue_.wait_and_throw();
    queue_.memcpy(to, from, bytes).wait_and_throw();
  }

 private:
  static std::string identity(const sycl::device& device) {
    if (!device.is_gpu() || !device.has(sycl::aspect::ext_intel_device_info_uuid)) return {};
    return uuid_text(device.get_info<sycl::ext::intel::info::device::uuid>().data());
  }

  sycl::queue queue_ = Kokkos::DefaultExecutionSpace().sycl_queue();
  sycl::device device_ = queue_.get_device();
};

}  // namespace

std::unique_ptr<Accelerator> open_accelerator() { return std::make_unique<SyclAccelerator>(); }

}  // namespace gpukit

#endif
