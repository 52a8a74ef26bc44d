// Portable copies, for elements of any size.
#pragma once

#include <cstdint>

#include "gpukit/array/portable/indexer.hpp"
#include "gpukit/array/portable/launch.hpp"

namespace gpukit::portable {

/// Moves each element as the widest words that its size and both addresses allow.
class CopyStrided {
 public:
  explicit CopyStrided(const detail::ElementPlan& plan)
      : origin_(Pointers<2>::from(plan.origin)),
        indexer_(plan.walk),
        element_bytes_(plan.element_bytes[0]),
        low_bits_(reinterpret_cast<std::uintptr_t>(plan.origin[0]) |
                  reinterpret_cast<std::uintptr_t>(plan.origin[1]) | element_bytes_) {}

  GPUKIT_FUNCTION void operator()(Index i) const {
    const Pointers<2> p = indexer_.locate(origin_, i);
    if (low_bits_ % 8 == 0) return move<std::uint64_t>(p);
    if (low_bits_ % 4 == 0) return move<std::uint32_t>(p);
    if (low_bits_ % 2 == 0) return move<std::uint16_t>(p);
    move<std::uint8_t>(p);
  }

 private:
  template <class Word>
  GPUKIT_FUNCTION void move(const Pointers<2>& p) const {
    for (int byte = 0; byte < element_bytes_; byte += sizeof(Word)) {
      *reinterpret_cast<Word*>(p.at[0] + byte) = *reinterpret_cast<const Word*>(p.at[1] + byte);
    }
  }

  Pointers<2> origin_;
  Indexer<2> indexer_;
  int element_bytes_;
  std::uintptr_t low_bits_;
};

/// Enqueues the backend's own copy of adjacent bytes.
template <class ToSpace, class FromSpace, class Exec>
void copy_bytes(const Exec& exec, char* to, const char* from, Index bytes) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  const auto n = static_cast<std::size_t>(bytes);
  Kokkos::deep_copy(exec, Kokkos::View<char*, ToSpace, Unmanaged>(to, n),
                    Kokkos::View<const char*, FromSpace, Unmanaged>(from, n));
}

template <class Exec>
void copy(const Exec& exec, const detail::ElementPlan& plan) {
  launch(exec, plan.label, plan.walk.size, CopyStrided(plan));
  note_path(plan.flat);
}

}  // namespace gpukit::portable
