// The CUDA runtime's calls for memory, streams and launches, on the pretend card. All streams are
// one.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <limits>
#include <map>
#include <string>
#include <utility>

#include "card.hpp"

namespace {

using pretend_cuda::Kind;

struct Kernel {
  std::string name;
  std::size_t most_shared_bytes = 48 << 10;
};

/// Kernels are registered before this library's own globals need exist.
Kernel& kernel_at(const void* function) {
  static auto* const kernels = new std::map<const void*, Kernel>;
  return (*kernels)[function];
}

cudaError_t last_error = cudaSuccess;
cudaLaunchConfig_t next_launch;
std::future<void> host_function;

/// The card's own clock, on which every launch, copy and fill takes 2 microseconds.
double card_milliseconds = 0;

cudaError_t wait_for_the_card() {
  if (host_function.valid()) host_function.get();
  pretend_cuda::set_busy(false);
  return cudaSuccess;
}

cudaError_t enqueued() {
  pretend_cuda::set_busy(true);
  card_milliseconds += 2e-3;
  return cudaSuccess;
}

cudaError_t allocate(void** block, std::size_t bytes, Kind kind) {
  *block = bytes == 0 ? nullptr : pretend_cuda::allocate(bytes, kind);
  return bytes == 0 || *block != nullptr ? cudaSuccess : last_error = cudaErrorMemoryAllocation;
}

bool is_within(dim3 sides, dim3 most) {
  return std::min({sides.x, sides.y, sides.z}) > 0 && sides.x <= most.x && sides.y <= most.y &&
         sides.z <= most.z;
}

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }

// Memory.

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  return allocate(block, bytes, Kind::device);
}
cudaError_t cudaMallocAsync(void** block, std::size_t bytes, cudaStream_t) {
  return cudaMalloc(block, bytes);
}
cudaError_t cudaMallocFromPoolAsync(void** block, std::size_t bytes, cudaMemPool_t, cudaStream_t) {
  return cudaMalloc(block, bytes);
}
cudaError_t cudaMallocManaged(void** block, std::size_t bytes, unsigned) {
  return allocate(block, bytes, Kind::managed);
}
cudaError_t cudaMallocHost(void** block, std::size_t bytes) {
  return allocate(block, bytes, Kind::pinned);
}
cudaError_t cudaHostAlloc(void** block, std::size_t bytes, unsigned) {
  return cudaMallocHost(block, bytes);
}

cudaError_t cudaFreeAsync(void* block, cudaStream_t) {
  if (block != nullptr) pretend_cuda::release(block);
  return cudaSuccess;
}
cudaError_t cudaFree(void* block) {
  wait_for_the_card();
  return cudaFreeAsync(block, nullptr);
}
cudaError_t cudaFreeHost(void* block) { return cudaFree(block); }

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  static char only;
  *pool = reinterpret_cast<cudaMemPool_t>(&only);
  return cudaSuccess;
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolDestroy(cudaMemPool_t) { return cudaSuccess; }

cudaError_t cudaMemPrefetchAsync(const void*, std::size_t, cudaMemLocation, unsigned,
                                 cudaStream_t) {
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  *attributes = {};
  if (const auto kind = pretend_cuda::kind_of(address)) {
    attributes->type = kind == Kind::device   ? cudaMemoryTypeDevice
                       : kind == Kind::pinned ? cudaMemoryTypeHost
                                              : cudaMemoryTypeManaged;
  }
  return cudaSuccess;
}

/// A copy into ordinary memory waits, as a real one does.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  if (bytes == 0) return cudaSuccess;
  std::memmove(pretend_cuda::reach(to, bytes), pretend_cuda::reach(from, bytes), bytes);
  return pretend_cuda::kind_of(to) ? enqueued() : wait_for_the_card();
}
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  return wait_for_the_card();
}
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t) {
  if (bytes == 0) return cudaSuccess;
  if (!pretend_cuda::kind_of(to)) return last_error = cudaErrorInvalidValue;
  std::memset(pretend_cuda::reach(to, bytes), value, bytes);
  return enqueued();
}
cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}

// Only kernels read symbols.
cudaError_t cudaMemcpyToSymbol(const void*, const void*, std::size_t, std::size_t, cudaMemcpyKind) {
  return cudaSuccess;
}
cudaError_t cudaMemcpyToSymbolAsync(const void*, const void*, std::size_t, std::size_t,
                                    cudaMemcpyKind, cudaStream_t) {
  return cudaSuccess;
}

// Streams and events.

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  *stream = reinterpret_cast<cudaStream_t>(new char);
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete reinterpret_cast<char*>(stream);
  return cudaSuccess;
}
cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = reinterpret_cast<cudaEvent_t>(new double);
  return cudaSuccess;
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete reinterpret_cast<double*>(event);
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  *reinterpret_cast<double*>(event) = card_milliseconds;
  return cudaSuccess;
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  const auto elapsed = *reinterpret_cast<double*>(stop) - *reinterpret_cast<double*>(start);
  *milliseconds = static_cast<float>(elapsed);
  return cudaSuccess;
}
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) {
  host_function = std::async(std::launch::async, function, data);
  return cudaSuccess;
}
cudaError_t cudaDeviceSynchronize() { return wait_for_the_card(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return wait_for_the_card(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return wait_for_the_card(); }

// Kernels.

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t) {
  const Kernel& kernel = kernel_at(function);
  pretend_cuda::trace("launch " + std::to_string(block.x) + ' ' + std::to_string(block.y) + ' ' +
                      std::to_string(block.z) + ' ' + kernel.name);
  if (!is_within(grid, {std::numeric_limits<int>::max(), 65535, 65535}) ||
      !is_within(block, {1024, 1024, 64}) || block.x * block.y * block.z > 1024 ||
      shared_bytes > kernel.most_shared_bytes) {
    return last_error = cudaErrorInvalidConfiguration;
  }
  // Kokkos does not start unless this one kernel answers.
  if (kernel.name.find("query_cuda_kernel_arch") != std::string::npos) {
    constexpr int hopper = 900;
    std::memcpy(pretend_cuda::reach(*static_cast<void**>(arguments[0]), sizeof hopper), &hopper,
                sizeof hopper);
  }
  return enqueued();
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* function,
                                void** arguments) {
  return cudaLaunchKernel(function, launch->gridDim, launch->blockDim, arguments,
                          launch->dynamicSmemBytes, launch->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  *attributes = {};
  attributes->numRegs = 32;
  attributes->maxThreadsPerBlock = 1024;
  attributes->ptxVersion = attributes->binaryVersion = 90;
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(kernel_at(function).most_shared_bytes);
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute which, int value) {
  if (which == cudaFuncAttributeMaxDynamicSharedMemorySize)
    kernel_at(function).most_shared_bytes = value;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*,
                                                                   int threads, std::size_t,
                                                                   unsigned) {
  *blocks = 2048 / threads;
  return cudaSuccess;
}

// What nvcc's own code calls, to register kernels and for the syntax <<<...>>>.

void** __cudaRegisterFatBinary(void*) {
  static void* handle;
  return &handle;
}
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
void __cudaRegisterVar() {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterFunction(void**, const char* function, char*, const char* name) {
  kernel_at(function).name = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  next_launch = {grid, block, shared_bytes, stream, nullptr, 0};
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = next_launch.gridDim;
  *block = next_launch.blockDim;
  *shared_bytes = next_launch.dynamicSmemBytes;
  *stream = next_launch.stream;
  return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
