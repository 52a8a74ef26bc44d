// One case in memory.
#include "gpukit/harness/trial.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/maths_mode.hpp"
#include "gpukit/harness/npy.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit {
namespace {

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

/// Memory was allocated for the first declaration, so the second may ask for no other.
void require_same_operands(const Declaration& first, const Declaration& second) {
  const auto is_same = [](const Operand& a, const Operand& b) {
    return storage_bytes(a.storage) == storage_bytes(b.storage) && a.residence == b.residence;
  };
  if (std::ranges::equal(first.operands, second.operands, is_same)) return;
  throw Error(first.spec().workload + " must declare the same operands each time");
}

/// Says where the first mismatch is. Only a check of single elements gives it a position.
Validation located(Validation found, std::string operand, const Extents& shape) {
  if (found.mismatches == 0) return found;
  Mismatch& first = *found.first_mismatch;
  if (first.operand.empty()) first.operand = std::move(operand);
  const bool is_element =
      first.check == "value" || first.check == "input" || first.check == "untouched";
  if (is_element && first.position.empty() && first.index >= 0 &&
      first.index < reference::element_count(shape)) {
    first.position = reference::position_of(shape, first.index);
  }
  return found;
}

double share_of_tolerance(const Validation& found) {
  return found.tolerance > 0 ? *found.max_error / *found.tolerance : -1;
}

}  // namespace

Trial::Trial(const Workload& workload, const Request& request, Device& device, SpareMemory& spare)
    : request_(request), device_(device) {
  Declaration outline(request, device.info());
  workload.declare(outline);
  outline.require_complete();
  const MemoryNeed need = memory_need(outline, request.sampling);
  try {
    require_free_memory(need, device);
  } catch (const Error&) {
    spare.release_unused();
    require_free_memory(need, device);
  }

  std::vector<std::byte*> bases;
  for (const Operand& operand : outline.operands) {
    memory_.push_back(
        spare.allocate(device, operand.residence, storage_bytes(operand.storage) + page_bytes));
    bases.push_back(page_aligned(memory_.back().get()));
  }
  declaration_ = std::make_unique<Declaration>(request, device.info(), std::move(bases));
  workload.declare(*declaration_);
  require_same_operands(outline, *declaration_);
  declaration_->require_complete();
  if (declaration_->keeps_copies()) copies_.emplace(*declaration_, device);
}

const reference::Expectation& Trial::passes() const {
  static const reference::Expectation on_copies(1);
  return copies_ ? on_copies : declaration_->expectation;
}

void Trial::load(const reference::Pass& pass) { load(pass, reference::Padding::finite, false); }

Validation Trial::verify(const reference::Pass& pass, reference::Padding padding) {
  load(pass, padding, true);
  // The reference goes first, so that its own faults are not blamed on the kernel.
  if (declaration_->host_reference) copies_->run_reference(verifications_);
  ++verifications_;
  if (declaration_->product && !copies_) {
    produce();
  } else {
    call();
  }

  Validation around = check_operands();
  if (around.mismatches > 0 || declaration_->is_unchecked) return around;
  return copies_ ? check_by_reference() : check_by_expectation(pass);
}

bool Trial::shows_defect() {
  return declaration_->shows_defect && declaration_->shows_defect(operands_on_host());
}

void Trial::dump(const std::string& folder) {
  const std::filesystem::path path(folder);
  if (!copies_) {
    int number = 0;
    for (const reference::Source& source : sources()) {
      write_npy(path / ("in" + std::to_string(number++) + ".npy"), source);
    }
    return write_npy(path / "out.npy", download(only_output()));
  }
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    const Operand& operand = declaration_->operands[k];
    const auto write = [&](const char* stage, std::byte* base) {
      write_npy(path / fmt::format("{}.{}.npy", name_in(declaration_->operands, k), stage),
                operand.elements_at(base), operand.element.dtype);
    };
    if (!operand.starts_poisoned()) write("in", copies_->start(k));
    if (!operand.is_output()) continue;
    write("out", download(operand).base);
    if (declaration_->host_reference) write("expected", copies_->expected(k));
  }
}

void Trial::redraw() {
  if (Product* product = declaration_->product.get()) {
    product->is_wanted = false;
    product->keeper.reset();
  }
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    const Operand& operand = declaration_->operands[k];
    if (operand.carries_over() && !is_restored_by_copy(*declaration_, operand) && calls_ > 0) {
      write_values(operand.storage, source_of(k));
    }
  }
}

/// An input that is loaded already is left, so that a change to it by any earlier call shows.
void Trial::load(const reference::Pass& pass, reference::Padding padding, bool poisons) {
  const bool is_fresh = loaded_ != &pass || padding_ != padding;
  loaded_ = &pass;
  padding_ = padding;
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    const Operand& operand = declaration_->operands[k];
    if (operand.starts_poisoned() ? poisons : is_fresh || operand.is_output()) reset(k);
  }
}

void Trial::reset(std::size_t operand) {
  const Operand& declared = declaration_->operands[operand];
  const reference::Storage storage = stage(declared);
  if (declared.starts_poisoned()) {
    declared.poison(storage.base, verifications_);
  } else if (copies_) {
    std::memcpy(storage.base, copies_->start(operand), storage_bytes(storage));
  } else {
    write_values(storage, source_of(operand));
  }
  write_canaries(storage, canary_key(request_.seed, operand), padding_);
  upload(declared);
}

void Trial::call() {
  const MathsMode mode = MathsMode::of_kernels();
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
    const reference::Storage storage = stage(only_output());
    if (product.count == reference::element_count(product.shape)) {
      write_values(storage, sources().back());
      upload(only_output());
    }
    return;
  }
  // A pool would hand back the block that it has just been given, and with it the right answer.
  call_and_keep();
  write_poison(stage(only_output()), 0);
  upload(only_output());
  product.keeper.reset();
  const DirtyHeap junk;
  call_and_keep();
}

Validation Trial::check_operands() {
  const std::vector<Operand>& operands = declaration_->operands;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const reference::Storage storage = download(operands[k]);
    const reference::Elements elements = operands[k].elements_at(storage.base);
    Validation found = check_canaries(storage, canary_key(request_.seed, k), padding_);
    if (found.mismatches == 0 && operands[k].access == Access::in) {
      found = copies_ ? check_unchanged(elements, copies_->start(k), operands[k].element.dtype)
                      : check_unchanged(storage, source_of(k));
    }
    if (found.mismatches > 0) return located(found, name_in(operands, k), elements.placement.shape);
  }
  reference::Tally tally(DType::i64);
  const Product* product = declaration_->product.get();
  if (product != nullptr && product->kind != Product::Kind::list) {
    const std::int64_t expected = reference::element_count(product->shape);
    tally.require(product->count == expected, "count", std::to_string(product->count),
                  std::to_string(expected));
  }
  return located(tally.found(), "out", {});
}

Validation Trial::check_by_expectation(const reference::Pass& pass) {
  const Operand output = only_output();
  const Extents& shape = output.storage.placement.shape;
  Validation found = pass.check({sources(), download(output), calls_ - 1});
  // A workload's own check may fill in either of these, and not the other.
  if (found.mismatches != 0 || found.first_mismatch) {
    found.mismatches = std::max<std::int64_t>(found.mismatches, 1);
    if (!found.first_mismatch) found.first_mismatch = {"property", 0, "a mismatch", "none"};
  } else if (found.checked <= 0 && reference::element_count(shape) > 0) {
    throw Error(declaration_->spec().workload +
                "'s check compared nothing: count what it compares "
                "in Validation::checked, as a Tally does");
  }
  return located(found, output.name.empty() ? "out" : output.name, shape);
}

/// The first output that is wrong, or else the one that is nearest to its tolerance.
Validation Trial::check_by_reference() {
  const std::vector<Operand>& operands = declaration_->operands;
  const HostMemory got = operands_on_host();
  std::optional<Validation> nearest;
  std::int64_t checked = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!operands[k].is_output()) continue;
    Validation found = copies_->judge(k, download(operands[k]).base, got);
    checked += found.checked;
    if (found.mismatches > 0) {
      found.checked = checked;
      return located(found, name_in(operands, k), operands[k].elements_at(nullptr).placement.shape);
    }
    if (!nearest || share_of_tolerance(found) > share_of_tolerance(*nearest)) nearest = found;
  }
  nearest->checked = checked;
  return *nearest;
}

HostMemory Trial::operands_on_host() {
  const std::vector<Operand>& operands = declaration_->operands;
  return {operands, [&, fetched = std::vector<Memory>(operands.size())](std::size_t k) mutable {
            const reference::Storage& storage = operands[k].storage;
            if (is_in_reach(device_.info(), operands[k].residence)) return storage.base;
            if (!fetched[k]) {
              fetched[k] = device_.allocate(on_host, storage_bytes(storage));
              device_.copy(fetched[k].get(), storage.base, storage_bytes(storage));
            }
            return fetched[k].get();
          }};
}

reference::Source Trial::source_of(std::size_t operand) const {
  const reference::Storage& storage = declaration_->operands[operand].storage;
  return {storage.dtype, storage.placement.shape, loaded_->inputs,
          values_key(request_.seed, operand)};
}

std::vector<reference::Source> Trial::sources() const {
  const std::size_t operands = declaration_->operands.size();
  std::vector<reference::Source> inputs;
  for (std::size_t k = 0; k < operands; ++k) {
    if (!declaration_->operands[k].starts_poisoned()) inputs.push_back(source_of(k));
  }
  const Product* product = declaration_->product.get();
  if (product != nullptr && product->kind == Product::Kind::uninitialised) {
    inputs.push_back(
        {product->dtype, product->shape, loaded_->inputs, values_key(request_.seed, operands)});
  }
  return inputs;
}

Operand Trial::only_output() const {
  if (const Product* product = declaration_->product.get()) {
    const bool is_shaped = product->kind != Product::Kind::list &&
                           product->count == reference::element_count(product->shape);
    const auto placement =
        reference::dense_placement(is_shaped ? product->shape : Extents{product->count});
    return {Access::out, product->memory, {product->dtype, placement, product->data}};
  }
  return *std::find_if(declaration_->operands.begin(), declaration_->operands.end(),
                       [](const Operand& operand) { return operand.is_output(); });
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
