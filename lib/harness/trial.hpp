// One case in memory: loads its operands, calls its kernel, and inspects what is left.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpukit/harness/registry.hpp"
#include "gpukit/harness/sampling.hpp"

namespace gpukit {

class Trial {
 public:
  /// Throws `Unsupported`, or `Error` before allocating if the case does not fit in memory.
  Trial(const Workload& workload, const Request& request, Device& device);

  const Declaration& declaration() const { return *declaration_; }

  /// Gives the inputs a pass's values.
  void load(const reference::Pass& pass);

  /// Poisons the output, makes one call, and checks guards, inputs and output, in that order.
  Validation verify(const reference::Pass& pass);

  /// Writes the inputs as loaded, and the output of the latest `verify`, as .npy files.
  void dump(const std::string& folder);

  /// Prepares outside the timer, then times `calls` calls between two fences.
  BatchTime time_batch(std::int64_t calls);

 private:
  using Memory = std::shared_ptr<std::byte>;

  void call();
  void produce();
  void reset(std::size_t operand);
  void prepare_batch();
  Validation check_operands();

  std::uint64_t key_of(std::size_t operand, int purpose) const;
  reference::Source source_of(std::size_t operand) const;
  std::vector<reference::Source> sources() const;
  Operand output() const;

  /// An operand's storage where the host can use it: in place, or else in the staging buffer, which
  /// holds one operand at a time.
  reference::Storage stage(const Operand& operand);
  reference::Storage download(const Operand& operand);
  void upload(const Operand& operand);

  const Request& request_;
  Device& device_;
  std::vector<Memory> memory_;
  Memory staging_;
  std::int64_t staging_bytes_ = 0;
  Memory pristine_;  ///< The in-out operand as it was before the first timed call.
  Memory sweep_;
  std::unique_ptr<Declaration> declaration_;  ///< After the memory, since its kernel points there.
  const reference::Pass* loaded_ = nullptr;
  std::int64_t calls_ = 0;
  int verifications_ = 0;
};

}  // namespace gpukit
