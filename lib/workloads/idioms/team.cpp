// team.*: hierarchical parallelism, with one team for each row of a matrix.
#include <algorithm>
#include <numeric>

#include "workloads/idioms/matrix.hpp"

namespace gpukit::idioms {

template <class Exec>
using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

/// The threads of a team take the row in pieces of this length, and their lanes a piece's elements.
inline constexpr int piece_length = 8;

struct TeamNeeds {
  int device_lanes = piece_length;  ///< Of each thread. On a host it has one.
  int scratch_level = 0;
  std::size_t scratch_bytes = 0;
};

/// Makes the plain kernel one `parallel_for` with a team for each row.
template <class Exec, class Body>
void time_teams(Bench<Exec, double>& bench, const Body& body, TeamNeeds needs = {}) {
  using Policy = Kokkos::TeamPolicy<Exec>;
  const int lanes = is_host_backend<Exec> ? 1 : needs.device_lanes;
  const int teams = sides_of(bench.declaration()).rows;
  // A host's pool may have fewer threads than were asked for.
  const int members = std::min<Index>(bench.integer("members"), Exec().concurrency());
  bench.plain([=, &label = bench.label()] {
    Policy policy =
        members > 0 ? Policy(teams, members, lanes) : Policy(teams, Kokkos::AUTO, lanes);
    if (needs.scratch_bytes > 0) {
      policy.set_scratch_size(needs.scratch_level, Kokkos::PerTeam(needs.scratch_bytes));
    }
    Kokkos::parallel_for(label, policy, body);
  });
}

/// An output of the matrix's shape, which `row_of(out, x, columns)` computes row by row.
template <class Exec>
auto row_wise_output(Bench<Exec, double>& bench, double* x,
                     void (*row_of)(double* out, const double* x, int columns)) {
  const Sides sides = sides_of(bench.declaration());
  auto out = bench.output("out", view_of<double**, Kokkos::LayoutRight>(bench.shape()));
  const auto each_row = [=](double* to, const double* from) {
    for (int i = 0; i < sides.rows; ++i) {
      row_of(to + i * sides.columns, from + i * sides.columns, sides.columns);
    }
  };
  bench.reference([=, out = out.data()](const HostViews& host) { each_row(&host(out), &host(x)); });
  set_raw_kernel(bench.declaration(), [=, out = out.data()] { each_row(out, x); });
  return out;
}

inline void double_row(double* out, const double* x, int columns) {
  for (int j = 0; j < columns; ++j) out[j] = 2 * x[j];
}

struct NestedLoops {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const int columns = sides_of(bench.declaration()).columns;
    const int pieces = (columns + piece_length - 1) / piece_length;
    const auto x = matrix_input(bench);
    const auto out = row_wise_output(bench, x.data(), double_row);
    time_teams(
        bench, KOKKOS_LAMBDA(const Member<Exec>& team) {
          const int i = team.league_rank();
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, pieces), [&](int piece) {
            const int first = piece * piece_length;
            const int end = first + piece_length < columns ? first + piece_length : columns;
            Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, first, end),
                                 [&](int j) { out(i, j) = 2 * x(i, j); });
          });
        });
  }
};

struct NestedReductions {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const Sides sides = sides_of(bench.declaration());
    const int pieces = (sides.columns + piece_length - 1) / piece_length;
    const auto x = matrix_input(bench);
    const auto sums = bench.output("sums", view_of<double*>(sides.rows));
    expect_row_sums(bench.declaration(), x.data(), sums.data());
    time_teams(
        bench, KOKKOS_LAMBDA(const Member<Exec>& team) {
          const int i = team.league_rank();
          const auto add_piece = [&](int piece, double& of_row) {
            const int first = piece * piece_length;
            const int end =
                first + piece_length < sides.columns ? first + piece_length : sides.columns;
            double of_piece = 0;
            Kokkos::parallel_reduce(
                Kokkos::ThreadVectorRange(team, first, end),
                [&](int j, double& partial) { partial += x(i, j); }, of_piece);
            of_row += of_piece;
          };
          double sum = 0;
          Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, pieces), add_piece, sum);
          Kokkos::single(Kokkos::PerTeam(team), [&] { sums(i) = sum; });
        });
  }
};

struct TeamScan {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const int columns = sides_of(bench.declaration()).columns;
    const auto x = matrix_input(bench);
    const auto out = row_wise_output(bench, x.data(), [](double* to, const double* from, int n) {
      std::partial_sum(from, from + n, to);
    });
    const auto scan = KOKKOS_LAMBDA(const Member<Exec>& team) {
      const int i = team.league_rank();
      Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, columns),
                            [&](int j, double& partial, bool is_final) {
                              partial += x(i, j);
                              if (is_final) out(i, j) = partial;
                            });
    };
    // On CUDA and HIP, the lanes of one thread would race in Kokkos's scan over the team.
    time_teams(bench, scan, {.device_lanes = 1});
  }
};

struct TeamMDRange {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    require_kokkos(40000, "TeamThreadMDRange");
    const auto x = matrix_input(bench);
    [[maybe_unused]] const auto out = row_wise_output(bench, x.data(), double_row);
#if KOKKOS_VERSION >= 40000
    const int columns = sides_of(bench.declaration()).columns;
    const int pieces = (columns + piece_length - 1) / piece_length;
    time_teams(
        bench, KOKKOS_LAMBDA(const Member<Exec>& team) {
          using Range2 = Kokkos::TeamThreadMDRange<Kokkos::Rank<2>, Member<Exec>>;
          const int i = team.league_rank();
          Kokkos::parallel_for(Range2(team, pieces, int{piece_length}), [&](int piece, int k) {
            const int j = piece * piece_length + k;
            if (j < columns) out(i, j) = 2 * x(i, j);
          });
        });
#endif
  }
};

/// Reverses each row through scratch memory, so that a thread reads what others wrote.
struct ThroughScratch {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    using Row = Kokkos::View<double*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
    const int columns = sides_of(bench.declaration()).columns;
    const int level = bench.integer("level");
    if (columns > (level == 0 ? 2048 : 1 << 16)) {
      throw Unsupported("a row must fit the scratch memory: 2048 columns at level 0, 2^16 at 1");
    }
    const auto x = matrix_input(bench);
    const auto out = row_wise_output(bench, x.data(), [](double* to, const double* from, int n) {
      std::reverse_copy(from, from + n, to);
    });
    const auto reverse = KOKKOS_LAMBDA(const Member<Exec>& team) {
      const int i = team.league_rank();
      const Row row(team.team_scratch(level), columns);
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, columns),
                           [&](int j) { row(j) = x(i, j); });
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, columns),
                           [&](int j) { out(i, j) = row(columns - 1 - j); });
      // A team may go on to another row with the same scratch memory.
      team.team_barrier();
    };
    time_teams(bench, reverse, {.scratch_level = level, .scratch_bytes = Row::shmem_size(columns)});
  }
};

namespace {

WorkloadInfo team_info(const char* name, const char* description,
                       std::vector<ParamInfo> params = {}) {
  const ParamInfo members = integer_param(
      "members", 0, "The threads of a team, as far as there are any; 0 is Kokkos::AUTO", 0, 8);
  params.push_back(tuning(members, {"plain"}));
  return idiom({.name = name,
                .description = description,
                .shape = {100, 101},
                .variants = plain_and_raw,
                .params = std::move(params)});
}

const Register<NestedLoops, double> team_nested(
    team_info("team.nested", "A ThreadVectorRange loop within a TeamThreadRange loop"));
const Register<NestedReductions, double> team_reduce(
    team_info("team.reduce", "Sum each row by nested reductions"));
const Register<TeamScan, double> team_scan(team_info("team.scan", "Scan each row within a team"));
const Register<TeamMDRange, double> team_mdrange(team_info("team.mdrange",
                                                           "A TeamThreadMDRange loop"));
const Register<ThroughScratch, double> team_scratch(team_info(
    "team.scratch", "Reverse each row through scratch memory",
    {tuning(integer_param("level", 0, "The level of scratch memory", 0, 1), {"plain"}, {0, 1})}));

}  // namespace
}  // namespace gpukit::idioms
