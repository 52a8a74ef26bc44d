// One array of a case: its role, where it lies, what it starts as and how it is judged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpukit/harness/contents.hpp"
#include "gpukit/harness/device.hpp"
#include "gpukit/reference/storage.hpp"

namespace gpukit {

using reference::Extents;

enum class Access { in, out, in_out, scratch };

class HostMemory;

/// NaN hides a stray addition, and is dropped by `fmax` and `fmin`. So the reals of an operand
/// are NaN in the first pass, and then tiny, huge, and huge below zero.
inline constexpr int poison_passes = 4;

struct Operand {
  Access access = Access::in;
  Residence residence;
  reference::Storage storage;  ///< A struct stands here as one more dimension, of bytes.
  bool is_traffic = true;      ///< Whether its bytes count as moved.
  std::string name = {};       ///< If empty, `name_in` numbers it.
  ElementType element = {storage.dtype, size_of(storage.dtype)};
  Contents contents = {};  ///< Without them an input gets ordinary values, and an output poison.
  Accuracy accuracy = {};
  std::function<bool(const HostMemory& got, const HostMemory& expected)> accepts = {};
  std::shared_ptr<void> lender = {};  ///< Keeps its memory alive, if that is not the harness's.

  /// The address of element 0.
  std::byte* data() const;

  /// The bytes from the first element to the end of the last.
  std::int64_t reach_bytes() const;
  bool has_gaps() const;

  bool is_output() const { return access == Access::out || access == Access::in_out; }
  bool starts_poisoned() const;

  /// Whether a call leaves something there that the next one would read.
  bool carries_over() const { return is_output() && !starts_poisoned(); }

  /// The operand in another copy of its storage.
  reference::Storage stored_at(std::byte* base) const;
  reference::Elements elements_at(std::byte* base) const;

  /// Poisons the elements in such a copy.
  void poison(std::byte* base, int pass) const;
  std::vector<std::byte> poisoned_element(int pass) const;

  /// Whether its reals go through all of `poison_passes`.
  bool has_changing_poison() const;

  /// Whether a right value equals the poison too often for one pass to show that it was written.
  bool needs_both_poisons() const;
};

/// Finds the host's copy of an operand, from the address at which the kernel sees it.
class HostMemory {
 public:
  using BaseOf = std::function<std::byte*(std::size_t operand)>;

  HostMemory(const std::vector<Operand>& operands, std::uint64_t seed, BaseOf base_of)
      : operands_(operands), seed_(seed), base_of_(std::move(base_of)) {}

  void* find(const void* address) const;

  /// What these inputs were drawn from.
  std::uint64_t seed() const { return seed_; }

 private:
  const std::vector<Operand>& operands_;
  std::uint64_t seed_;
  BaseOf base_of_;
};

/// The operand whose storage holds this address. Throws `Error` if there is none.
std::size_t operand_at(const std::vector<Operand>& operands, const void* address);

std::int64_t storage_bytes(const reference::Storage& storage);

/// For messages and dumps. Without a name of its own, it is `in0`, `in1`, ... or `out`.
std::string name_in(const std::vector<Operand>& operands, std::size_t operand);

}  // namespace gpukit
