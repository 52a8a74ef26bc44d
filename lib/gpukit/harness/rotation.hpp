// The operands of timed calls: each call finds them as a checked one would, and with other values.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "gpukit/harness/stock.hpp"

namespace gpukit {

/// Calls come in bursts, which a timer encloses, and operands are refilled between the bursts. A
/// burst has one call for each set of operands, or any number if the calls need no refill.
class Rotation {
 public:
  /// Loads the trial, as the only set so far. Given `only_seed`, all its calls get the same inputs.
  Rotation(Trial& first, Device& device, std::optional<std::uint64_t> only_seed = {});

  /// Whether a burst may be of any length.
  bool runs_back_to_back() const { return runs_back_to_back_; }
  std::int64_t size() const { return std::ssize(sets_); }

  /// Adds sets, up to `wanted` in all, so long as they fit in the cache that one alone would.
  void grow(std::int64_t wanted);

  void keep_one_set();

  /// Which threads refill the operands, and so whose caches hold them.
  void refill_by_all_threads(bool by_all) { manner_.by_all_threads = by_all; }

  /// Readies the operands of a burst, which must then be enqueued.
  void prepare(std::int64_t calls);
  void enqueue(std::int64_t calls);

  /// A burst of one call, untimed.
  void call_once();

  /// Whether the latest call found state that an earlier one had changed.
  bool has_piled_up_state() const;

  /// Each knows the inputs of its latest call.
  std::vector<Trial*> called_sets();

 private:
  struct Set {
    std::unique_ptr<Trial> owned;  ///< Null for the first.
    Trial* trial = nullptr;
    std::unique_ptr<Stock> stock;
    bool was_called = false;
  };

  std::int64_t most_sets() const;
  void add(std::unique_ptr<Trial> owned, Trial& trial, int draws);
  void start_again(std::unique_ptr<Trial> owned, Trial& trial);
  bool reaches(Trial& other);
  bool are_right(int calls);

  Trial& first_;
  Device& device_;
  std::vector<Set> sets_;
  std::vector<SharedKernel> kernels_;  ///< Of the sets, side by side for the timed loop.
  std::uint64_t seed_;
  int draws_;
  Product* product_;
  std::vector<Refill> refills_;
  RefillManner manner_;
  bool runs_back_to_back_ = false;
  std::int64_t latest_burst_ = 0;
};

}  // namespace gpukit
