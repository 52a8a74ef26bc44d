// Writes and inspects an operand's raw storage on the host: elements, poison and canaries.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpukit/protocol/message.hpp"
#include "gpukit/reference/parallel.hpp"
#include "gpukit/reference/pattern.hpp"

namespace gpukit::reference {

struct Storage {
  DType dtype = DType::f32;
  Placement placement;
  std::byte* base = nullptr;
};

/// Room for a block of elements of any type.
struct alignas(64) Block {
  std::byte bytes[block_size * size_of(DType::c128)];
};

void write_values(const Storage& storage, const Source& source);

/// Gives every element the same value.
void write_everywhere(const Storage& storage, const void* element);

/// Gives every element a value that no kernel should leave there. In a real type that is a NaN with
/// its own payload. Any integer may be a right answer, so odd and even passes get complements.
void write_poison(const Storage& storage, int pass);

/// One element of that poison.
void write_poison(void* element, DType dtype, int pass);

/// Whether a real, widened, is the poison.
bool is_poison(double value);

/// The poison of an integer type in an even pass, in as many low bits as the type has.
inline constexpr std::uint64_t integer_poison = 0xa5c396e1b4d2879bU;

/// What lies in the guards, padding and stride gaps.
enum class Padding {
  finite,    ///< A number that a stray write changes. It differs with the operand's key.
  poisoned,  ///< All bits set: NaN in every real type, which even a product with 0 passes on.
};

void write_canaries(const Storage& storage, std::uint64_t key, Padding padding = Padding::finite);

/// A mismatch's index is its distance in storage from element 0, and may be negative.
Validation check_canaries(const Storage& storage, std::uint64_t key,
                          Padding padding = Padding::finite);

/// Whether the elements still are, bit for bit, what `write_values` wrote.
Validation check_unchanged(const Storage& storage, const Source& source);

/// At most a block of elements, side by side: in the storage itself if possible, else in `spare`.
const std::byte* read_elements(const Storage& storage, std::int64_t first, std::int64_t n,
                               Block& spare);

/// Each reads at most a block of lanes, widened. `first` and `n` cover whole elements.
void read_lanes(const Storage& storage, std::int64_t first, std::int64_t n, double* out);
void read_lanes(const Storage& storage, std::int64_t first, std::int64_t n, std::int64_t* out);

}  // namespace gpukit::reference
