// Times a case's calls.
#include "gpukit/harness/timer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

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

/// Calls of each kind that a doubt is settled on.
constexpr int probe_calls = 31;

constexpr double longest_fence_s = 10e-6;
constexpr double shortest_kernel_s = 0.2e-6;

}  // namespace

Snapshot::Snapshot(const std::vector<const Operand*>& operands, Device& device) : device_(device) {
  for (const Operand* operand : operands) {
    const reference::Placement& placement = operand->storage.placement;
    const std::int64_t count = reference::element_count(placement.shape);
    if (count == 0) continue;
    const std::int64_t reach = offset_of(placement, count - 1) - placement.origin + 1;
    const std::int64_t bytes = reach * size_of(operand->storage.dtype);
    pieces_.push_back({operand->data(), bytes, device.allocate(operand->residence, bytes)});
    device.restore(pieces_.back().copy.get(), operand->data(), bytes);
  }
}

void Snapshot::restore() const {
  for (const Piece& piece : pieces_) device_.restore(piece.place, piece.copy.get(), piece.bytes);
}

Timer::Timer(Trial& trial, Device& device, CacheMode cache)
    : trial_(trial), device_(device), cache_(cache), start_(operands_where(true), device) {}

Round Timer::sample(const Sampling& sampling, ClockWatch& clock) {
  const auto time_and_watch = [&](std::int64_t calls) {
    const BatchTime time = time_batch(calls);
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

BatchTime Timer::time_batch(std::int64_t calls) {
  const auto begin = Clock::now();
  const bool is_apart = trial_.declaration().restores_each_call();
  const std::int64_t together = is_apart ? 1 : calls;
  BatchTime total;
  for (std::int64_t done = 0; done < calls; done += together) {
    prepare();
    total.wall += time_calls(together);
  }
  total.preparation = seconds_since(begin) - total.wall;
  if (is_apart) total.between_calls = total.preparation;
  return total;
}

/// These are calls of their own, since a stream that is held would falsify the wall time.
std::vector<double> Timer::sample_on_device(const Round& round, double budget_s) {
  const double call_s = median(round.samples_s);
  // A call takes the host no longer than its wall time, so this many fit well within the hold.
  const double fit = std::chrono::duration<double>(StreamHold::limit).count() / 4 / call_s;
  const std::int64_t most = trial_.declaration().restores_each_call() ? 1 : round.batch;
  const auto calls = static_cast<std::int64_t>(std::clamp<double>(fit, 1, most));

  const auto begin = Clock::now();
  std::vector<double> samples;
  do {
    prepare();
    const std::optional<HeldTime> time = time_held_calls(calls);
    if (!time) break;
    // The work is on another stream if this one was idle, or if much of the time is left over.
    const bool is_elsewhere = time->device < calls * shortest_kernel_s ||
                              time->host + time->device + longest_fence_s < calls * call_s / 2;
    if (is_elsewhere) break;
    samples.push_back(time->device / calls);
  } while (samples.size() < round.samples_s.size() && seconds_since(begin) < budget_s);
  return samples;
}

std::optional<Timer::HeldTime> Timer::time_held_calls(std::int64_t calls) {
  const SharedKernel& kernel = trial_.declaration().kernel;
  const MathsMode mode = MathsMode::of_kernels();
  double host = 0;
  const std::optional<double> device = device_.time_on_device([&] {
    const auto start = Clock::now();
    for (std::int64_t i = 0; i < calls; ++i) kernel();
    host = seconds_since(start);
    trial_.count_calls(calls);
  });
  return device ? std::optional(HeldTime{host, *device}) : std::nullopt;
}

std::optional<Warning> Timer::doubt_about(const Round& round) {
  if (!trial_.declaration().restores_each_call()) return doubt_about_repeats(round);
  std::vector<double> empty(probe_calls);
  for (double& time : empty) time = time_calls(0);
  const double share = median(empty) / median(round.samples_s);
  if (share < 0.1) return std::nullopt;
  return Warning{"short_call",
                 "each call is timed alone, to restore its state, and the clock and the fence take "
                 "over a tenth of that time; use a larger shape"};
}

std::vector<const Operand*> Timer::operands_where(bool is_copied_only) const {
  std::vector<const Operand*> found;
  const Declaration& declaration = trial_.declaration();
  for (const Operand& operand : declaration.operands) {
    if (is_copied_only ? is_restored_by_copy(declaration, operand) : operand.carries_over()) {
      found.push_back(&operand);
    }
  }
  return found;
}

void Timer::prepare() {
  trial_.redraw();
  start_.restore();
  if (cache_ == CacheMode::cold) {
    const std::int64_t bytes = sweep_bytes(device_.info());
    if (!sweep_) sweep_ = device_.allocate(MemoryKind::device, bytes);
    device_.sweep(sweep_.get(), bytes);
  }
}

double Timer::time_calls(std::int64_t calls) {
  const SharedKernel& kernel = trial_.declaration().kernel;
  const MathsMode mode = MathsMode::of_kernels();
  device_.fence();

  const auto start = Clock::now();
  for (std::int64_t i = 0; i < calls; ++i) kernel();
  device_.fence();
  const double wall = seconds_since(start);

  trial_.count_calls(calls);
  return wall;
}

/// Both kinds of call follow a restoring, so the caches are alike and only the values differ.
std::optional<Warning> Timer::doubt_about_repeats(const Round& round) {
  constexpr std::int64_t most_bytes = 256 << 20;
  const std::vector<const Operand*> changing = operands_where(false);
  std::int64_t bytes = 0;
  for (const Operand* operand : changing) bytes += storage_bytes(operand->storage);
  if (round.batch == 1 || changing.empty() || bytes > most_bytes) return std::nullopt;

  prepare();
  const Snapshot first(changing, device_);
  time_calls(round.batch / 2);
  const Snapshot later(changing, device_);
  const auto time_from = [&](const Snapshot& state) {
    state.restore();
    if (round.device_samples_s.empty()) return time_calls(1);
    const std::optional<HeldTime> time = time_held_calls(1);
    return time ? time->device : median(round.device_samples_s);
  };
  std::vector<double> fresh;
  std::vector<double> used;
  for (int i = 0; i < probe_calls; ++i) {
    fresh.push_back(time_from(first));
    used.push_back(time_from(later));
  }
  return repeated_calls_warning(std::move(fresh), std::move(used));
}

std::optional<Warning> repeated_calls_warning(std::vector<double> fresh, std::vector<double> used) {
  std::sort(fresh.begin(), fresh.end());
  std::sort(used.begin(), used.end());
  // The middle halves must lie well apart, and by more than a few ticks of the clock.
  const auto is_below = [](const std::vector<double>& a, const std::vector<double>& b) {
    return 1.15 * a[a.size() * 3 / 4] + 50e-9 < b[b.size() / 4];
  };
  if (!is_below(fresh, used) && !is_below(used, fresh)) return std::nullopt;
  return Warning{"repeated_calls",
                 fmt::format("most timed calls see what the one before left, and take {:.2g} times "
                             "as long as a first call; declare the operand with state()",
                             median(used) / median(fresh))};
}

}  // namespace gpukit
