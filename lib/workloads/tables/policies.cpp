// check.policy: for, reduce and scan on a RangePolicy and an MDRangePolicy, and kinds of result.
#include <algorithm>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

/// Counts the visits to each of `count` places, and in one more those to any other.
struct Visits {
  Visits(Probe& probe, int places) : hits(probe.put<int>(filled(places + 1, 0))), count(places) {}

  /// Returns a term that tells places apart.
  KOKKOS_FUNCTION std::int64_t visit(std::int64_t place) const {
    Kokkos::atomic_add(&hits[place >= 0 && place < count ? place : count], 1);
    return place + 1;
  }

  void expect_once(Probe& probe) const {
    Numbers once = filled(count, 1);
    once.push_back(0);
    probe.expect("visits", probe.get(hits), once);
  }
  [[nodiscard]] std::int64_t total() const { return count * (count + 1LL) / 2; }

  int* hits;
  int count;
};

enum Pattern { pattern_for, pattern_reduce, pattern_scan };

struct Tagged {};

struct RangeVisitor {
  using value_type = std::int64_t;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { visits.visit(i - begin); }
  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type& sum) const {
    sum += visits.visit(i - begin);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type& sum, bool is_final) const {
    if (is_final && visits.visit(i - begin) <= visits.count && i >= begin) before[i - begin] = sum;
    sum += i - begin + 1;
  }
  template <class... Rest>
  KOKKOS_FUNCTION void operator()(Tagged, std::int64_t i, Rest&&... rest) const {
    (*this)(i - tagged_shift, rest...);
  }

  /// So that a call which drops the tag shows.
  static constexpr int tagged_shift = 7;
  Visits visits;
  std::int64_t begin;
  std::int64_t* before;
};

template <class Policy>
void check_range(Probe& probe, int pattern) {
  using Index = typename Policy::index_type;
  std::int64_t begin = probe.between(std::is_signed_v<Index> ? -70 : 0, 70) * probe.between(0, 1);
  // Around where a 32-bit index would wrap.
  if (sizeof(Index) == 8 && probe.between(0, 3) == 0) begin += (1LL << probe.between(31, 32)) - 70;
  probe.note("begin", {static_cast<Number>(begin)});
  const int shift = std::is_void_v<typename Policy::work_tag> ? 0 : RangeVisitor::tagged_shift;
  Policy policy(static_cast<Index>(begin + shift), static_cast<Index>(begin + shift + probe.n));
  if (const int chunk = probe.pick("chunk size", 0, 9); chunk > 0) policy.set_chunk_size(chunk);

  const RangeVisitor visitor{{probe, probe.n}, begin, probe.put<std::int64_t>(filled(probe.n))};
  std::int64_t total = unwritten;
  if (pattern == pattern_for) Kokkos::parallel_for(policy, visitor);
  if (pattern == pattern_reduce) Kokkos::parallel_reduce(policy, visitor, total);
  if (pattern == pattern_scan) {
    const bool has_total = probe.flag("total");
    has_total ? Kokkos::parallel_scan(policy, visitor, total)
              : Kokkos::parallel_scan(policy, visitor);
    Numbers before;
    for (int i = 0; i < probe.n; ++i) before.push_back(i * (i + 1.0L) / 2);
    probe.expect("the prefixes", probe.get(visitor.before), before);
    // Of an empty scan, some backends leave the total alone.
    if (!has_total || probe.n == 0) pattern = pattern_for;
  }
  visitor.visits.expect_once(probe);
  if (pattern != pattern_for) probe.expect("the total", total, visitor.visits.total());
}

struct Box {
  /// Row-major, or -1 outside the box.
  KOKKOS_FUNCTION int place_of(const int* indices) const {
    int place = 0;
    for (int d = 0; d < rank; ++d) {
      if (indices[d] < lower[d] || indices[d] >= lower[d] + extents[d]) return -1;
      place = place * extents[d] + indices[d] - lower[d];
    }
    return place;
  }

  int rank;
  int lower[6];
  int extents[6];
};

template <class Indices>
struct BoxVisitor;
template <int... D>
struct BoxVisitor<std::integer_sequence<int, D...>> {
  using value_type = std::int64_t;

  KOKKOS_FUNCTION void operator()(decltype(D)... i) const {
    value_type unused = 0;
    (*this)(i..., unused);
  }
  KOKKOS_FUNCTION void operator()(decltype(D)... i, value_type& sum) const {
    const int indices[] = {i...};
    sum += visits.visit(box.place_of(indices));
  }

  Visits visits;
  Box box;
};

template <class Exec, int Rank, Kokkos::Iterate Outer, Kokkos::Iterate Inner>
void check_mdrange(Probe& probe, int pattern) {
  using Policy =
      Kokkos::MDRangePolicy<Exec, Kokkos::Rank<Rank, Outer, Inner>, Kokkos::IndexType<int>>;
  const std::vector<int> extents = probe.extents(Rank);
  const bool has_tiles = probe.flag("tiled");
  typename Policy::point_type lower{}, upper{};
  typename Policy::tile_type tiles{};
  Box box{Rank, {}, {}};
  int count = 1;
  // A tile is a block on a GPU, so it has at most 128 elements, and at most 8 along a dimension.
  for (int d = 0, room = 128, first = probe.between(0, Rank - 1); d < Rank; ++d) {
    lower[d] = box.lower[d] = probe.pick("lower", -3, 3);
    upper[d] = lower[d] + (box.extents[d] = extents[d]);
    count *= extents[d];
    if (has_tiles)
      room /= tiles[(first + d) % Rank] = probe.between(1, std::min(room, Rank < 4 ? 8 : 3));
  }
  if (has_tiles) probe.note("tiles", {tiles.data(), tiles.data() + Rank});

  const Policy policy(lower, upper, tiles);
  const BoxVisitor<std::make_integer_sequence<int, Rank>> visitor{{probe, count}, box};
  if (pattern == pattern_for) {
    Kokkos::parallel_for(policy, visitor);
  } else {
    std::int64_t total = unwritten;
    Kokkos::parallel_reduce(policy, visitor, total);
    probe.expect("the total", total, visitor.visits.total());
  }
  const bool was_right = probe.found().mismatches == 0;
  visitor.visits.expect_once(probe);
  bool has_low_tile = false;
  for (int d = 0; d < Rank; ++d)
    has_low_tile |= lower[d] < 0 && (!has_tiles || upper[d] <= tiles[d]);
  known_defect(probe, 50200,
               is_host_backend<Exec> && has_low_tile && was_right &&
                   slice(probe.get(visitor.visits.hits), 0, count) == filled(count, 1),
               "a host's MDRangePolicy with a negative lower bound runs past its upper one");
}

struct SumOfTerms {
  KOKKOS_FUNCTION void operator()(int i, int& sum) const { sum += x[i]; }
  const int* x;
};

/// Sums each residue of the index by itself.
struct SumsByResidue {
  using value_type = int[];
  KOKKOS_FUNCTION void operator()(int i, int* sums) const { sums[i % value_count] += x[i]; }
  const int* x;
  int value_count;
};

struct ThreeFolds {
  KOKKOS_FUNCTION void operator()(int i, int& sum, int& least, std::int64_t& count) const {
    sum += x[i];
    least = x[i] < least ? x[i] : least;
    ++count;
  }
  const int* x;
};

/// The greatest term, through a functor's own `init` and `join`.
struct OwnGreatest {
  using value_type = int;
  static constexpr int start = -1000;

  KOKKOS_FUNCTION void init(int& most) const { most = start; }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile int& most, const volatile int& other) const {
#else
  KOKKOS_FUNCTION void join(int& most, const int& other) const {
#endif
    if (other > most) most = other;
  }
  KOKKOS_FUNCTION void operator()(int i, int& most) const { join(most, x[i]); }
  KOKKOS_FUNCTION void operator()(int i, int& most, bool is_final) const {
    join(most, x[i]);
    if (is_final) running[i] = most;
  }
  const int* x;
  int* running;
};
struct OwnFinal : OwnGreatest {
  KOKKOS_FUNCTION void final(int& most) const { most = 2 * most + 1; }
};

enum Result { into_view, into_array, combined, own_join, own_scan };

template <class Exec>
void check_result(Probe& probe, int result) {
  const int n = probe.n;
  const Numbers terms = probe.whole("x", n, -100, 100);
  const int* x = probe.put<int>(terms);
  const Kokkos::RangePolicy<Exec> range(0, n);
  Numbers running = terms;
  for (int i = 1; i < n; ++i) running[i] = std::max(running[i], running[i - 1]);

  if (result == into_view) {
    const Kokkos::View<int, Exec> sum(probe.put<int>(filled(1)));
    Kokkos::parallel_reduce(range, SumOfTerms{x}, sum);
    probe.expect("the sum", probe.get(sum.data()), {sum_of(terms)});
  } else if (result == into_array) {
    const int count = probe.pick("value_count", 1, 9);
    const Vector<Exec, int> sums(probe.put<int>(filled(count)), count);
    Kokkos::parallel_reduce(range, SumsByResidue{x, count}, sums);
    Numbers expected = filled(count, 0);
    for (int i = 0; i < n; ++i) expected[i % count] += terms[i];
    probe.expect("the sums", probe.get(sums.data()), expected);
  } else if (result == combined) {
    int sum = unwritten, least = unwritten;
    std::int64_t count = unwritten;
    Kokkos::parallel_reduce(range, ThreeFolds{x}, sum, Kokkos::Min<int>(least), count);
    Kokkos::fence();
    probe.expect("the sum", sum, sum_of(terms));
    probe.expect("the least", least, n > 0 ? sorted(terms)[0] : highest_of(DType::i32));
    probe.expect("the count", count, n);
  } else if (result == own_join) {
    int most = unwritten;
    Kokkos::parallel_reduce(range, OwnFinal{{x, nullptr}}, most);
    probe.expect("the result", most, 2 * (n > 0 ? running.back() : OwnGreatest::start) + 1);
  } else {
    const OwnGreatest scan{x, probe.put<int>(filled(n))};
    Kokkos::parallel_scan(range, scan);
    probe.expect("the prefixes", probe.get(scan.running), running);
  }
}

struct Policies {
  template <class Exec, int Rank, Kokkos::Iterate Outer, Kokkos::Iterate Inner = Outer>
  static void add_mdrange(Rows& rows, const std::string& name) {
    add_row(rows, "for." + name, 0, check_mdrange<Exec, Rank, Outer, Inner>);
    add_row(rows, "reduce." + name, 0, check_mdrange<Exec, Rank, Outer, Inner>);
  }

  template <class Exec>
  static Rows rows() {
    using Dynamic = Kokkos::Schedule<Kokkos::Dynamic>;
    using Wide = Kokkos::IndexType<std::int64_t>;
    constexpr auto left = Kokkos::Iterate::Left, right = Kokkos::Iterate::Right;
    Rows rows;
    for (const std::string pattern : {"for", "reduce", "scan"}) {
      add_row(rows, pattern + ".range", 0, check_range<Kokkos::RangePolicy<Exec>>);
      add_row(rows, pattern + ".range.dynamic", 0,
              check_range<Kokkos::RangePolicy<Exec, Dynamic, Wide>>);
      add_row(rows, pattern + ".range.tagged", 0,
              check_range<Kokkos::RangePolicy<Exec, Tagged, Kokkos::IndexType<int>>>);
    }
    for (const char* name : {"reduce.into_view", "reduce.into_array", "reduce.combined",
                             "reduce.own_join", "scan.own_join"}) {
      add_row(rows, name, 0, check_result<Exec>);
    }
    add_mdrange<Exec, 2, left>(rows, "mdrange2.left");
    add_mdrange<Exec, 2, right>(rows, "mdrange2.right");
    add_mdrange<Exec, 3, left, right>(rows, "mdrange3.left_right");
    add_mdrange<Exec, 3, right, left>(rows, "mdrange3.right_left");
    add_mdrange<Exec, 4, left>(rows, "mdrange4.left");
    add_mdrange<Exec, 4, right>(rows, "mdrange4.right");
    // `check.view` loops over these ranks in both orders.
    add_mdrange<Exec, 5, left>(rows, "mdrange5.left");
    add_mdrange<Exec, 6, right>(rows, "mdrange6.right");
    return rows;
  }
};

const RegisterTable<Policies> policies("check.policy",
                                       "For, reduce and scan on ranges of rank 1 to 6", 1000);

}  // namespace gpukit::tables
