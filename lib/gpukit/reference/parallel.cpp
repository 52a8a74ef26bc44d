// Spreads the reference's loops over plain threads.
#include "gpukit/reference/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace gpukit::reference {
namespace {

int thread_limit = 1;
cpu_set_t helper_cpus;

}  // namespace

void use_threads(int threads, const std::vector<int>& cpus) {
  thread_limit = threads;
  CPU_ZERO(&helper_cpus);
  for (const int cpu : cpus) CPU_SET(cpu, &helper_cpus);
}

void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto drain = [&] {
    try {
      for (std::int64_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
        body(begin, std::min(count, begin + grain));
      }
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };

  // The helpers end with the loop, so none is left to disturb a timing.
  std::mutex placing;
  std::vector<std::jthread> helpers;
  for (std::int64_t i = 1; i < std::min<std::int64_t>(thread_limit, count / grain); ++i) {
    const std::lock_guard until_placed(placing);
    helpers.emplace_back([&] {
      drain();
      const std::lock_guard outlive_placement(placing);
    });
    // A thread inherits the mask of its creator, which OpenMP may have bound to one core.
    pthread_setaffinity_np(helpers.back().native_handle(), sizeof helper_cpus, &helper_cpus);
  }
  drain();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gpukit::reference
