// One set of a case's operands.
#include "gpukit/harness/trial.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "gpukit/harness/digest.hpp"
#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/maths_mode.hpp"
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

std::int64_t offset_in(const Case& spec, const WorkloadInfo& workload) {
  const auto param = std::ranges::find(workload.params, ParamMeaning::offset, &ParamInfo::meaning);
  return param == workload.params.end() ? 0 : std::get<std::int64_t>(spec.params.at(param->name));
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
    : workload_(workload), request_(request), device_(device), spare_(spare), staging_(device) {
  std::vector<Room> rooms;
  {
    Declaration outline(request, device.info(), offset_in(request.spec, workload.info));
    workload.declare(outline);
    outline.require_complete();
    const MemoryNeed need = memory_need(outline, request.sampling);
    try {
      require_free_memory(need, device);
    } catch (const Error&) {
      spare.release_unused();
      require_free_memory(need, device);
    }
    rooms = rooms_of(outline);
  }
  declare(rooms, 0);
}

Trial::Trial(const Trial& first, std::int64_t shift)
    : workload_(first.workload_),
      request_(first.request_),
      device_(first.device_),
      spare_(first.spare_),
      staging_(device_) {
  declare(rooms_of(first.declaration()), shift % page_bytes);
}

std::vector<Trial::Room> Trial::rooms_of(const Declaration& declaration) {
  std::vector<Room> rooms;
  rooms.reserve(declaration.operands.size());
  for (const Operand& operand : declaration.operands) {
    rooms.push_back({operand.residence, operand.lender ? 0 : storage_bytes(operand.storage)});
  }
  return rooms;
}

void Trial::declare(const std::vector<Room>& rooms, std::int64_t shift) {
  std::vector<std::byte*> bases;
  for (const Room& room : rooms) {
    memory_.push_back(spare_.allocate(device_, room.residence, room.bytes + page_bytes + shift));
    bases.push_back(page_aligned(memory_.back().get()) + shift);
  }
  declaration_ = std::make_unique<Declaration>(
      request_, device_.info(), offset_in(request_.spec, workload_.info), std::move(bases));
  workload_.declare(*declaration_);
  if (rooms_of(*declaration_) != rooms) {
    throw Error(request_.spec.workload + " must declare the same operands each time");
  }
  declaration_->require_complete();
  // The owner of a borrowed View may still be at work on it.
  device_.fence();
}

const reference::Expectation& Trial::passes() const {
  static const reference::Expectation on_copies(1);
  return declaration_->keeps_copies() ? on_copies : declaration_->expectation;
}

void Trial::load(const reference::Pass& pass, std::uint64_t seed) {
  inputs_ = {seed};
  if (declaration_->keeps_copies()) {
    inputs_.copies = std::make_shared<HostCopies>(*declaration_, device_, seed);
  }
  pass_ = &pass;
  padding_ = reference::Padding::finite;
  poison_ = 0;
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) reset(k);
}

void Trial::poison_again(int poison) {
  const bool has_new_canaries = padding_ != reference::Padding::poisoned;
  padding_ = reference::Padding::poisoned;
  poison_ = poison;
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    if (has_new_canaries || declaration_->operands[k].access != Access::in) reset(k);
  }
}

void Trial::rewrite(std::size_t operand) {
  const Operand& declared = declaration_->operands[operand];
  write_start(operand, staging_.download(declared));
  staging_.upload(declared);
}

void Trial::restore_state() {
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    if (declaration_->operands[k].carries_over()) reset(k);
  }
}

Validation Trial::verify() {
  // The reference goes first, so that its own faults are not blamed on the kernel.
  if (declaration_->host_reference) inputs_.copies->run_reference(poison_);
  if (declaration_->product && !inputs_.copies) {
    produce();
  } else {
    call();
  }
  return inspect();
}

Validation Trial::inspect() {
  Validation around = inspect_guards_and_inputs();
  const Product* product = declaration_->product.get();
  const bool has_no_values = product != nullptr && !product->is_wanted;
  if (around.mismatches > 0 || declaration_->is_unchecked || has_no_values) return around;
  return inputs_.copies ? check_by_reference() : check_by_expectation();
}

std::uint64_t Trial::digest() {
  std::uint64_t key = inputs_.seed;
  for (const Operand& operand : declaration_->operands) key = digest_of(operand, device_, key);
  const Product* product = declaration_->product.get();
  if (product == nullptr) return key;
  key = reference::hash(key, product->count);
  return product->is_wanted ? digest_of(only_output(), device_, key) : key;
}

std::vector<std::string> Trial::blind_spots() {
  if (inputs_.copies) return inputs_.copies->blind_spots();
  const Operand output = only_output();
  const reference::Storage storage = staging_.stage(output);
  std::vector<std::string> spots;
  const auto try_output = [&](bool of_zeros) {
    const Validation found = pass_->check({sources(), storage, calls_ - 1});
    if (found.mismatches == 0 && !found.first_mismatch && found.max_error > 0) {
      spots.push_back(blind_spot_text(output.name.empty() ? "out" : output.name, of_zeros));
    }
  };
  write_everywhere(storage, std::vector<std::byte>(size_of(storage.dtype)).data());
  try_output(true);
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    if (!declaration_->operands[k].carries_over()) continue;
    write_start(k, storage);
    try_output(false);
  }
  return spots;
}

bool Trial::shows_defect() {
  return declaration_->shows_defect && declaration_->shows_defect(operands_on_host());
}

void Trial::reset(std::size_t operand) {
  const Operand& declared = declaration_->operands[operand];
  const reference::Storage storage = staging_.stage(declared);
  write_start(operand, storage);
  write_canaries(storage, canary_key(request_.seed, operand), padding_);
  staging_.upload(declared);
}

/// From the host's copy, it also overwrites the canaries.
void Trial::write_start(std::size_t operand, const reference::Storage& storage) const {
  const Operand& declared = declaration_->operands[operand];
  if (declared.starts_poisoned()) {
    declared.poison(storage.base, poison_);
  } else if (inputs_.copies) {
    std::memcpy(storage.base, inputs_.copies->start(operand), storage_bytes(storage));
  } else {
    write_values(storage, source_of(operand));
  }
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
    const reference::Storage storage = staging_.stage(only_output());
    if (product.count == reference::element_count(product.shape)) {
      write_values(storage, sources().back());
      staging_.upload(only_output());
    }
    return;
  }
  // A pool would hand back the block that it has just been given, and with it the right answer.
  call_and_keep();
  write_poison(staging_.stage(only_output()), 0);
  staging_.upload(only_output());
  product.keeper.reset();
  const DirtyHeap junk;
  call_and_keep();
}

Validation Trial::inspect_guards_and_inputs() {
  const std::vector<Operand>& operands = declaration_->operands;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const reference::Storage storage = staging_.download(operands[k]);
    const reference::Elements elements = operands[k].elements_at(storage.base);
    Validation found = check_canaries(storage, canary_key(request_.seed, k), padding_);
    if (found.mismatches == 0 && operands[k].access == Access::in) {
      found = inputs_.copies
                  ? check_unchanged(elements, inputs_.copies->start(k), operands[k].element.dtype)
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

Validation Trial::check_by_expectation() {
  const Operand output = only_output();
  const Extents& shape = output.storage.placement.shape;
  Validation found = pass_->check({sources(), staging_.download(output), calls_ - 1});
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
  inputs_.copies->run_reference(poison_);
  const HostMemory got = operands_on_host();
  std::optional<Validation> nearest;
  std::int64_t checked = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!operands[k].is_output()) continue;
    Validation found = inputs_.copies->judge(k, staging_.download(operands[k]).base, got);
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
  return {operands, inputs_.seed,
          [&, fetched = std::vector<Memory>(operands.size())](std::size_t k) mutable {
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
  return {storage.dtype, storage.placement.shape, pass_->inputs, values_key(inputs_.seed, operand)};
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
        {product->dtype, product->shape, pass_->inputs, values_key(inputs_.seed, operands)});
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

}  // namespace gpukit
