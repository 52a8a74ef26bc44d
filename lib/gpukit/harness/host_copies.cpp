// The host's copies of a case's operands.
#include "gpukit/harness/host_copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/vocabulary.hpp"
#include "gpukit/reference/tally.hpp"
#include "gpukit/reference/values.hpp"

namespace gpukit {
namespace {

using reference::Padding;

void write_start(const Operand& operand, std::byte* base, std::uint64_t key) {
  const reference::Storage storage = operand.stored_at(base);
  if (operand.contents.write) {
    operand.contents.write(operand.elements_at(base), operand.element, key);
  } else if (!operand.element.dtype) {
    std::memset(base, 0, storage_bytes(storage));
  } else if (operand.element.has_few_values) {
    uniform(0, 2).write(operand.elements_at(base), operand.element, key);
  } else if (reference::has_host_type(storage.dtype)) {
    write_values(storage, {storage.dtype, storage.placement.shape,
                           reference::ordinary_values(storage.dtype, 2), key});
  } else {
    uniform(-1, 1).write(operand.elements_at(base), operand.element, key);
  }
  write_canaries(storage, 0, Padding::poisoned);
}

/// The reference's reals always start as NaN, which tells what it left alone from any result.
int reference_pass(const Operand& operand, int pass) {
  return operand.has_changing_poison() ? 0 : pass;
}

std::vector<std::byte> reference_poison(const Operand& operand, int pass) {
  return operand.poisoned_element(reference_pass(operand, pass));
}

}  // namespace

std::uint64_t values_key(std::uint64_t seed, std::size_t operand) {
  return reference::hash(reference::hash(seed, operand), 0);
}

std::uint64_t canary_key(std::uint64_t seed, std::size_t operand) {
  return reference::hash(reference::hash(seed, operand), 1);
}

HostCopies::HostCopies(const Declaration& declaration, Device& device)
    : declaration_(declaration),
      device_(device),
      start_(declaration.operands.size()),
      expected_(start_.size()),
      has_result_(start_.size(), false) {
  const std::vector<Operand>& operands = declaration.operands;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].starts_poisoned()) continue;
    start_[k] = allocate(operands[k]);
    write_start(operands[k], start(k), values_key(declaration.seed(), k));
  }
  if (!declaration.host_fill) return;
  run_host_code(declaration.host_fill, "fill()", [&](std::size_t k) {
    if (start_[k]) return start(k);
    throw Error(fmt::format("fill() cannot use '{}', which starts poisoned", name_in(operands, k)));
  });
  require_inside(start_, "fill()");
}

std::byte* HostCopies::expected(std::size_t operand) const {
  return expected_[operand] ? expected_[operand].get() : start(operand);
}

void HostCopies::run_reference(int pass) {
  const std::vector<Operand>& operands = declaration_.operands;
  const auto poison_differs = [&](const Operand& operand) {
    return operand.access == Access::out && operand.starts_poisoned() &&
           reference_poison(operand, pass) != reference_poison(operand, pass_);
  };
  const bool will_do = runs_ > 0 && std::none_of(operands.begin(), operands.end(), poison_differs);
  pass_ = pass;
  if (will_do) return;
  ++runs_;

  // The inputs are copied too, so that a reference may work in them.
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!expected_[k]) expected_[k] = allocate(operands[k]);
    if (start_[k]) {
      std::memcpy(expected(k), start(k), storage_bytes(operands[k].storage));
    } else {
      operands[k].poison(expected(k), reference_pass(operands[k], pass));
      write_canaries(operands[k].stored_at(expected(k)), 0, Padding::poisoned);
    }
  }
  run_host_code(declaration_.host_reference, "the reference",
                [this](std::size_t k) { return expected(k); });
  require_inside(expected_, "the reference");
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].access == Access::in) expected_[k].reset();
  }
  require_results();
}

Validation HostCopies::judge(std::size_t operand, std::byte* base, const HostMemory& got) const {
  const Operand& output = declaration_.operands[operand];
  if (output.accepts) {
    const HostMemory right(declaration_.operands, [this](std::size_t k) { return expected(k); });
    reference::Tally tally(DType::u8, {0, "accept"});
    tally.require(output.accepts(got, right), "accept", "false", "true");
    return tally.found();
  }
  const std::vector<std::byte> theirs = reference_poison(output, pass_);
  const std::vector<std::byte> ours = output.poisoned_element(pass_);
  return compare(output.elements_at(base), expected(operand), output.accuracy,
                 output.starts_poisoned() ? reference::Poisons{theirs.data(), ours.data()}
                                          : reference::Poisons{});
}

/// On a CPU nothing stops host code from writing through the kernel's Views.
void HostCopies::run_host_code(const std::function<void(const HostMemory&)>& code,
                               const char* author, const HostMemory::BaseOf& base_of) const {
  const std::vector<Operand>& operands = declaration_.operands;
  const auto checksum = [this](const Operand& operand) -> std::size_t {
    if (!is_in_reach(device_.info(), operand.residence)) return 0;
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(operand.storage.base),
         static_cast<std::size_t>(storage_bytes(operand.storage))});
  };
  std::vector<std::size_t> before(operands.size());
  std::transform(operands.begin(), operands.end(), before.begin(), checksum);
  code({operands, base_of});
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (checksum(operands[k]) == before[k]) continue;
    throw Error(fmt::format("{0} writes to the kernel's own '{1}', and should write to host({1})",
                            author, name_in(operands, k)));
  }
}

HostCopies::Memory HostCopies::allocate(const Operand& operand) const {
  return device_.allocate(on_host, storage_bytes(operand.storage));
}

void HostCopies::require_inside(const std::vector<Memory>& copies, const char* author) const {
  for (std::size_t k = 0; k < copies.size(); ++k) {
    if (!copies[k]) continue;
    const reference::Storage storage = declaration_.operands[k].stored_at(copies[k].get());
    if (check_canaries(storage, 0, Padding::poisoned).mismatches == 0) continue;
    throw Error(fmt::format("{} writes outside '{}'", author, name_in(declaration_.operands, k)));
  }
}

/// Otherwise a kernel that forgets an output passes with a reference that forgets it too.
void HostCopies::require_results() {
  const std::vector<Operand>& operands = declaration_.operands;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& output = operands[k];
    if (!output.is_output() || output.accepts) continue;
    if (output.accuracy.members.empty()) {
      throw Error(
          fmt::format("'{}' holds structs, which may have padding: name the members to "
                      "compare, as in exact().of(&S::x, &S::y)",
                      output.name));
    }
    const std::vector<std::byte> poison = reference_poison(output, pass_);
    has_result_[k] = has_result_[k] ||
                     reference::element_count(output.storage.placement.shape) == 0 ||
                     holds_a_result(output.elements_at(expected(k)), output.accuracy,
                                    output.starts_poisoned() ? poison.data() : nullptr);
    if (has_result_[k] || (output.needs_both_poisons() && runs_ == 1)) continue;
    throw Error(
        fmt::format("the reference leaves '{}' unwritten or all NaN, which would check "
                    "nothing",
                    name_in(operands, k)));
  }
}

}  // namespace gpukit
