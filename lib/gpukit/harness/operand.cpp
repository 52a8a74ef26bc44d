// One array of a case.
#include "gpukit/harness/operand.hpp"

#include <algorithm>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

/// Whatever reals a struct holds become NaN, huge, or huge below zero.
int struct_poison(Access access, int pass) {
  if (pass == 0) return 0xff;
  return access == Access::scratch && pass % 2 == 1 ? 0xfe : 0x7f;
}

double finite_poison(DType dtype, int pass) {
  const double huge = 0.75 * reference::largest_of(dtype);
  return pass == 1 ? 12 / huge : pass == 2 ? huge : -huge;
}

}  // namespace

std::byte* Operand::data() const {
  if (storage.base == nullptr) return nullptr;
  return storage.base + storage.placement.origin * size_of(storage.dtype);
}

std::int64_t Operand::reach_bytes() const {
  const reference::Placement& placement = storage.placement;
  const std::int64_t count = reference::element_count(placement.shape);
  if (count == 0) return 0;
  return (offset_of(placement, count - 1) - placement.origin + 1) * size_of(storage.dtype);
}

bool Operand::has_gaps() const {
  return reach_bytes() > reference::element_count(storage.placement.shape) * size_of(storage.dtype);
}

bool Operand::starts_poisoned() const {
  return access == Access::scratch || (access == Access::out && !contents.write);
}

reference::Storage Operand::stored_at(std::byte* base) const {
  return {storage.dtype, storage.placement, base};
}

reference::Elements Operand::elements_at(std::byte* base) const {
  reference::Placement placement = storage.placement;
  if (!element.dtype) {
    placement.shape.pop_back();
    placement.strides.pop_back();
    for (std::int64_t& stride : placement.strides) stride /= element.bytes;
    placement.origin /= element.bytes;
    placement.span /= element.bytes;
  }
  return {placement, element.bytes, base};
}

void Operand::poison(std::byte* base, int pass) const {
  write_everywhere(stored_at(base), poisoned_element(pass).data());
}

std::vector<std::byte> Operand::poisoned_element(int pass) const {
  std::vector<std::byte> bytes(element.bytes, static_cast<std::byte>(struct_poison(access, pass)));
  if (!element.dtype) return bytes;
  const DType lane = reference::lane_type(*element.dtype);
  if (has_changing_poison() && pass % poison_passes != 0) {
    for (std::int64_t at = 0; at < element.bytes; at += size_of(lane)) {
      reference::store_lane(&bytes[at], lane, finite_poison(lane, pass % poison_passes));
    }
  } else {
    // An integer's changes only once, since the reference must then run again.
    reference::write_poison(bytes.data(), *element.dtype, std::min(pass, 1));
  }
  return bytes;
}

bool Operand::has_changing_poison() const {
  return starts_poisoned() &&
         (element.dtype ? reference::is_floating(*element.dtype) : access == Access::scratch);
}

bool Operand::needs_both_poisons() const {
  return access == Access::out && starts_poisoned() && size_of(storage.dtype) < 4 &&
         !reference::is_floating(storage.dtype);
}

void* HostMemory::find(const void* address) const {
  const std::size_t operand = operand_at(operands_, address);
  return base_of_(operand) +
         (static_cast<const std::byte*>(address) - operands_[operand].storage.base);
}

std::size_t operand_at(const std::vector<Operand>& operands, const void* address) {
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const auto offset = reinterpret_cast<std::uintptr_t>(address) -
                        reinterpret_cast<std::uintptr_t>(operands[k].storage.base);
    if (offset < static_cast<std::uintptr_t>(storage_bytes(operands[k].storage))) return k;
  }
  throw Error("this View is no operand: only input(), output(), state() and scratch() give those");
}

std::int64_t storage_bytes(const reference::Storage& storage) {
  return storage.placement.span * size_of(storage.dtype);
}

std::string name_in(const std::vector<Operand>& operands, std::size_t operand) {
  if (!operands[operand].name.empty()) return operands[operand].name;
  const bool is_input = operands[operand].access == Access::in;
  const auto earlier = std::count_if(
      operands.begin(), operands.begin() + operand,
      [&](auto& other) { return is_input ? !other.starts_poisoned() : other.is_output(); });
  if (is_input) return "in" + std::to_string(earlier);
  return earlier == 0 ? "out" : "out" + std::to_string(earlier);
}

}  // namespace gpukit
