// One case in memory.
#include "gpukit/harness/trial.hpp"

#include <malloc.h>

#include <algorithm>
#include <chrono>

#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/npy.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit {
namespace {

constexpr int for_values = 0;
constexpr int for_canaries = 1;

/// Operands start alike within a page in every process, so that their conflicts in the cache do not
/// depend on the allocator's history.
constexpr std::int64_t page_bytes = 4096;

std::byte* page_aligned(std::byte* address) {
  return address + -reinterpret_cast<std::uintptr_t>(address) % page_bytes;
}

/// While it lives, `malloc` hands out junk. Fresh pages are zero, and would hide a missing fill.
class DirtyHeap {
 public:
  DirtyHeap() { set_junk(0x5a); }
  DirtyHeap(const DirtyHeap&) = delete;
  DirtyHeap& operator=(const DirtyHeap&) = delete;
  ~DirtyHeap() { set_junk(0); }

 private:
  static void set_junk([[maybe_unused]] int byte) {
#ifdef M_PERTURB
    mallopt(M_PERTURB, byte);
#endif
  }
};

double seconds_between(std::chrono::steady_clock::time_point start,
                       std::chrono::steady_clock::time_point stop) {
  return std::chrono::duration<double>(stop - start).count();
}

}  // namespace

Trial::Trial(const Workload& workload, const Request& request, Device& device)
    : request_(request), device_(device) {
  Declaration outline(request, device.info());
  workload.declare(outline);
  outline.require_complete();
  require_free_memory(memory_need(outline, request.sampling), device);

  std::vector<std::byte*> bases;
  for (const Operand& operand : outline.operands) {
    memory_.push_back(
        device.allocate(operand.residence, storage_bytes(operand.storage) + page_bytes));
    bases.push_back(page_aligned(memory_.back().get()));
  }
  declaration_ = std::make_unique<Declaration>(request, device.info(), std::move(bases));
  workload.declare(*declaration_);
}

void Trial::load(const reference::Pass& pass) {
  loaded_ = &pass;
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    if (declaration_->operands[k].access != Access::out) reset(k);
  }
}

Validation Trial::verify(const reference::Pass& pass) {
  const bool is_fresh = loaded_ != &pass;
  loaded_ = &pass;
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    if (is_fresh || declaration_->operands[k].access != Access::in) reset(k);
  }
  ++verifications_;
  if (declaration_->product) {
    produce();
  } else {
    call();
  }

  Validation around = check_operands();
  if (around.mismatches > 0) return around;
  return pass.check({sources(), download(output()), calls_ - 1});
}

void Trial::dump(const std::string& folder) {
  const std::filesystem::path path(folder);
  int number = 0;
  for (const reference::Source& source : sources()) {
    write_npy(path / ("in" + std::to_string(number++) + ".npy"), source);
  }
  write_npy(path / "out.npy", download(output()));
}

BatchTime Trial::time_batch(std::int64_t calls) {
  using Clock = std::chrono::steady_clock;
  const std::function<void()>& kernel = declaration_->kernel;
  const auto begin = Clock::now();
  prepare_batch();
  device_.fence();

  device_.mark_start();
  const auto start = Clock::now();
  for (std::int64_t i = 0; i < calls; ++i) kernel();
  device_.mark_stop();
  device_.fence();
  const auto stop = Clock::now();

  calls_ += calls;
  return {seconds_between(start, stop), device_.marked_seconds(), seconds_between(begin, start)};
}

void Trial::call() {
  declaration_->kernel();
  device_.fence();
  ++calls_;
}

void Trial::produce() {
  Product& product = *declaration_->product;
  const auto call_and_keep = [&] {
    product.keeper.reset();
    product.count = 0;
    call();
  };
  product.is_wanted = true;
  if (product.kind == Product::Kind::uninitialised) {
    call_and_keep();
    const reference::Storage storage = stage(output());
    if (product.count == reference::element_count(product.shape)) {
      write_values(storage, sources().back());
      upload(output());
    }
    return;
  }
  // A pool would hand back the block that it has just been given, and with it the right answer.
  call_and_keep();
  write_poison(stage(output()), 0);
  upload(output());
  product.keeper.reset();
  const DirtyHeap junk;
  call_and_keep();
}

void Trial::reset(std::size_t operand) {
  const Operand& declared = declaration_->operands[operand];
  const reference::Storage storage = stage(declared);
  write_canaries(storage, key_of(operand, for_canaries));
  if (declared.access == Access::out) {
    write_poison(storage, verifications_);
  } else {
    write_values(storage, source_of(operand));
  }
  upload(declared);
}

void Trial::prepare_batch() {
  if (Product* product = declaration_->product.get()) {
    product->is_wanted = false;
    product->keeper.reset();
  }
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    const Operand& updated = declaration_->operands[k];
    if (updated.access != Access::in_out) continue;
    // The host generates values faster than it could keep a copy, and a GPU the other way round.
    const std::int64_t bytes = storage_bytes(updated.storage);
    if (is_in_reach(device_.info(), updated.residence)) {
      if (calls_ > 0) write_values(updated.storage, source_of(k));
    } else if (pristine_) {
      device_.copy(updated.storage.base, pristine_.get(), bytes);
    } else {
      pristine_ = device_.allocate(updated.residence, bytes);
      device_.copy(pristine_.get(), updated.storage.base, bytes);
    }
  }
  if (request_.sampling->cache == CacheMode::cold) {
    const std::int64_t bytes = sweep_bytes(device_.info());
    if (!sweep_) sweep_ = device_.allocate(MemoryKind::device, bytes);
    device_.sweep(sweep_.get(), bytes);
  }
}

Validation Trial::check_operands() {
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    const Operand& operand = declaration_->operands[k];
    const reference::Storage storage = download(operand);
    Validation found = check_canaries(storage, key_of(k, for_canaries));
    if (found.mismatches == 0 && operand.access == Access::in) {
      found = check_unchanged(storage, source_of(k));
    }
    if (found.mismatches > 0) return found;
  }
  reference::Tally tally(DType::i64);
  const Product* product = declaration_->product.get();
  if (product != nullptr && product->kind != Product::Kind::list) {
    const std::int64_t expected = reference::element_count(product->shape);
    tally.require(product->count == expected, "count", std::to_string(product->count),
                  std::to_string(expected));
  }
  return tally.found();
}

std::uint64_t Trial::key_of(std::size_t operand, int purpose) const {
  return reference::hash(reference::hash(request_.seed, operand), purpose);
}

reference::Source Trial::source_of(std::size_t operand) const {
  const reference::Storage& storage = declaration_->operands[operand].storage;
  return {storage.dtype, storage.placement.shape, loaded_->inputs, key_of(operand, for_values)};
}

std::vector<reference::Source> Trial::sources() const {
  const std::size_t operands = declaration_->operands.size();
  std::vector<reference::Source> inputs;
  for (std::size_t k = 0; k < operands; ++k) {
    if (declaration_->operands[k].access != Access::out) inputs.push_back(source_of(k));
  }
  const Product* product = declaration_->product.get();
  if (product != nullptr && product->kind == Product::Kind::uninitialised) {
    inputs.push_back(
        {product->dtype, product->shape, loaded_->inputs, key_of(operands, for_values)});
  }
  return inputs;
}

Operand Trial::output() const {
  if (const Product* product = declaration_->product.get()) {
    const bool is_shaped = product->kind != Product::Kind::list &&
                           product->count == reference::element_count(product->shape);
    const auto placement =
        reference::dense_placement(is_shaped ? product->shape : Extents{product->count});
    return {Access::out, product->memory, {product->dtype, placement, product->data}};
  }
  return *std::find_if(declaration_->operands.begin(), declaration_->operands.end(),
                       [](const Operand& operand) { return operand.access != Access::in; });
}

reference::Storage Trial::stage(const Operand& operand) {
  reference::Storage storage = operand.storage;
  if (is_in_reach(device_.info(), operand.residence)) return storage;
  if (storage_bytes(storage) > staging_bytes_) {
    staging_.reset();
    staging_bytes_ = storage_bytes(storage);
    staging_ = device_.allocate(on_host, staging_bytes_);
  }
  storage.base = staging_.get();
  return storage;
}

reference::Storage Trial::download(const Operand& operand) {
  reference::Storage storage = stage(operand);
  if (!is_in_reach(device_.info(), operand.residence)) {
    device_.copy(storage.base, operand.storage.base, storage_bytes(storage));
  }
  return storage;
}

void Trial::upload(const Operand& operand) {
  if (is_in_reach(device_.info(), operand.residence)) return;
  device_.copy(operand.storage.base, staging_.get(), storage_bytes(operand.storage));
}

}  // namespace gpukit
