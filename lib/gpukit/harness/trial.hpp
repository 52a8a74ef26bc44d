// One case in memory: loads its operands, calls its kernel, and inspects what is left.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/harness/host_copies.hpp"
#include "gpukit/harness/registry.hpp"
#include "gpukit/harness/sampling.hpp"
#include "gpukit/harness/spare_memory.hpp"

namespace gpukit {

class Trial {
 public:
  /// Throws `Unsupported`, or `Error` before allocating if the case does not fit in memory.
  Trial(const Workload& workload, const Request& request, Device& device, SpareMemory& spare);

  const Declaration& declaration() const { return *declaration_; }

  /// The workload's expectation, or else one pass on the host's copies.
  const reference::Expectation& passes() const;

  /// Gives the operands that do not start poisoned a pass's values.
  void load(const reference::Pass& pass);

  /// Poisons outputs and scratch, makes one call, and checks guards, inputs and outputs, in that
  /// order. Throws `Error` if the workload's own check is at fault.
  Validation verify(const reference::Pass& pass, reference::Padding padding);

  /// Whether the outputs of the latest `verify` are those of the workload's known defect.
  bool shows_defect();

  /// Writes the inputs as loaded, and the outputs of the latest `verify`, as .npy files.
  void dump(const std::string& folder);

  /// For a timer: releases the product, and draws again what is not restored from a copy.
  void redraw();
  void count_calls(std::int64_t calls) { calls_ += calls; }

 private:
  using Memory = std::shared_ptr<std::byte>;

  void load(const reference::Pass& pass, reference::Padding padding, bool poisons);
  void reset(std::size_t operand);
  void call();
  void produce();
  Validation check_operands();
  Validation check_by_expectation(const reference::Pass& pass);
  Validation check_by_reference();

  /// All operands at once, which the staging buffer could not hold. Each is fetched on first use.
  HostMemory operands_on_host();

  reference::Source source_of(std::size_t operand) const;
  std::vector<reference::Source> sources() const;
  Operand only_output() const;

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
  std::unique_ptr<Declaration> declaration_;  ///< After the memory, since its kernel points there.
  std::optional<HostCopies> copies_;
  const reference::Pass* loaded_ = nullptr;
  reference::Padding padding_ = reference::Padding::finite;
  std::int64_t calls_ = 0;
  int verifications_ = 0;
};

}  // namespace gpukit
