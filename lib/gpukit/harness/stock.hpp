// What one set of operands is refilled from between timed calls.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpukit/harness/trial.hpp"

namespace gpukit {

/// What the elements of one operand get before a call.
struct Refill {
  std::byte* to = nullptr;
  std::int64_t bytes = 0;
  const std::byte* from = nullptr;  ///< Null if they stay as they are.
  std::int64_t period = 0;          ///< The bytes at `from`, which are repeated.
  bool is_in_reach = true;          ///< Of the host.
};

/// Lies in the same kind of memory as the operands.
class Stock {
 public:
  /// Loads the trial with each of `draws` inputs in turn, while time allows, and keeps copies.
  Stock(Trial& trial, Device& device, std::uint64_t seed, int draws);

  /// Whether a call could start from what the one before left.
  bool is_empty() const { return is_empty_; }

  /// Moves on to the next inputs, and adds what must be copied for them.
  void advance(std::vector<Refill>& refills);

  const Inputs& inputs() const { return draws_[current_]; }

 private:
  struct Shelf {
    std::size_t operand = 0;
    Refill refill;
    bool has_each_draw = false;
    std::shared_ptr<std::byte> memory = {};
  };

  Trial& trial_;
  std::vector<Inputs> draws_;
  std::vector<Shelf> shelves_;
  std::vector<std::size_t> rewritten_;
  std::size_t current_ = 0;
  bool is_empty_ = true;
};

struct RefillManner {
  bool by_all_threads = false;  ///< Of a CPU backend, each an equal part; else by the caller.
  bool warms = false;  ///< Reads the operands afterwards, which the copies may have evicted.
};

void refill(const std::vector<Refill>& refills, RefillManner manner, Device& device);

}  // namespace gpukit
