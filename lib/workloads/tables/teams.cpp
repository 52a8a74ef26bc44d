// check.team: for, reduce and scan on a TeamPolicy and its nested ranges, and a team's collectives.
#include <algorithm>
#include <string_view>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

/// What a row leaves in each element of its team's `out`, and returns to each thread.
enum class Leaves {
  terms,             ///< Each term, added once. It returns 0.
  terms_and_sum,     ///< Likewise, and it returns their sum.
  prefixes,          ///< The sum of the terms before each. It returns 0.
  prefixes_and_sum,  ///< Likewise, and it returns the sum of all.
  greatest_before,   ///< The greatest of the terms before each. It returns 0.
};

/// The bodies of nested loops over `x`, whose first element has the index `begin`.
struct NestedBody {
  KOKKOS_FUNCTION void operator()(int i) const {
    Kokkos::atomic_add(&out[i - begin], x[i - begin]);
  }
  KOKKOS_FUNCTION void operator()(int i, int& sum) const {
    (*this)(i);
    sum += x[i - begin];
  }
  const int* x;
  int* out;
  int begin;
};

/// Where all lanes of a thread make the same call, they must agree on what they write.
struct ThreadBody {
  KOKKOS_FUNCTION void operator()(int i) const {
    body.out[i - body.begin] = body.x[i - body.begin];
  }
  KOKKOS_FUNCTION void operator()(int i, int& sum) const {
    (*this)(i);
    sum += body.x[i - body.begin];
  }
  NestedBody body;
};

struct ScanBody {
  KOKKOS_FUNCTION void operator()(int i, int& before, bool is_final) const {
    if (is_final) body.out[i - body.begin] = before;
    const int term = body.x[i - body.begin];
    before = !keeps_greatest ? before + term : term > before ? term : before;
  }
  NestedBody body;
  bool keeps_greatest = false;
};

struct GridBody {
  KOKKOS_FUNCTION void operator()(int i, int j) const { body(i * e1 * e2 * e3 + j); }
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { (*this)(i, j* e2* e3 + k); }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int l) const { (*this)(i, j, k* e3 + l); }
  NestedBody body;
  int e1, e2, e3;
};
struct GridSum {
  KOKKOS_FUNCTION void operator()(int i, int j, int& sum) const {
    grid.body(i * grid.e1 * grid.e2 * grid.e3 + j, sum);
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int& sum) const {
    (*this)(i, j* grid.e2* grid.e3 + k, sum);
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, int l, int& sum) const {
    (*this)(i, j, k* grid.e3 + l, sum);
  }
  GridBody grid;
};

/// Who shares a row's range.
enum class Sharers {
  threads,       ///< The team's threads, each with one lane.
  wide_threads,  ///< The team's threads, whose lanes all do the same.
  lanes,         ///< The lanes of a thread. Each thread has its own `out`.
  everyone,
};

// `from` is 0 in the rows that have no `begin`.
// clang-format off
#define GPUKIT_NESTED(ROW) \
  ROW("for.team_thread", 0, wide_threads, terms, parallel_for(TeamThreadRange(team, from, to), each)) \
  ROW("for.team_thread.count", 0, wide_threads, terms, parallel_for(TeamThreadRange(team, to), each)) \
  ROW("for.thread_vector", 0, lanes, terms, parallel_for(ThreadVectorRange(team, from, to), body)) \
  ROW("for.thread_vector.count", 0, lanes, terms, parallel_for(ThreadVectorRange(team, to), body)) \
  ROW("for.team_vector", 0, everyone, terms, parallel_for(TeamVectorRange(team, from, to), body)) \
  ROW("for.team_vector.count", 0, everyone, terms, parallel_for(TeamVectorRange(team, to), body)) \
  ROW("reduce.team_thread", 0, wide_threads, terms_and_sum, parallel_reduce(TeamThreadRange(team, from, to), each, sum)) \
  ROW("reduce.thread_vector", 0, lanes, terms_and_sum, parallel_reduce(ThreadVectorRange(team, from, to), body, sum)) \
  ROW("reduce.team_vector", 0, everyone, terms_and_sum, parallel_reduce(TeamVectorRange(team, from, to), body, sum)) \
  ROW("scan.team_thread", 0, threads, prefixes, parallel_scan(TeamThreadRange(team, from, to), scan)) \
  ROW("scan.team_thread.total", 40200, threads, prefixes_and_sum, parallel_scan(TeamThreadRange(team, from, to), scan, sum)) \
  ROW("scan.thread_vector", 0, lanes, prefixes, parallel_scan(ThreadVectorRange(team, from, to), scan)) \
  ROW("scan.thread_vector.total", 40200, lanes, prefixes_and_sum, parallel_scan(ThreadVectorRange(team, from, to), scan, sum)) \
  ROW("scan.thread_vector.max", 0, lanes, greatest_before, parallel_scan(ThreadVectorRange(team, from, to), ScanBody{body, true}, Kokkos::Max<int>(unused))) \
  ROW("for.team_thread_md2", 40000, threads, terms, parallel_for(GPUKIT_GRID(TeamThread, 2, Right, e0, e1 * e2 * e3), grid)) \
  ROW("for.team_thread_md3", 40000, threads, terms, parallel_for(GPUKIT_GRID(TeamThread, 3, Left, e0, e1, e2 * e3), grid)) \
  ROW("for.thread_vector_md2", 40000, lanes, terms, parallel_for(GPUKIT_GRID(ThreadVector, 2, Left, e0, e1 * e2 * e3), grid)) \
  ROW("for.thread_vector_md4", 40000, lanes, terms, parallel_for(GPUKIT_GRID(ThreadVector, 4, Right, e0, e1, e2, e3), grid)) \
  ROW("for.team_vector_md3", 40000, everyone, terms, parallel_for(GPUKIT_GRID(TeamVector, 3, Right, e0, e1, e2 * e3), grid)) \
  ROW("for.team_vector_md4", 40000, everyone, terms, parallel_for(GPUKIT_GRID(TeamVector, 4, Left, e0, e1, e2, e3), grid)) \
  ROW("reduce.team_thread_md2", 40000, threads, terms_and_sum, parallel_reduce(GPUKIT_GRID(TeamThread, 2, Left, e0, e1 * e2 * e3), GridSum{grid}, sum)) \
  ROW("reduce.team_thread_md4", 40000, threads, terms_and_sum, parallel_reduce(GPUKIT_GRID(TeamThread, 4, Right, e0, e1, e2, e3), GridSum{grid}, sum)) \
  ROW("reduce.thread_vector_md3", 40000, lanes, terms_and_sum, parallel_reduce(GPUKIT_GRID(ThreadVector, 3, Right, e0, e1, e2 * e3), GridSum{grid}, sum)) \
  ROW("reduce.team_vector_md2", 40000, everyone, terms_and_sum, parallel_reduce(GPUKIT_GRID(TeamVector, 2, Right, e0, e1 * e2 * e3), GridSum{grid}, sum)) \
  ROW("reduce.team_vector_md3", 40000, everyone, terms_and_sum, parallel_reduce(GPUKIT_GRID(TeamVector, 3, Left, e0, e1, e2 * e3), GridSum{grid}, sum))
// clang-format on
#define GPUKIT_GRID(Level, rank, order, ...) \
  Kokkos::Level##MDRange<Kokkos::Rank<rank, Kokkos::Iterate::order>, Team>(team, __VA_ARGS__)

struct NestedRow {
  std::string_view name;
  int since;
  Sharers sharers;
  Leaves leaves;
};
#define GPUKIT_NESTED_ROW(name, since, sharers, leaves, ...) \
  {name, since, Sharers::sharers, Leaves::leaves},
constexpr NestedRow nested_rows[] = {GPUKIT_NESTED(GPUKIT_NESTED_ROW)};

struct NestedKernel {
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    using Kokkos::TeamThreadRange, Kokkos::TeamVectorRange, Kokkos::ThreadVectorRange;
    const int thread = team.league_rank() * team.team_size() + team.team_rank();
    const NestedBody body{x, out + (to - from) * (is_per_thread ? thread : team.league_rank()),
                          from};
    const ThreadBody each{body};
    const ScanBody scan{body};
    [[maybe_unused]] const GridBody grid{body, e1, e2, e3};
    int sum = 0, unused = 0, row = which;
#define GPUKIT_NESTED_CALL(name, since, sharers, leaves, ...) \
  if (row-- == 0) {                                           \
    GPUKIT_SINCE(since, Kokkos::__VA_ARGS__);                 \
  }
    GPUKIT_NESTED(GPUKIT_NESTED_CALL)
    sums[thread] = sum;
  }

  int which;
  const int* x;
  int* out;
  int* sums;
  int from, to, e0, e1, e2, e3;
  bool is_per_thread;
};

template <class Exec>
void check_nested(Probe& probe, int which) {
  const NestedRow& row = nested_rows[which];
  const bool is_grid = row.name.find("_md") != std::string_view::npos;
  const std::vector<int> e = is_grid ? probe.extents(4) : std::vector<int>{probe.n, 1, 1, 1};
  const int n = e[0] * e[1] * e[2] * e[3];
  const int from = is_grid || row.name.ends_with("count") ? 0 : probe.pick("begin", 0, 9);
  const Numbers x = probe.whole("x", n, 1, 100);
  const TeamShape shape = row.sharers == Sharers::threads ? probe.team(1) : draw_team<Exec>(probe);
  const int league = probe.pick("teams", 1, 3), threads = league * shape.members;
  const int copies = row.sharers == Sharers::lanes ? threads : league;
  const NestedKernel kernel{which,
                            probe.put<int>(x),
                            probe.put<int>(filled(copies * n, 0)),
                            probe.put<int>(filled(threads)),
                            from,
                            from + n,
                            e[0],
                            e[1],
                            e[2],
                            e[3],
                            row.sharers == Sharers::lanes};
  Kokkos::parallel_for(teams<Exec>(league, shape), kernel);

  Numbers left = x;
  Number before = row.leaves == Leaves::greatest_before ? lowest_of(DType::i32) : 0;
  for (int i = 0; i < n && row.leaves >= Leaves::prefixes; ++i) {
    left[i] = before;
    before = row.leaves == Leaves::greatest_before ? std::max(before, x[i]) : before + x[i];
  }
  const Numbers out = probe.get(kernel.out), sums = probe.get(kernel.sums);
  for (int copy = 0; copy < copies; ++copy)
    probe.expect("out", slice(out, copy * n, copy * n + n), left);
  const bool has_sum =
      row.leaves == Leaves::terms_and_sum || row.leaves == Leaves::prefixes_and_sum;
  const bool was_right = probe.found().mismatches == 0;
  probe.expect("each thread's sum", sums, filled(threads, has_sum ? sum_of(x) : 0));
  known_defect(probe, 40300, is_grid && has_sum && was_right && sum_of(sums) == copies * sum_of(x),
               "a reduction over a team's MDRange leaves each thread with its own part");
}

enum Collective {
  team_ranks,
  team_reduce,
  team_scan,
  team_broadcast,
  single_per_team,
  single_per_thread,
  team_scratch,
  thread_scratch,
};

/// Each thread has one term, and gets one result.
template <class Exec>
struct CollectiveKernel {
  using Scratch = Kokkos::View<int*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int rank = team.team_rank(), size = team.team_size();
    const int thread = team.league_rank() * size + rank;
    int value = x[thread];
    if (which == team_ranks) {
      value += team.league_size() * size;
    } else if (which == team_reduce) {
      int most = value;
      team.team_reduce(Kokkos::Sum<int>(value));
      team.team_reduce(Kokkos::Max<int>(most));
      value += most;
    } else if (which == team_scan) {
      value = team.team_scan(value);
    } else if (which == team_broadcast) {
      team.team_broadcast(value, source);
    } else if (which == single_per_team) {
      const auto once = [&](int& first) {
        first = Kokkos::atomic_fetch_add(&out[thread - rank], 1) + x[thread - rank];
      };
      Kokkos::single(Kokkos::PerTeam(team), once, value);
      team.team_barrier();
    } else if (which == single_per_thread) {
      Kokkos::single(
          Kokkos::PerThread(team),
          [&](int& own) { own += Kokkos::atomic_fetch_add(&out[thread], 1); }, value);
    } else {
      value = through_scratch(team, value);
    }
    Kokkos::single(Kokkos::PerThread(team), [&] { Kokkos::atomic_add(&out[thread], value); });
  }

  /// Two arrays, which must not overlap each other or those of another thread or team.
  KOKKOS_FUNCTION int through_scratch(const Member<Exec>& team, int value) const {
    const bool is_shared = which == team_scratch;
    const int rank = team.team_rank(), size = team.team_size();
    const auto& space = is_shared ? team.team_scratch(level) : team.thread_scratch(level);
    const int length = is_shared ? size * words : words;
    const Scratch first(space, length), second(space, length);
    const int own = is_shared ? rank * words : 0, next = is_shared ? (rank + 1) % size * words : 0;
    for (int k = 0; k < words; ++k) first(own + k) = value, second(own + k) = k;
    team.team_barrier();
    int sum = 0;
    for (int k = 0; k < words; ++k) sum += first(next + k) + second(next + k) - k;
    team.team_barrier();
    return sum;
  }

  int which;
  const int* x;
  int* out;
  int source, level, words;
};

Number collective_result(int which, const Numbers& team, int rank, int threads, int source,
                         int words) {
  switch (which) {
    case team_ranks:
      return team[rank] + threads;
    case team_reduce:
      return sum_of(team) + sorted(team).back();
    case team_scan:
      return sum_of(slice(team, 0, rank));
    case team_broadcast:
      return team[source];
    case single_per_team:
      return team[0] + (rank == 0 ? 1 : 0);
    case single_per_thread:
      return team[rank] + 1;
    case team_scratch:
      return words * team[(rank + 1) % team.size()];
    default:
      return words * team[rank];
  }
}

template <class Exec, class Schedule>
void check_collective(Probe& probe, int which) {
  using Kernel = CollectiveKernel<Exec>;
  const TeamShape shape = which == team_scan ? probe.team(1) : draw_team<Exec>(probe);
  const int size = shape.members, league = std::min((probe.n + size - 1) / size, 24);
  const Numbers x = probe.whole("x", league * size, -100, 100);
  Kernel kernel{which, probe.put<int>(x), probe.put<int>(filled(x.size(), 0)), 0, 0, 0};
  Kokkos::TeamPolicy<Exec, Schedule> policy(league, size, shape.lanes);
  if (which == team_ranks) policy.set_chunk_size(probe.pick("chunk size", 1, 5));
  if (which == team_broadcast) kernel.source = probe.pick("source", 0, size - 1);
  if (which >= team_scratch) {
    kernel.level = probe.pick("level", 0, 1);
    kernel.words = probe.pick("words", 1, 9);
    const int bytes =
        2 * Kernel::Scratch::shmem_size(kernel.words * (which == team_scratch ? size : 1));
    which == team_scratch ? policy.set_scratch_size(kernel.level, Kokkos::PerTeam(bytes))
                          : policy.set_scratch_size(kernel.level, Kokkos::PerThread(bytes));
  }
  Kokkos::parallel_for(policy, kernel);

  Numbers expected;
  for (int thread = 0; thread < league * size; ++thread) {
    const int rank = thread % size;
    expected.push_back(collective_result(which, slice(x, thread - rank, thread - rank + size), rank,
                                         league * size, kernel.source, kernel.words));
  }
  probe.expect("each thread's result", probe.get(kernel.out), expected);
}

struct Teams {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const NestedRow& row : nested_rows) {
      add_row(rows, std::string(row.name), row.since, check_nested<Exec>);
    }
    for (const char* name :
         {"for.league", "team_reduce", "team_scan", "team_broadcast", "single.per_team",
          "single.per_thread", "team_scratch", "thread_scratch"}) {
      add_row(rows, name, 0, check_collective<Exec, Kokkos::Schedule<Kokkos::Static>>);
    }
    add_row(rows, "for.league.dynamic", 0,
            check_collective<Exec, Kokkos::Schedule<Kokkos::Dynamic>>);
    return rows;
  }
};

const RegisterTable<Teams> team_table("check.team",
                                      "A team's nested ranges, collectives and scratch memory",
                                      300);

}  // namespace gpukit::tables
