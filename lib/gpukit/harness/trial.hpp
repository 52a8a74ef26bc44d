// One set of a case's operands: loads them, calls their kernel, and inspects what is left.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/harness/host_copies.hpp"
#include "gpukit/harness/registry.hpp"
#include "gpukit/harness/spare_memory.hpp"
#include "gpukit/harness/staging.hpp"

namespace gpukit {

/// One choice of values for all the operands that do not start poisoned.
struct Inputs {
  std::uint64_t seed = 0;
  std::shared_ptr<HostCopies> copies = {};  ///< Null with `expect`, which draws them again.
};

class Trial {
 public:
  /// Throws `Unsupported`, or `Error` before allocating if the case does not fit in memory.
  Trial(const Workload& workload, const Request& request, Device& device, SpareMemory& spare);

  /// Another set of the same case, whose operands lie `shift` bytes further into their pages.
  Trial(const Trial& first, std::int64_t shift);

  const Declaration& declaration() const { return *declaration_; }

  /// The workload's expectation, or else one pass on the host's copies.
  const reference::Expectation& passes() const;

  /// Draws new inputs for a pass, poisons outputs and scratch, and writes the canaries.
  void load(const reference::Pass& pass, std::uint64_t seed);

  /// Starts again from the same inputs, with one of `poison_passes` and NaN for canaries.
  void poison_again(int poison);

  /// Starts again from the same inputs, with outputs and scratch as the latest call left them.
  void restore_state();

  /// Poisons or draws an operand's elements again, and leaves its canaries as they are.
  void rewrite(std::size_t operand);

  const Inputs& inputs() const { return inputs_; }

  /// Says that earlier inputs of the same pass have been copied back in.
  void assume(Inputs inputs) { inputs_ = std::move(inputs); }
  void count_calls(std::int64_t calls) { calls_ += calls; }

  /// Makes one call, and inspects what it leaves.
  Validation verify();

  /// Checks guards, inputs and outputs, in that order. Throws `Error` if the workload's own check
  /// is at fault.
  Validation inspect();
  Validation inspect_guards_and_inputs();

  /// Of the inputs' seed and all that `inspect` would look at.
  std::uint64_t digest();

  /// Says in a sentence each how the check could not fail on the loaded inputs. With `expect` it
  /// overwrites the output.
  std::vector<std::string> blind_spots();

  /// Whether the outputs are those of the workload's known defect.
  bool shows_defect();

  /// Writes the inputs as loaded, and the outputs as last inspected, as .npy files.
  void dump(const std::string& folder);

 private:
  using Memory = std::shared_ptr<std::byte>;

  /// What was allocated for one operand. A borrowed one has no bytes.
  struct Room {
    Residence residence;
    std::int64_t bytes = 0;

    bool operator==(const Room&) const = default;
  };

  static std::vector<Room> rooms_of(const Declaration& declaration);
  void declare(const std::vector<Room>& rooms, std::int64_t shift);
  void reset(std::size_t operand);
  void write_start(std::size_t operand, const reference::Storage& storage) const;
  void call();
  void produce();
  Validation check_by_expectation();
  Validation check_by_reference();

  /// All operands at once, which the staging buffer could not hold. Each is fetched on first use.
  HostMemory operands_on_host();

  reference::Source source_of(std::size_t operand) const;
  std::vector<reference::Source> sources() const;
  Operand only_output() const;

  const Workload& workload_;
  const Request& request_;
  Device& device_;
  SpareMemory& spare_;
  std::vector<Memory> memory_;
  Staging staging_;
  std::unique_ptr<Declaration> declaration_;  ///< After the memory, since its kernel points there.
  Inputs inputs_;
  const reference::Pass* pass_ = nullptr;
  reference::Padding padding_ = reference::Padding::finite;
  int poison_ = 0;
  std::int64_t calls_ = 0;
};

}  // namespace gpukit
