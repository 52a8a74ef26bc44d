// Kernels whose threads work in teams, with arrays that are local to a team.
#pragma once

#include <string>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/detail/storage.hpp"
#include "gpukit/array/span.hpp"

namespace gpukit {

/// What a team's local array of so many elements adds to `local_bytes`.
template <class T>
constexpr Index local_bytes(Index elements) {
  return (elements * static_cast<Index>(sizeof(T)) + alignof(T) + 7) / 8 * 8;
}

/// One thread's view of its team. Every thread must make the same calls in the same order.
template <class Exec>
class Team {
 public:
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  GPUKIT_FUNCTION Team(const Member& member, Index index, char* local, Index bytes)
      : member_(member), index_(index), next_(local), end_(local + bytes) {}

  /// From 0 to the number of teams.
  GPUKIT_FUNCTION Index index() const { return index_; }
  GPUKIT_FUNCTION const Member& member() const { return member_; }
  GPUKIT_FUNCTION void barrier() const { member_.team_barrier(); }

  /// Shares `body(0)` to `body(n - 1)` among the threads. No barrier follows.
  template <class Body>
  GPUKIT_FUNCTION void for_each(int n, const Body& body) const {
    for (int i = member_.team_rank(); i < n; i += member_.team_size()) body(i);
  }

  /// A new, uninitialised, dense array that the team's threads share.
  template <class T, std::integral... Extents>
  GPUKIT_FUNCTION Span<T, sizeof...(Extents)> local(Extents... extents) const {
    constexpr int rank = sizeof...(Extents);
    Mapping mapping{rank, true, 1, {static_cast<Index>(extents)...}, {}};
    for (int dim = rank - 1; dim >= 0; --dim) {
      mapping.strides[dim] = mapping.size;
      mapping.size *= mapping.extents[dim];
    }
    char* data = next_ + (0 - reinterpret_cast<std::uintptr_t>(next_)) % alignof(T);
    next_ = data + mapping.size * static_cast<Index>(sizeof(T));
    if (next_ > end_) Kokkos::abort("gpukit: team-local arrays exceed the kernel's local_bytes");
    return {reinterpret_cast<T*>(data), mapping, {MemoryKind::device, !is_host_backend<Exec>}};
  }

 private:
  const Member& member_;
  Index index_;
  mutable char* next_;
  char* end_;
};

namespace detail {

template <class Exec, class Body>
struct RunTeams {
  Body body;
  Index teams;
  Index bytes;

  // A league's size is an `int`, so one member may have to stand for several teams.
  GPUKIT_FUNCTION void operator()(const typename Team<Exec>::Member& member) const {
    auto* local = static_cast<char*>(member.team_scratch(0).get_shmem(bytes));
    for (Index index = member.league_rank(); index < teams; index += member.league_size()) {
      body(Team<Exec>(member, index, local, bytes));
      member.team_barrier();
    }
  }
};

}  // namespace detail

/// Calls `body(const Team<Exec>&)` on every thread of each team, and does not wait. The backend
/// chooses the team size. Throws `Error` if it has less than `bytes` of local memory for a team.
template <ExecutionSpace Exec, class Body>
void for_each_team(const Exec& exec, const std::string& label, Index teams, Index bytes,
                   const Body& body) {
  using Policy = Kokkos::TeamPolicy<Exec>;
  const Index limit = Policy::scratch_size_max(0);
  if (bytes < 0 || bytes > limit) {
    throw Error(label + ": a team can have " + std::to_string(limit) +
                " bytes of local memory, but asks for " + std::to_string(bytes));
  }
  if (teams <= 0) return;
  const Index padded = (bytes + 15) / 16 * 16;
  Policy policy(exec, static_cast<int>(std::min<Index>(teams, 1 << 30)), Kokkos::AUTO);
  Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(padded)),
                       detail::RunTeams<Exec, Body>{body, teams, padded});
}

}  // namespace gpukit
