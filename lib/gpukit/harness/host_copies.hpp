// The host's copies of a case's operands: as they start, and as the reference leaves them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpukit/harness/declaration.hpp"

namespace gpukit {

/// Each copy is laid out as its operand is, with NaN in its gaps.
class HostCopies {
 public:
  /// Writes each operand's contents, and then runs the workload's `fill`.
  HostCopies(const Declaration& declaration, Device& device, std::uint64_t seed);

  /// Null for an operand that starts poisoned.
  std::byte* start(std::size_t operand) const { return start_[operand].get(); }

  /// An output as the latest `run_reference` left it. For an input, its start.
  std::byte* expected(std::size_t operand) const;

  /// Runs the reference, unless its last answer will do for this pass's poison too. Throws `Error`
  /// if the reference is at fault.
  void run_reference(int pass);

  /// Says of each output, in a sentence, why its check could not fail on these inputs. It runs the
  /// reference.
  std::vector<std::string> blind_spots();

  /// Holds an output, whose storage is at `base`, to the reference. `got` has all the outputs.
  Validation judge(std::size_t operand, std::byte* base, const HostMemory& got) const;

 private:
  using Memory = std::shared_ptr<std::byte>;

  Memory allocate(const Operand& operand) const;
  void run_host_code(const std::function<void(const HostMemory&)>& code, const char* author,
                     const HostMemory::BaseOf& base_of) const;
  void require_inside(const std::vector<Memory>& copies, const char* author) const;
  void require_members() const;
  bool has_result(std::size_t operand) const;
  bool passes_wrongly(std::size_t operand, std::byte* other) const;

  const Declaration& declaration_;
  Device& device_;
  std::uint64_t seed_;
  std::vector<Memory> start_;
  std::vector<Memory> expected_;
  int pass_ = 0;  ///< The latest that was asked for.
  bool has_run_ = false;
};

/// That an output would pass if it were all zeros, or else if it stayed as it starts.
std::string blind_spot_text(const std::string& output, bool of_zeros);

/// What an operand's values are drawn from, and what its canaries are.
std::uint64_t values_key(std::uint64_t seed, std::size_t operand);
std::uint64_t canary_key(std::uint64_t seed, std::size_t operand);

}  // namespace gpukit
