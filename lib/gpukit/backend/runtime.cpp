// Starts Kokkos, and offers each of its execution spaces as a `Device`.
#include "gpukit/backend/runtime.hpp"

#include <algorithm>
#include <cstdlib>

#include "gpukit/backend/accelerator_device.hpp"
#include "gpukit/backend/kokkos_device.hpp"
#include "gpukit/backend/openmp_device.hpp"
#include "gpukit/backend/threads_device.hpp"
#include "gpukit/build_info.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/reference/parallel.hpp"
#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/target.hpp"

namespace gpukit {
namespace {

#if defined(__INTEL_LLVM_COMPILER)
constexpr const char* host_compiler = __VERSION__;
#elif defined(__clang__)
constexpr const char* host_compiler = "clang " __clang_version__;
#else
constexpr const char* host_compiler = "gcc " __VERSION__;
#endif

#if defined(__OPTIMIZE__) && !defined(KOKKOS_ENABLE_DEBUG) && \
    !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK) && !defined(__SANITIZE_ADDRESS__)
constexpr bool is_debug_build = false;
#else
constexpr bool is_debug_build = true;
#endif

std::string compiler_name() {
  std::string name(trimmed(host_compiler));
#ifdef __CUDACC_VER_MAJOR__
  name = "nvcc " + std::to_string(__CUDACC_VER_MAJOR__) + "." +
         std::to_string(__CUDACC_VER_MINOR__) + " with " + name;
#elif defined(KOKKOS_ENABLE_HIP)
  name = "HIP " + std::to_string(HIP_VERSION_MAJOR) + "." + std::to_string(HIP_VERSION_MINOR) +
         " with " + name;
#endif
  return name;
}

/// Left to itself, OpenMP counts hardware threads and ignores the cgroup's quota, and Threads takes
/// one thread.
std::optional<int> default_threads() {
  if (std::getenv("KOKKOS_NUM_THREADS") != nullptr) return std::nullopt;
  const char* const variable = "OMP_NUM_THREADS";
  const char* const asked = std::getenv(variable);
#if defined(KOKKOS_ENABLE_OPENMP)
  if (asked != nullptr) return std::nullopt;
  return std::min(usable_thread_count(), omp_get_thread_limit());
#else
#if defined(KOKKOS_ENABLE_THREADS)
  // OpenMP takes a list, with a count for each level of nesting.
  if (asked != nullptr && *asked != '\0') {
    return at_place(variable, [&] { return parse_integer(split(asked, ',').front(), 1, 1 << 20); });
  }
#endif
  return asked == nullptr ? std::optional(usable_thread_count()) : std::nullopt;
#endif
}

/// SYCL compiles a kernel in each process that uses it, and every round has a new process.
void keep_compiled_kernels() {
#ifdef KOKKOS_ENABLE_SYCL
  setenv("SYCL_CACHE_PERSISTENT", "1", 0);
#endif
}

void start_kokkos(std::optional<int> threads, std::optional<int> device) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (threads) settings.set_num_threads(*threads);
  if (device) settings.set_device_id(*device);
#else
  Kokkos::InitArguments settings;
  if (threads) settings.num_threads = *threads;
  if (device) settings.device_id = *device;
#endif
  Kokkos::initialize(settings);
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options) {
  if (options.simd_target) simd::select_target(*options.simd_target);
  reference::use_threads(usable_thread_count(), usable_cores());
  keep_compiled_kernels();
  start_kokkos(options.threads ? options.threads : default_threads(), options.device);
  for_each_space([this](auto space) {
    using Exec = typename decltype(space)::type;
    using Kind =
        std::conditional_t<is_host_backend<Exec>, DeviceFor<Exec>, AcceleratorDevice<Exec>>;
    devices_.push_back(std::make_unique<Kind>());
  });
}

Runtime::~Runtime() {
  devices_.clear();
  Kokkos::finalize();
}

WorkerInfo Runtime::info() const {
  WorkerInfo info;
  info.gpukit_version = GPUKIT_VERSION;
  info.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + "." +
                        std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                        std::to_string(KOKKOS_VERSION % 100);
  info.compiler = compiler_name();
  info.flags = GPUKIT_FLAGS;
  info.stable_layout = GPUKIT_STABLE_LAYOUT;
  info.debug_build = is_debug_build;
  info.simd_targets = simd::supported_targets();
  for (const auto& device : devices_) info.backends.push_back(device->info());
  return info;
}

Device& Runtime::device(const std::string& backend) const {
  std::vector<std::string> offered;
  for (const auto& device : devices_) {
    if (device->info().name == backend) return *device;
    offered.push_back(device->info().name);
  }
  throw InputError(unknown_name("backend", backend, offered));
}

}  // namespace gpukit
