// `deep_copy` at a rank that is known only at run time. Kokkos has other code for each rank.
#pragma once

#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {

inline constexpr double fill_value = 42;

/// One rank costs four loop nests to compile. Higher ranks than this are left to high_ranks.cpp,
/// which may not be optimised, and so are checked but not timed.
inline constexpr std::size_t highest_timed_rank = 3;

template <std::size_t Rank>
struct DataOfRank {
  using Type = typename DataOfRank<Rank - 1>::Type*;
};
template <>
struct DataOfRank<0> {
  using Type = double;
};

template <class Exec, std::size_t Rank, class ViewLayout>
auto view_of_rank(const Operand& operand) {
  const reference::Placement& placement = operand.storage.placement;
  return view_detail::view_at<Kokkos::View<typename DataOfRank<Rank>::Type, ViewLayout, Exec>>(
      operand.data(), placement.shape.data(), placement.strides.data(), Rank);
}

/// Copies a strided `from` into a `LayoutLeft` `out`, or without one fills a strided `out`.
template <class Exec, std::size_t Rank, std::size_t LastRank>
SharedKernel deep_copy_kernel(const Operand& out, const Operand* from) {
  if constexpr (Rank < LastRank) {
    if (out.storage.placement.shape.size() > Rank) {
      return deep_copy_kernel<Exec, Rank + 1, LastRank>(out, from);
    }
  }
  if (from == nullptr) {
    return [to = view_of_rank<Exec, Rank, Kokkos::LayoutStride>(out)] {
      Kokkos::deep_copy(to, fill_value);
    };
  }
  return [to = view_of_rank<Exec, Rank, Kokkos::LayoutLeft>(out),
          x = view_of_rank<Exec, Rank, Kokkos::LayoutStride>(*from)] { Kokkos::deep_copy(to, x); };
}

SharedKernel high_rank_kernel(const std::string& backend, const Operand& out, const Operand* from);

}  // namespace gpukit::idioms
