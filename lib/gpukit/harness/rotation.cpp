// The operands of timed calls.
#include "gpukit/harness/rotation.hpp"

#include <algorithm>
#include <chrono>

#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/layout.hpp"
#include "gpukit/harness/maths_mode.hpp"

namespace gpukit {
namespace {

/// More than the branches that a CPU's predictor can learn by heart.
constexpr std::int64_t unlearnable_elements = 1 << 16;
constexpr std::int64_t most_draws = 256;
constexpr std::int64_t most_stock_bytes = 16 << 20;

/// Enough to show whether a kernel takes the copies of its draws.
constexpr int trial_calls = 8;

/// On a CPU, more sets would lie on more pages than the first TLB holds.
constexpr std::int64_t most_cpu_sets = 8;
constexpr std::int64_t most_device_sets = 32;

/// A declaration may allocate much more than its operands. These keep that from multiplying.
constexpr std::chrono::milliseconds most_time_for_sets{100};
constexpr std::int64_t most_device_bytes_for_sets = 256 << 20;

/// Below this, waking the other threads costs more than their caches could give.
constexpr std::int64_t least_shared_bytes = 16 << 10;

/// How many different inputs the calls go through.
int draws_for(const Declaration& declaration) {
  std::int64_t largest = 0;
  for (const Operand& operand : declaration.operands) {
    if (operand.starts_poisoned()) continue;
    largest =
        std::max(largest, reference::element_count(operand.elements_at(nullptr).placement.shape));
  }
  if (largest == 0 || declaration.is_repeatable || declaration.backend().is_gpu) return 1;
  const std::int64_t affordable =
      std::max<std::int64_t>(most_stock_bytes / storage_bytes(declaration), 1);
  return static_cast<int>(
      std::min({(unlearnable_elements - 1) / largest + 1, most_draws, affordable}));
}

/// The smallest cache that holds so much, as the driver reckons a case's level.
const Cache* cache_for(std::int64_t bytes, const BackendInfo& backend) {
  for (const Cache& cache : backend.caches) {
    if (bytes <= cache.bytes * cache.instances) return &cache;
  }
  return nullptr;
}

/// Sets keep the alignment of the first, and so take their cache in steps of it.
std::int64_t room_in_cache(const Operand& operand) {
  return std::max<std::int64_t>((operand.reach_bytes() + guard_bytes - 1) / guard_bytes, 1) *
         guard_bytes;
}

}  // namespace

Rotation::Rotation(Trial& first, Device& device, std::optional<std::uint64_t> only_seed)
    : first_(first),
      device_(device),
      // The same in every round, and apart from the seeds of the checks.
      seed_(only_seed.value_or(~first.declaration().seed())),
      draws_(only_seed ? 1 : draws_for(first.declaration())),
      product_(first.declaration().product.get()) {
  const Declaration& declaration = first.declaration();
  add(nullptr, first, draws_);
  // A `fill` may hand the kernel more than operands, and no copy brings that back.
  if (draws_ > 1 && declaration.host_fill && !are_right(std::min(draws_, trial_calls))) {
    draws_ = 1;
    start_again(nullptr, first);
  }
  runs_back_to_back_ = declaration.is_repeatable || sets_.front().stock->is_empty();

  const std::int64_t working_set = movement_of(declaration).working_set;
  const bool copies =
      draws_ > 1 || std::ranges::any_of(declaration.operands, [&](const auto& each) {
        return restoring_of(declaration, each) == Restoring::copy;
      });
  const bool is_sparse = storage_bytes(declaration) > 4 * working_set + most_stock_bytes;
  manner_.warms = copies && !runs_back_to_back_ && !is_sparse &&
                  cache_for(working_set, device.info()) != nullptr;
  manner_.by_all_threads = working_set >= least_shared_bytes;
}

void Rotation::add(std::unique_ptr<Trial> owned, Trial& trial, int draws) {
  auto stock = std::make_unique<Stock>(trial, device_, reference::hash(seed_, sets_.size()), draws);
  sets_.push_back({std::move(owned), &trial, std::move(stock)});
  kernels_.push_back(trial.declaration().kernel);
}

std::int64_t Rotation::most_sets() const {
  const Declaration& declaration = first_.declaration();
  const std::int64_t working_set = movement_of(declaration).working_set;
  const Cache* cache = cache_for(working_set, device_.info());
  // What an allocator or a library holds would not come in sets.
  const auto is_borrowed = [](const Operand& operand) { return operand.lender != nullptr; };
  if (runs_back_to_back_ || cache == nullptr || product_ != nullptr ||
      std::ranges::any_of(declaration.operands, is_borrowed)) {
    return 1;
  }
  std::int64_t room = 0;
  for (const Operand& operand : declaration.operands) room += room_in_cache(operand);
  // Half of one thread's cache, since the kernel may use no other, and needs some for itself.
  return std::min(cache->bytes / 2 / std::max(room, working_set),
                  device_.info().is_device() ? most_device_sets : most_cpu_sets);
}

void Rotation::grow(std::int64_t wanted) {
  const std::int64_t count = std::min(wanted, most_sets());
  if (count <= size()) return;
  const Declaration& declaration = first_.declaration();
  // Otherwise all would compete for the same few lines of the cache.
  std::int64_t stagger = 0;
  for (const Operand& operand : declaration.operands)
    stagger = std::max(stagger, room_in_cache(operand));

  const auto deadline = std::chrono::steady_clock::now() + most_time_for_sets;
  const std::int64_t least_free = device_.free_bytes().value_or(0) - most_device_bytes_for_sets;
  do {
    auto owned = std::make_unique<Trial>(first_, size() * stagger);
    Trial& trial = *owned;
    if (size() == 1 && reaches(trial)) return start_again(std::move(owned), trial);
    add(std::move(owned), trial, static_cast<int>((draws_ - 1) / count + 1));
  } while (size() < count && std::chrono::steady_clock::now() < deadline &&
           device_.free_bytes().value_or(0) > least_free);
}

/// Whether the first set's kernel now works on another set, as one does that finds its operands
/// through a global variable. Only the latest declaration is then of any use.
bool Rotation::reaches(Trial& other) {
  other.load(other.passes().back(), other.declaration().seed());
  const std::uint64_t before = other.digest();
  return !are_right(1) || other.digest() != before;
}

/// Only in their outputs, and only to choose how to rotate. Other damage stays, for the check after
/// timing to find.
bool Rotation::are_right(int calls) {
  for (int call = 0; call < calls; ++call) {
    call_once();
    const auto first = called_sets().front()->inspect().first_mismatch;
    if (first && (first->check == "value" || first->check == "accept")) return false;
  }
  return true;
}

void Rotation::start_again(std::unique_ptr<Trial> owned, Trial& trial) {
  sets_.clear();
  kernels_.clear();
  add(std::move(owned), trial, draws_);
}

void Rotation::keep_one_set() {
  kernels_.erase(kernels_.begin() + 1, kernels_.end());
  sets_.erase(sets_.begin() + 1, sets_.end());
}

void Rotation::prepare(std::int64_t calls) {
  latest_burst_ = calls;
  refills_.clear();
  for (std::int64_t k = 0; k < std::min(calls, size()); ++k) {
    Set& set = sets_[k];
    if (!set.stock->is_empty()) set.stock->advance(refills_);
    set.was_called = true;
    set.trial->count_calls(runs_back_to_back_ ? calls : 1);
  }
  if (!refills_.empty()) refill(refills_, manner_, device_);
  for (const SharedKernel& kernel : kernels_) kernel.warm();
}

void Rotation::enqueue(std::int64_t calls) {
  const SharedKernel* kernel = kernels_.data();
  if (product_ == nullptr) {
    const std::int64_t step = runs_back_to_back_ ? 0 : 1;
    for (std::int64_t i = 0; i < calls; ++i, kernel += step) (*kernel)();
    return;
  }
  // The last product is kept for the check, and the next burst pays for its release.
  product_->keeper.reset();
  product_->is_wanted = false;
  for (std::int64_t i = 1; i < calls; ++i) (*kernel)();
  product_->is_wanted = product_->kind != Product::Kind::uninitialised;
  product_->count = 0;
  (*kernel)();
}

void Rotation::call_once() {
  prepare(1);
  const MathsMode mode = MathsMode::of_kernels();
  enqueue(1);
  device_.fence();
}

bool Rotation::has_piled_up_state() const {
  return runs_back_to_back_ && latest_burst_ > 1 && !sets_.front().stock->is_empty();
}

std::vector<Trial*> Rotation::called_sets() {
  std::vector<Trial*> called;
  for (const Set& set : sets_) {
    if (!set.was_called) continue;
    set.trial->assume(set.stock->inputs());
    called.push_back(set.trial);
  }
  return called;
}

}  // namespace gpukit
