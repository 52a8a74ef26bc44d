// local.transpose: a transpose in tiles, through team-local memory.
#include "gpukit/array/transpose.hpp"
#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {
namespace {

template <class Exec, class T>
struct TransposeTile {
  static constexpr int side = 32;
  using Policy = Kokkos::TeamPolicy<Exec>;
  /// The spare column keeps a GPU's threads on different banks.
  using Tile = Kokkos::View<T[side][side + 1], Kokkos::LayoutRight,
                            typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  typename Buffer<Exec, T>::MatrixView out;
  typename Buffer<Exec, T>::MatrixView in;
  Index rows;
  Index columns;
  Index tiles_across = (columns + side - 1) / side;

  KOKKOS_INLINE_FUNCTION void operator()(const typename Policy::member_type& team) const {
    const Index top = team.league_rank() / tiles_across * side;
    const Index left = team.league_rank() % tiles_across * side;
    const int height = rows - top < side ? rows - top : side;
    const int width = columns - left < side ? columns - left : side;
    const Tile tile(team.team_scratch(0));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, height), [&](int i) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, width),
                           [&](int j) { tile(i, j) = in(top + i, left + j); });
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, width), [&](int j) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, height),
                           [&](int i) { out(left + j, top + i) = tile(i, j); });
    });
    // A team may go on to another tile with the same scratch memory.
    team.team_barrier();
  }
};

struct Transpose {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    using Tiled = TransposeTile<Exec, T>;
    const Index rows = bench.shape()[0];
    const Index columns = bench.shape()[1];
    const auto in = bench.in();
    const auto out = bench.out({columns, rows});
    bench.expect(reference::transposed(bench.dtype));

    const Tiled kernel{out.matrix(), in.matrix(), rows, columns};
    const Index tiles = kernel.tiles_across * ((rows + Tiled::side - 1) / Tiled::side);
    typename Tiled::Policy policy(static_cast<int>(std::min<Index>(tiles, INT32_MAX)), Kokkos::AUTO,
                                  is_host_backend<Exec> ? 1 : Tiled::side);
    policy.set_scratch_size(0, Kokkos::PerTeam(Tiled::Tile::shmem_size()));
    plain::launch(bench, policy, kernel, "teams");
    bench.tuned(
        [exec = Exec(), out = out.span(), in = in.span()] { gpukit::transpose(exec, out, in); });
  }
};

WorkloadInfo transpose_info() {
  WorkloadInfo info = built_in("local.transpose", "Transpose a matrix through team-local tiles");
  info.min_rank = info.max_rank = 2;
  return info;
}

const Register<Transpose, Numbers> local_transpose(transpose_info());

}  // namespace
}  // namespace gpukit::workloads
