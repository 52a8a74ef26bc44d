// Spreads independent pieces of work over a few threads.
#include "driver/judge/in_parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gpukit {

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  // A login node has many cores, and many users.
  constexpr std::size_t max_threads = 4;
  static const std::size_t cores = std::thread::hardware_concurrency();
  std::atomic<std::size_t> next = 0;
  const auto take_work = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min({count, cores, max_threads})) {
    helpers.push_back(std::async(take_work));
  }
  take_work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace gpukit
