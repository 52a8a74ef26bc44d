// Times cudaMemcpy and bare CUB on f32, as yardsticks for the tuned CUDA kernels.
//
// Usage: baseline ELEMENTS    Prints one JSON object, from name to median seconds a call.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <vector>

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class T>
T* allocate(std::size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  return data;
}

/// Half of the values are positive, in no pattern.
__global__ void scatter_signs(float* x, std::int64_t count) {
  const std::int64_t i = blockIdx.x * std::int64_t{blockDim.x} + threadIdx.x;
  std::uint64_t bits = i * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 32)) * 0x94d049bb133111ebULL;
  if (i < count) x[i] = static_cast<std::int32_t>(bits >> 32) * 0x1p-31F;
}

struct IsPositive {
  __host__ __device__ bool operator()(float x) const { return x > 0; }
};

/// Calls are queued back to back, so that no launch or wait is charged to the yardstick.
template <class Call>
double median_seconds(Call call) {
  constexpr int batch = 8;
  std::vector<double> samples(25);
  for (double& sample : samples) {
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch; ++i) check(call());
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    sample = elapsed.count() / batch;
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

/// CUB's first call only asks how much scratch memory the others need.
template <class Call>
double median_cub_seconds(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  char* scratch = allocate<char>(bytes);
  return median_seconds([&] { return call(scratch, bytes); });
}

}  // namespace

int main(int argc, char** argv) {
  const int count = argc == 2 ? std::atoi(argv[1]) : 0;
  if (count <= 0) {
    std::fprintf(stderr, "usage: baseline ELEMENTS\n");
    return 2;
  }
  auto* x = allocate<float>(count);
  auto* y = allocate<float>(count);
  auto* indices = allocate<std::int64_t>(count);
  auto* selected = allocate<std::int64_t>(1);
  scatter_signs<<<(count + 255) / 256, 256>>>(x, count);

  const double copy = median_seconds(
      [&] { return cudaMemcpyAsync(y, x, count * sizeof(float), cudaMemcpyDeviceToDevice); });
  const double scan = median_cub_seconds([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, x, y, count);
  });
  const double select = median_cub_seconds([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(scratch, bytes, thrust::counting_iterator<std::int64_t>(0),
                                      thrust::make_transform_iterator(x, IsPositive{}), indices,
                                      selected, count);
  });
  std::printf(R"({"copy": %g, "scan": %g, "select": %g})"
              "\n",
              copy, scan, select);
}
