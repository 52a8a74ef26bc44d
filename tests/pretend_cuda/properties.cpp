// What the CUDA runtime, its driver and NVML tell about the pretend cards, which are like an H100.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <map>

#include "card.hpp"

namespace {

int current_card = 0;

int card_count() {
  const char* given = std::getenv("PRETEND_CUDA_CARDS");
  return given == nullptr ? 1 : std::atoi(given);
}

template <class T, class Value>
cudaError_t answer(T* place, Value value) {
  *place = value;
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return answer(count, card_count()); }
cudaError_t cudaGetDevice(int* device) { return answer(device, current_card); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= card_count()) return cudaErrorInvalidDevice;
  return answer(&current_card, device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* card, int device) {
  *card = {};
  std::strcpy(card->name, "Pretend H100");
  card->uuid.bytes[0] = static_cast<char>(device + 1);
  card->major = 9;
  card->warpSize = 32;
  card->totalGlobalMem = pretend_cuda::card_bytes;
  card->l2CacheSize = 50 << 20;
  card->multiProcessorCount = 132;
  card->maxThreadsPerMultiProcessor = 2048;
  card->maxBlocksPerMultiProcessor = 32;
  card->maxThreadsPerBlock = card->maxThreadsDim[0] = card->maxThreadsDim[1] = 1024;
  card->maxThreadsDim[2] = 64;
  card->maxGridSize[0] = std::numeric_limits<int>::max();
  card->maxGridSize[1] = card->maxGridSize[2] = 65535;
  card->regsPerBlock = card->regsPerMultiprocessor = 65536;
  card->sharedMemPerBlock = 48 << 10;
  card->sharedMemPerBlockOptin = 227 << 10;
  card->sharedMemPerMultiprocessor = 228 << 10;
  card->reservedSharedMemPerBlock = 1024;
  card->unifiedAddressing = card->managedMemory = card->concurrentManagedAccess = 1;
  return cudaSuccess;
}

/// Whatever is not listed is a feature, which the card has.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  static const std::map<cudaDeviceAttr, int> values = {
      {cudaDevAttrMemoryClockRate, 2'619'000},
      {cudaDevAttrGlobalMemoryBusWidth, 5120},
      {cudaDevAttrMultiProcessorCount, 132},
      {cudaDevAttrMaxGridDimX, std::numeric_limits<int>::max()},
      {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
      {cudaDevAttrComputeCapabilityMajor, 9},
      {cudaDevAttrComputeCapabilityMinor, 0}};
  return answer(value, values.contains(which) ? values.at(which) : 1);
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int length, int device) {
  std::snprintf(id, length, "0000:%02x:00.0", device + 1);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = pretend_cuda::card_bytes;
  return answer(free, pretend_cuda::free_bytes());
}

// The driver's interface, and NVML's. In both, 0 is success.

int cuCtxGetDevice(int* device) { return answer(device, current_card); }
int cuCtxPushCurrent_v2(void*) { return 0; }
int cuStreamGetCtx(void*, void** context) { return answer(context, nullptr); }

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char*, void** card) {
  return answer(card, &current_card);
}
int nvmlDeviceGetClockInfo(void*, int, unsigned* megahertz) { return answer(megahertz, 1980); }

}  // extern "C"
