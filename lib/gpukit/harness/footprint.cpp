// Counts a case's bytes.
#include "gpukit/harness/footprint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

std::int64_t logical_bytes(const Extents& shape, DType dtype) {
  return reference::element_count(shape) * size_of(dtype);
}

/// A gap that is shorter than a line is fetched with the elements around it.
std::int64_t touched_bytes(const reference::Storage& storage) {
  constexpr std::int64_t line = 64;
  const std::int64_t size = size_of(storage.dtype);
  const reference::Placement sorted = reference::in_storage_order(storage.placement);
  if (reference::element_count(sorted.shape) == 0) return 0;
  std::int64_t run = size;
  std::size_t outer = sorted.shape.size();
  for (; outer > 0 && sorted.strides[outer - 1] * size - run < line; --outer) {
    run += (sorted.shape[outer - 1] - 1) * sorted.strides[outer - 1] * size;
  }
  if (outer == 0) return run;

  // Runs start at every multiple of `grain` within a line equally often.
  std::int64_t runs = 1;
  std::int64_t grain = line;
  for (std::size_t d = 0; d < outer; ++d) {
    runs *= sorted.shape[d];
    grain = std::gcd(grain, sorted.strides[d] * size);
  }
  const std::int64_t lead = sorted.origin * size % grain;
  return runs * ((lead + run + grain - 1) / grain * grain + line - grain);
}

/// The kind whose share of writes is nearest: none, a third, a half or all.
void classify(Movement& movement, std::int64_t updated) {
  const auto read = static_cast<double>(movement.read);
  const auto written = static_cast<double>(movement.written);
  if (read + written == 0) return;
  if (read >= 5 * written) {
    movement.traffic = Traffic::read;
  } else if (written >= 3 * read) {
    movement.traffic = Traffic::write;
  } else {
    movement.traffic = Traffic::mixed;
    movement.mix = read >= 1.4 * written ? Mix::triad : Mix::copy;
    if (2 * static_cast<double>(updated) >= written) movement.mix = Mix::update;
  }
}

void require_room(std::int64_t needed, std::int64_t free, const char* where) {
  // Kernels take scratch memory, and a GPU can hang when its shared memory runs out.
  const std::int64_t with_reserve = needed + needed / 16;
  if (with_reserve <= free) return;
  throw Error(fmt::format("the case needs {:.2f} GiB of {} memory, and {:.2f} GiB is free",
                          with_reserve * 0x1p-30, where, free * 0x1p-30));
}

}  // namespace

Movement movement_of(const Declaration& declaration) {
  Movement movement;
  bool crosses_bus = false;
  std::int64_t updated = 0;
  for (const Operand& operand : declaration.operands) {
    if (operand.access == Access::scratch) movement.working_set += touched_bytes(operand.storage);
    if (!operand.is_traffic) continue;
    const auto bytes = logical_bytes(operand.storage.placement.shape, operand.storage.dtype);
    if (operand.access != Access::out) movement.read += bytes;
    if (operand.access != Access::in) movement.written += bytes;
    if (operand.carries_over()) updated += bytes;
    movement.working_set += touched_bytes(operand.storage);
    crosses_bus |= declaration.backend().is_device() &&
                   operand.residence != declaration.operands.front().residence;
  }
  const Product* product = declaration.product.get();
  if (product != nullptr && product->kind != Product::Kind::uninitialised) {
    movement.written += product->count * size_of(product->dtype);
    movement.working_set += product->count * size_of(product->dtype);
  }
  if (declaration.bytes) {
    movement.read = declaration.bytes->read;
    movement.written = declaration.bytes->written;
    // Such a kernel may work in Views of its own.
    if (declaration.is_unchecked) {
      movement.working_set = std::max(movement.working_set, movement.read + movement.written);
    }
  }
  if (crosses_bus) {
    movement.traffic = Traffic::transfer;
  } else {
    classify(movement, updated);
  }
  return movement;
}

bool is_in_reach(const BackendInfo& backend, Residence residence) {
  return !backend.is_device() || residence == on_host || residence == MemoryKind::pinned;
}

Restoring restoring_of(const Declaration& declaration, const Operand& operand) {
  if (operand.access == Access::in || operand.reach_bytes() == 0) return Restoring::none;
  const bool is_large = operand.reach_bytes() >= 32 << 20;
  if (operand.starts_poisoned()) {
    if (declaration.is_repeatable) return Restoring::none;
    if (!operand.has_gaps()) return Restoring::tile;
    return is_large ? Restoring::rewrite : Restoring::copy;
  }
  // The host draws values about as fast as it copies them, and a GPU does not.
  const bool can_be_drawn =
      !declaration.keeps_copies() && is_in_reach(declaration.backend(), operand.residence);
  return is_large && can_be_drawn ? Restoring::rewrite : Restoring::copy;
}

std::int64_t storage_bytes(const Declaration& declaration) {
  std::int64_t bytes = 0;
  for (const Operand& operand : declaration.operands) bytes += storage_bytes(operand.storage);
  return bytes;
}

std::int64_t sweep_bytes(const BackendInfo& backend) {
  std::int64_t cached = 0;
  for (const Cache& cache : backend.caches) cached += cache.bytes * cache.instances;
  // Caches do not evict strictly by age, so their own size is not enough.
  return cached > 0 ? 4 * cached : std::int64_t{512} << 20;
}

MemoryNeed memory_need(const Declaration& declaration, const std::optional<Sampling>& sampling) {
  const BackendInfo& backend = declaration.backend();
  MemoryNeed need;
  const auto hold = [&](Residence residence, std::int64_t bytes) {
    if (!is_in_reach(backend, residence)) need.device += bytes;
    if (!backend.is_gpu || residence != MemoryKind::device) need.host += bytes;
  };
  std::int64_t staging = 0;
  const auto inspect = [&](Residence residence, std::int64_t bytes) {
    if (!is_in_reach(backend, residence)) staging = std::max(staging, bytes);
  };

  for (const Operand& operand : declaration.operands) {
    const std::int64_t bytes = storage_bytes(operand.storage);
    if (!operand.lender) hold(operand.residence, bytes);
    inspect(operand.residence, bytes);
    if (sampling && restoring_of(declaration, operand) == Restoring::copy) {
      hold(operand.residence, bytes);
    }
    if (declaration.keeps_copies() && !operand.starts_poisoned()) need.host += bytes;
    if (declaration.host_reference) need.host += bytes;
  }
  if (const Product* product = declaration.product.get()) {
    hold(product->memory, logical_bytes(product->shape, product->dtype));
    inspect(product->memory, logical_bytes(product->shape, product->dtype));
  }
  if (sampling && sampling->cache == CacheMode::cold)
    hold(MemoryKind::device, sweep_bytes(backend));
  need.host += staging;
  return need;
}

void require_free_memory(const MemoryNeed& need, Device& device) {
  if (const auto free = device.free_bytes()) require_room(need.device, *free, "device");
  require_room(need.host, available_memory_bytes(), "host");
}

}  // namespace gpukit
