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

std::string blind_spot_text(const std::string& output, bool of_zeros) {
  return fmt::format("the check of '{}' cannot fail: {} would pass it, and the right values differ",
                     output, of_zeros ? "zeros" : "its untouched start");
}

HostCopies::HostCopies(const Declaration& declaration, Device& device, std::uint64_t seed)
    : declaration_(declaration),
      device_(device),
      seed_(seed),
      start_(declaration.operands.size()),
      expected_(start_.size()) {
  if (declaration.host_reference) require_members();
  const std::vector<Operand>& operands = declaration.operands;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].starts_poisoned()) continue;
    start_[k] = allocate(operands[k]);
    write_start(operands[k], start(k), values_key(seed, k));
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
  const bool will_do = has_run_ && std::none_of(operands.begin(), operands.end(), poison_differs);
  pass_ = pass;
  if (will_do) return;
  has_run_ = true;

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
}

Validation HostCopies::judge(std::size_t operand, std::byte* base, const HostMemory& got) const {
  const Operand& output = declaration_.operands[operand];
  if (output.accepts) {
    const HostMemory right(declaration_.operands, seed_,
                           [this](std::size_t k) { return expected(k); });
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
  code({operands, seed_, base_of});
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

void HostCopies::require_members() const {
  for (const Operand& output : declaration_.operands) {
    if (!output.is_output() || output.accepts || !output.accuracy.members.empty()) continue;
    throw Error(
        fmt::format("'{}' holds structs, which may have padding: name the members to "
                    "compare, as in exact().of(&S::x, &S::y)",
                    output.name));
  }
}

std::vector<std::string> HostCopies::blind_spots() {
  const std::vector<Operand>& operands = declaration_.operands;
  std::vector<std::string> spots;
  std::vector<std::size_t> written;
  bool has_all_results = true;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!operands[k].is_output()) continue;
    run_reference(0);
    // A right value may happen to be the poison.
    if (!has_result(k) && operands[k].needs_both_poisons()) run_reference(1);
    if (has_result(k)) {
      written.push_back(k);
      continue;
    }
    has_all_results = false;
    if (operands[k].accepts) continue;
    // Otherwise a kernel that forgets an output passes with a reference that forgets it too.
    spots.push_back(
        fmt::format("the reference leaves '{}' unwritten or all NaN, which would check nothing",
                    name_in(operands, k)));
  }
  for (const std::size_t k : written) {
    // `accept` may read any output, and is not to be shown poison.
    if (operands[k].accepts && !has_all_results) continue;
    if (passes_wrongly(k, nullptr)) spots.push_back(blind_spot_text(name_in(operands, k), true));
    if (start_[k] && passes_wrongly(k, start(k))) {
      spots.push_back(blind_spot_text(name_in(operands, k), false));
    }
  }
  return spots;
}

bool HostCopies::has_result(std::size_t operand) const {
  const Operand& output = declaration_.operands[operand];
  const std::vector<std::byte> poison = reference_poison(output, pass_);
  return output.reach_bytes() == 0 ||
         holds_a_result(output.elements_at(expected(operand)), output.accuracy,
                        output.starts_poisoned() ? poison.data() : nullptr);
}

/// Whether `other`, or zeros if that is null, would pass for an answer that it is not.
bool HostCopies::passes_wrongly(std::size_t operand, std::byte* other) const {
  const Operand& output = declaration_.operands[operand];
  const reference::Elements right = output.elements_at(expected(operand));
  if (!output.accepts) {
    const std::vector<std::byte> poison = reference_poison(output, pass_);
    return passes_though_different(right, other, output.accuracy,
                                   output.starts_poisoned() ? poison.data() : nullptr);
  }
  // A reference that leaves the answer to `accept` does not say that any other is wrong.
  const auto differs = [&](const std::byte* from) {
    return check_unchanged(right, from, output.element.dtype).mismatches > 0;
  };
  if (start_[operand] && !differs(start(operand))) return false;
  Memory zeros;
  if (other == nullptr) {
    zeros = allocate(output);
    other = zeros.get();
    std::memset(other, 0, storage_bytes(output.storage));
  }
  const HostMemory got(declaration_.operands, seed_,
                       [&](std::size_t k) { return k == operand ? other : expected(k); });
  return differs(other) && judge(operand, other, got).mismatches == 0;
}

}  // namespace gpukit
