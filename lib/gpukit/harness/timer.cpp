// Times a case's calls.
#include "gpukit/harness/timer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>

#include "gpukit/core/median.hpp"
#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/maths_mode.hpp"
#include "gpukit/harness/stream_hold.hpp"

namespace gpukit {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// A burst of this length dwarfs what is uncertain about the clock, or about a device's fence.
constexpr double cpu_burst_s = 1e-6;
constexpr double device_burst_s = 200e-6;

/// A longer call hardly feels which cache held its operands.
constexpr double longest_fitted_call_s = 250e-6;

constexpr double longest_fence_s = 10e-6;
constexpr double shortest_kernel_s = 0.2e-6;

}  // namespace

Round Timer::sample(const Sampling& sampling, ClockWatch& clock) {
  const auto time_and_watch = [&](std::int64_t calls) {
    BatchTime time;
    // The first batch is only a warm-up, for which the calls of the fitting serve.
    if (!std::exchange(is_fitted_, true) && !rotation_.runs_back_to_back() &&
        cache_ == CacheMode::warm) {
      fit_rotation();
    } else {
      time = time_batch(calls);
    }
    clock.read_if_due();
    return time;
  };
  Round round = collect_samples(sampling, device_.info().is_device(), time_and_watch, batch_);
  batch_ = round.batch;
  clock.read();
  round.gpu_clock_hz = clock.lowest_hz();
  if (device_.info().is_gpu)
    round.device_samples_s = sample_on_device(round, sampling.budget_s / 4);
  return round;
}

void Timer::fit_rotation() {
  // The first call may be slow for being the first, but not by this much.
  const double first_s = time_burst(1);
  if (first_s > 100 * longest_fitted_call_s) return;
  double call_s = std::min(first_s, time_burst(1));
  if (call_s > longest_fitted_call_s) return;

  const double idle_s = idle_time({});
  const auto shortest = [&] { return std::min({time_burst(1), time_burst(1), time_burst(1)}); };
  const BackendInfo& backend = device_.info();
  if (backend.is_device() || backend.concurrency == 1) {
    call_s = shortest();
  } else {
    // Operands should lie where the kernel's own threads would have left them, and only its speed
    // tells whether it uses one thread or all.
    rotation_.refill_by_all_threads(true);
    const double shared_s = shortest();
    rotation_.refill_by_all_threads(false);
    const double alone_s = shortest();
    // Where a few ticks of the clock are all the difference, the call is too short for threads.
    rotation_.refill_by_all_threads(shared_s + idle_s < alone_s);
    call_s = std::min(shared_s, alone_s);
  }
  const double burst_s = backend.is_device() ? device_burst_s : cpu_burst_s;
  rotation_.grow(std::llround(burst_s / std::max(call_s - idle_s, 1e-9)));

  // Each set has its own copy of whatever the declaration captured, and those may not fit the
  // cache. One call with the clock's time in it is the most that a call should take.
  const std::int64_t sets = rotation_.size();
  if (sets == 1) return;
  const double burst_of_sets_s =
      std::min({time_burst(sets), time_burst(sets), time_burst(sets), time_burst(sets)});
  if (burst_of_sets_s > static_cast<double>(sets) * call_s) rotation_.keep_one_set();
}

BatchTime Timer::time_batch(std::int64_t calls) {
  const auto begin = Clock::now();
  BatchTime total;
  if (rotation_.runs_back_to_back()) {
    total.wall = time_burst(calls);
    total.preparation = seconds_since(begin) - total.wall;
    return total;
  }
  // Between the bursts, since the machine's speed moves.
  std::vector<double> idle_times;
  for (std::int64_t done = 0; done < calls; done += rotation_.size()) {
    total.wall += time_burst(std::min(rotation_.size(), calls - done));
    idle_times.push_back(time_calls(0));
  }
  const auto bursts = static_cast<double>(idle_times.size());
  const double idle = bursts * idle_time(std::move(idle_times));
  // A call that the clock cannot tell from nothing must still have a time.
  total.wall = std::max(total.wall - idle, total.wall / 32);
  total.between_calls = total.preparation = seconds_since(begin) - total.wall;
  return total;
}

/// The mean of the middle half. A median would be a whole number of the clock's ticks.
double Timer::idle_time(std::vector<double> times) {
  while (times.size() < 8) times.push_back(time_calls(0));
  std::ranges::sort(times);
  const auto quarter = std::ssize(times) / 4;
  return std::accumulate(times.begin() + quarter, times.end() - quarter, 0.0) /
         static_cast<double>(std::ssize(times) - 2 * quarter);
}

/// These are calls of their own, since a stream that is held would falsify the wall time.
std::vector<double> Timer::sample_on_device(const Round& round, double budget_s) {
  const double call_s = median(round.samples_s);
  // A call takes the host no longer than its wall time, so this many fit well within the hold.
  const double fit = std::chrono::duration<double>(StreamHold::limit).count() / 4 / call_s;
  const std::int64_t most = rotation_.runs_back_to_back() ? round.batch : rotation_.size();
  const auto calls = static_cast<std::int64_t>(std::clamp<double>(fit, 1, most));

  const auto begin = Clock::now();
  std::vector<double> samples;
  do {
    const std::optional<HeldTime> time = time_held_burst(calls);
    if (!time) break;
    // The work is on another stream if this one was idle, or if much of the time is left over.
    const bool is_elsewhere = time->device < calls * shortest_kernel_s ||
                              time->host + time->device + longest_fence_s < calls * call_s / 2;
    if (is_elsewhere) break;
    samples.push_back(time->device / calls);
  } while (samples.size() < round.samples_s.size() && seconds_since(begin) < budget_s);
  return samples;
}

double Timer::time_burst(std::int64_t calls) {
  prepare(calls);
  return time_calls(calls);
}

std::optional<Timer::HeldTime> Timer::time_held_burst(std::int64_t calls) {
  prepare(calls);
  const MathsMode mode = MathsMode::of_kernels();
  std::optional<double> host;
  const std::optional<double> device = device_.time_on_device([&] {
    const auto start = Clock::now();
    rotation_.enqueue(calls);
    host = seconds_since(start);
  });
  // A backend that cannot hold its stream has made no call, and the operands wait for one.
  if (!host) time_calls(calls);
  return host && device ? std::optional(HeldTime{*host, *device}) : std::nullopt;
}

void Timer::prepare(std::int64_t calls) {
  rotation_.prepare(calls);
  if (cache_ == CacheMode::cold) {
    const std::int64_t bytes = sweep_bytes(device_.info());
    if (!sweep_) sweep_ = device_.allocate(MemoryKind::device, bytes);
    device_.sweep(sweep_.get(), bytes);
  }
}

double Timer::time_calls(std::int64_t calls) {
  const MathsMode mode = MathsMode::of_kernels();
  device_.fence();

  const auto start = Clock::now();
  if (calls > 0) rotation_.enqueue(calls);
  device_.fence();
  return seconds_since(start);
}

}  // namespace gpukit
