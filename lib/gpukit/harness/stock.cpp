// What one set of operands is refilled from between timed calls.
#include "gpukit/harness/stock.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "gpukit/harness/footprint.hpp"

namespace gpukit {
namespace {

/// A `fill` may be slow.
constexpr std::chrono::milliseconds most_time_for_draws{500};

/// On the host a tile should leave the first cache to the operands. On a device each copy is dear.
std::int64_t tile_bytes(const Operand& operand, bool is_in_reach) {
  const std::int64_t wanted = is_in_reach ? 2 << 10 : 1 << 20;
  return std::min(operand.reach_bytes(),
                  (wanted / operand.element.bytes + 1) * operand.element.bytes);
}

void refill_part(const std::vector<Refill>& refills, bool warms, int part, int parts) {
  const auto bound = [parts](const Refill& each, int number) {
    return each.bytes * number / parts;
  };
  for (const Refill& each : refills) {
    if (!each.is_in_reach || each.from == nullptr) continue;
    const std::int64_t end = bound(each, part + 1);
    for (std::int64_t at = bound(each, part); at < end;) {
      const std::int64_t phase = at % each.period;
      const std::int64_t bytes = std::min(each.period - phase, end - at);
      std::memcpy(each.to + at, each.from + phase, bytes);
      at += bytes;
    }
  }
  if (!warms) return;
  constexpr std::int64_t line_bytes = 64;
  for (const Refill& each : refills) {
    const auto* bytes = reinterpret_cast<const volatile unsigned char*>(each.to);
    const std::int64_t end = bound(each, part + 1);
    for (std::int64_t at = bound(each, part); at < end; at += line_bytes) {
      [[maybe_unused]] const unsigned char seen = bytes[at];
    }
  }
}

void refill_on_device(const Refill& each, Device& device) {
  device.copy(each.to, each.from, each.period);
  for (std::int64_t done = each.period; done < each.bytes; done *= 2) {
    device.copy(each.to + done, each.to, std::min(done, each.bytes - done));
  }
}

}  // namespace

Stock::Stock(Trial& trial, Device& device, std::uint64_t seed, int draws) : trial_(trial) {
  const Declaration& declaration = trial.declaration();
  for (std::size_t k = 0; k < declaration.operands.size(); ++k) {
    const Operand& operand = declaration.operands[k];
    const std::int64_t bytes = operand.reach_bytes();
    if (bytes == 0) continue;
    const bool reachable = is_in_reach(device.info(), operand.residence);
    Shelf& shelf =
        shelves_.emplace_back(Shelf{k, {operand.data(), bytes, nullptr, bytes, reachable}});
    shelf.has_each_draw = draws > 1 && !operand.starts_poisoned();
    const Restoring how =
        shelf.has_each_draw ? Restoring::copy : restoring_of(declaration, operand);
    is_empty_ = is_empty_ && how == Restoring::none;
    if (how == Restoring::rewrite) rewritten_.push_back(k);
    if (how == Restoring::tile) shelf.refill.period = tile_bytes(operand, reachable);
    if (how != Restoring::tile && how != Restoring::copy) continue;
    shelf.memory =
        device.allocate(operand.residence, shelf.refill.period * (shelf.has_each_draw ? draws : 1));
    shelf.refill.from = shelf.memory.get();
  }

  const auto deadline = std::chrono::steady_clock::now() + most_time_for_draws;
  for (int draw = 0; draw < draws; ++draw) {
    if (draw > 0 && std::chrono::steady_clock::now() > deadline) break;
    current_ = draw;
    trial.load(trial.passes().back(), reference::hash(seed, draw));
    draws_.push_back(trial.inputs());
    for (const Shelf& shelf : shelves_) {
      if (!shelf.memory || (draw > 0 && !shelf.has_each_draw)) continue;
      const Refill& each = shelf.refill;
      device.copy(shelf.memory.get() + draw * each.period, each.to, each.period);
    }
  }
}

void Stock::advance(std::vector<Refill>& refills) {
  current_ = (current_ + 1) % draws_.size();
  for (const std::size_t operand : rewritten_) trial_.rewrite(operand);
  for (const Shelf& shelf : shelves_) {
    Refill& next = refills.emplace_back(shelf.refill);
    if (shelf.has_each_draw) next.from += current_ * next.period;
  }
}

void refill(const std::vector<Refill>& refills, RefillManner manner, Device& device) {
  for (const Refill& each : refills) {
    if (!each.is_in_reach && each.from != nullptr) refill_on_device(each, device);
  }
  const bool warms = manner.warms && !device.info().is_device();
  if (!manner.by_all_threads) return refill_part(refills, warms, 0, 1);
  device.on_each_thread([&](int part, int parts) { refill_part(refills, warms, part, parts); });
}

}  // namespace gpukit
