// Reads a card's state through NVIDIA's management library.
#include "gpukit/backend/nvml.hpp"

#include <dlfcn.h>

namespace gpukit {

template <class... Args>
bool Nvml::call(const char* function, Args... args) const {
  void* symbol = library_ == nullptr ? nullptr : dlsym(library_, function);
  return symbol != nullptr && reinterpret_cast<int (*)(Args...)>(symbol)(args...) == 0;
}

Nvml::Nvml(const std::string& pci_bus_id) : library_(dlopen("libnvidia-ml.so.1", RTLD_LAZY)) {
  if (!call("nvmlInit_v2") ||
      !call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &card_)) {
    card_ = nullptr;
  }
}

Nvml::~Nvml() { call("nvmlShutdown"); }

std::string Nvml::driver_release() const {
  char release[96] = {};
  return call("nvmlSystemGetDriverVersion", release, unsigned{sizeof release}) ? release : "";
}

std::optional<GpuClock> Nvml::clock() const {
  constexpr int of_multiprocessors = 1;
  unsigned megahertz = 0;
  if (card_ == nullptr || !call("nvmlDeviceGetClockInfo", card_, of_multiprocessors, &megahertz)) {
    return std::nullopt;
  }
  return GpuClock{megahertz * 1e6, throttling_cause()};
}

std::string Nvml::throttling_cause() const {
  constexpr unsigned long long power_cap = 0x4;
  constexpr unsigned long long hardware_slowdown = 0x8;
  constexpr unsigned long long too_hot = 0x20 | 0x40;
  constexpr unsigned long long power_brake = 0x80;

  unsigned long long reasons = 0;
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", card_, &reasons) &&
      !call("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons)) {
    return {};
  }
  if ((reasons & too_hot) != 0) return "it is too hot";
  if ((reasons & (power_cap | power_brake)) != 0) return "it is at its power limit";
  return (reasons & hardware_slowdown) != 0 ? "the hardware asked for a slowdown" : "";
}

}  // namespace gpukit
