// Counts a case's bytes.
#include "gpukit/harness/footprint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

std::int64_t logical_bytes(const Extents& shape, DType dtype) {
  return reference::element_count(shape) * size_of(dtype);
}

Traffic traffic_of(const Movement& movement) {
  if (movement.read == 0) return movement.written == 0 ? Traffic::none : Traffic::write;
  if (movement.written * 16 <= movement.read) return Traffic::read;
  return movement.read * 16 <= movement.written ? Traffic::write : Traffic::mixed;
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
  for (const Operand& operand : declaration.operands) {
    if (!operand.is_traffic) continue;
    const auto bytes = logical_bytes(operand.storage.placement.shape, operand.storage.dtype);
    if (operand.access != Access::out) movement.read += bytes;
    if (operand.access != Access::in) movement.written += bytes;
    movement.working_set += bytes;
    crosses_bus |=
        declaration.backend().is_gpu && operand.residence != declaration.operands.front().residence;
  }
  const Product* product = declaration.product.get();
  if (product != nullptr && product->kind != Product::Kind::uninitialised) {
    movement.written += product->count * size_of(product->dtype);
    movement.working_set += product->count * size_of(product->dtype);
  }
  movement.traffic = crosses_bus ? Traffic::transfer : traffic_of(movement);
  return movement;
}

std::int64_t storage_bytes(const reference::Storage& storage) {
  return storage.placement.span * size_of(storage.dtype);
}

bool is_in_reach(const BackendInfo& backend, Residence residence) {
  return !backend.is_gpu || residence == on_host || residence == MemoryKind::pinned;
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
  const auto hold_and_inspect = [&](Residence residence, std::int64_t bytes) {
    hold(residence, bytes);
    if (!is_in_reach(backend, residence)) staging = std::max(staging, bytes);
  };

  for (const Operand& operand : declaration.operands) {
    hold_and_inspect(operand.residence, storage_bytes(operand.storage));
    if (sampling && operand.access == Access::in_out && !is_in_reach(backend, operand.residence)) {
      hold(operand.residence, storage_bytes(operand.storage));
    }
  }
  if (const Product* product = declaration.product.get()) {
    hold_and_inspect(product->memory, logical_bytes(product->shape, product->dtype));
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
