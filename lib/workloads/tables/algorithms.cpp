// check.algorithm and check.team_algorithm: Kokkos's standard algorithms against `std::`.
#include <algorithm>
#include <numeric>
#include <string_view>

#include "workloads/tables/algorithm_rows.hpp"

#if KOKKOS_VERSION >= 30600
#include <Kokkos_StdAlgorithms.hpp>
#endif

#define GPUKIT_RETURN(name, needs, ...) \
  if (row-- == 0) return __VA_ARGS__;

namespace gpukit::tables {

struct AlgorithmRow {
  const char* name;
  Needs needs;
};
#define GPUKIT_DESCRIBE(name, needs, ...) {name, Needs::needs},
constexpr AlgorithmRow algorithm_rows[] = {GPUKIT_ON_VIEWS(GPUKIT_DESCRIBE, )};

#if KOKKOS_VERSION >= 30600
namespace std_algorithms = Kokkos::Experimental;

struct AlgorithmScalars {
  int value;
  int count;  ///< At most the length of `x`, as is `run`.
  int run;
  Before before;
  Join join;
};

/// Two places as one number that can be read in a message.
constexpr std::int64_t first_place = 1'000'000;

namespace by_std {

/// Pointers, since the standard library's own iterators would double the time to compile it.
struct Range {
  int* first;
  int* last;
};
int* begin(Range range) { return range.first; }
int* end(Range range) { return range.last; }
constexpr auto cbegin = begin, cend = end;
std::int64_t place(const int* at, Range range) { return at - range.first; }
std::int64_t places(std::pair<int*, int*> at, Range first, Range second) {
  return first_place * place(at.first, first) + place(at.second, second);
}

std::int64_t answer(int row, Range x, Range y, Range out, AlgorithmScalars scalars) {
  const auto [value, count, run, before, join] = scalars;
  const Below below{value};
#define GPUKIT_BY_STD(algorithm, ...) std::algorithm(__VA_ARGS__)
  GPUKIT_ON_ITERATORS(GPUKIT_RETURN, GPUKIT_BY_STD)
  return -1;
}

}  // namespace by_std

namespace by_kokkos {

using std_algorithms::begin;
using std_algorithms::cbegin;
using std_algorithms::cend;
using std_algorithms::end;

/// -1 if it is outside the View.
template <class Iterator, class View>
KOKKOS_FUNCTION std::int64_t place(const Iterator& at, const View& view) {
  std::int64_t offset = 0;
  if constexpr (std::is_same_v<Iterator, decltype(begin(view))>) {
    offset = at - begin(view);
  } else {
    offset = at - cbegin(view);
  }
  return offset < 0 || offset > static_cast<std::int64_t>(view.extent(0)) ? -1 : offset;
}
template <class Pair, class View>
KOKKOS_FUNCTION std::int64_t places(const Pair& at, const View& first, const View& second) {
  return first_place * place(at.first, first) + place(at.second, second);
}

#define GPUKIT_BY_KOKKOS(algorithm, ...) std_algorithms::algorithm(where, __VA_ARGS__)
#define GPUKIT_LABELLED(algorithm, ...) std_algorithms::algorithm(label, where, __VA_ARGS__)

template <class Exec, class View>
std::int64_t on_space(int row, int form, View x, View y, View out, AlgorithmScalars scalars) {
  const Exec where;
  const std::string label = "gpukit::check";
  const auto [value, count, run, before, join] = scalars;
  const Below below{value};
  if (form == 0) {
    GPUKIT_ON_ITERATORS(GPUKIT_RETURN, GPUKIT_BY_KOKKOS)
  } else if (form == 1) {
    GPUKIT_ON_VIEWS(GPUKIT_RETURN, GPUKIT_BY_KOKKOS)
  } else if (form == 2) {
    GPUKIT_ON_ITERATORS(GPUKIT_RETURN, GPUKIT_LABELLED)
  } else {
    GPUKIT_ON_VIEWS(GPUKIT_RETURN, GPUKIT_LABELLED)
  }
  return -1;
}

#if KOKKOS_VERSION >= 40200
template <class Team, class View>
KOKKOS_FUNCTION std::int64_t in_team(const Team& where, int row, int form, View x, View y, View out,
                                     AlgorithmScalars scalars) {
  const auto [value, count, run, before, join] = scalars;
  const Below below{value};
  if (form == 0) {
    GPUKIT_ON_ITERATORS(GPUKIT_RETURN, GPUKIT_BY_KOKKOS)
  } else {
    GPUKIT_ON_VIEWS(GPUKIT_RETURN, GPUKIT_BY_KOKKOS)
  }
  return -1;
}
#endif

}  // namespace by_kokkos

/// The arguments of one call, and what the standard library makes of them.
class AlgorithmDraw {
 public:
  AlgorithmDraw(Probe& probe, int row)
      : stride(probe.pick("stride", 1, 2)), probe_(probe), row_(algorithm_rows[row]) {
    const int n = probe.n, most = probe.between(0, 1) == 0 ? 3 : 50;
    Numbers x = probe.whole("x", n, -most, most);
    const int some = n > 0 ? static_cast<int>(x[probe.between(0, 1) * probe.between(0, n - 1)]) : 0;
    const int values[] = {some, n > 0 ? static_cast<int>(x.back()) : 1, some + 1, -most, most + 1};
    scalars = {values[probe.between(0, 4)],
               probe.pick("count", 0, n),
               probe.pick("run", std::min(n, 1), std::min(n, 4)),
               {probe.one_of("order", {"rising", "falling"}) == 1},
               {probe.one_of("join", {"a + b", "a ^ b", "a + b + 1"})}};
    probe.note("value", {static_cast<Number>(scalars.value)});
    if (row_.needs == Needs::partitioned) probe.note("partitioned x", x = sorted(x));

    start_[0] = x;
    start_[1] = second_range(x, most);
    start_[2] = filled(n);
    std::vector<int> host[3];
    by_std::Range ranges[3];
    for (int k = 0; k < 3; ++k) {
      host[k].assign(start_[k].begin(), start_[k].end());
      ranges[k] = {host[k].data(), host[k].data() + host[k].size()};
      lengths[k] = static_cast<int>(host[k].size());
      data[k] = probe.put<int>(spread(start_[k], stride));
    }
    answer_ = by_std::answer(row, ranges[0], ranges[1], ranges[2], scalars);
    for (int k = 0; k < 3; ++k) expected_[k].assign(host[k].begin(), host[k].end());
  }

  /// Each thread of a team has an answer.
  void compare(const Numbers& answers, bool in_team) {
    probe_.expect("the result", answers, filled(answers.size(), answer_));
    const std::int64_t wrong_answers = probe_.found().mismatches;
    const char* names[] = {"x", "y", "out"};
    Numbers got[3];
    for (int k = 0; k < 3; ++k) {
      got[k] = probe_.get(data[k]);
      for (int i = 0; i < lengths[k]; ++i) {
        Number& element = got[k][i * stride];
        if (is_allowed(k, i, static_cast<int>(element))) element = expected_[k][i];
      }
      probe_.expect(names[k], got[k], spread(expected_[k], stride));
    }
    if (probe_.found().mismatches == 0) return;
    const int threads = in_team ? static_cast<int>(answers.size()) : probe_.backend().concurrency;
    if (wrong_answers == 0) {
      explain_elements(got, in_team, threads);
    } else if (wrong_answers == probe_.found().mismatches &&
               answers == filled(answers.size(), answers[0])) {
      explain_answer(static_cast<std::int64_t>(answers[0]), threads);
    }
  }

  const int stride;
  AlgorithmScalars scalars{};
  int* data[3] = {};  ///< Of `x`, `y` and `out`.
  int lengths[3] = {};

 private:
  [[nodiscard]] bool is_allowed(int range, int i, int element) const {
    const bool has_open_tail = row_.needs == Needs::kept_before || is("unique.op");
    if (range == 0 && (i >= answer_ ? has_open_tail : row_.needs == Needs::kept_after)) return true;
    const bool is_kept =
        row_.needs == Needs::any_akin && range == (is("unique.op") ? 0 : 2) && i < answer_;
    return is_kept && Akin()(element, static_cast<int>(expected_[range][i]));
  }

  [[nodiscard]] bool is(std::string_view name) const { return name == row_.name; }
  [[nodiscard]] bool has(std::string_view part) const {
    return std::string_view(row_.name).find(part) != std::string_view::npos;
  }

  /// Where only the answer is wrong.
  void explain_answer(std::int64_t got, int threads) {
    open_defect(probe_, has("_element.op") && scalars.before.descends && got < 0,
                "min_element, max_element and minmax_element return an iterator outside the range, "
                "with a comparator that reverses the order");
    const bool joins = is("reduce.op") || has("transform_reduce.");
    // At least one thread has work.
    const bool is_one_for_each_thread =
        got > answer_ && (probe_.backend().is_device() || got - answer_ < threads);
    open_defect(
        probe_, joins && scalars.join.kind == Join::sum_and_one && is_one_for_each_thread,
        "reduce and transform_reduce join a 0 for each idle thread, though it may not be neutral");
    open_defect(probe_, is("search_n.op") && scalars.run == probe_.n && got == probe_.n,
                "search_n ignores its predicate if the count is the range's length");
    known_defect(probe_, 40200,
                 is("is_partitioned") && got == 0 && probe_.n > 0 &&
                     sorted(start_[0]).front() >= scalars.value,
                 "is_partitioned is false if no element satisfies the predicate");
  }

  /// What `sum_and_one` adds for the zeros that a scan's threads start from.
  [[nodiscard]] bool has_only_extra_ones(const Numbers& out) const {
    for (int i = 1; i < probe_.n; ++i) {
      const Number extra = out[i * stride] - expected_[2][i];
      if (extra < 1 ||
          (!probe_.backend().is_device() && extra > 2 * probe_.backend().concurrency + 1))
        return false;
    }
    return out[0] == scalars.value;
  }

  /// The scan, if each of a host's threads folds its block from 0, and the blocks' folds are added.
  [[nodiscard]] Numbers scan_of_added_parts(int threads) const {
    const int block = (probe_.n + threads - 1) / threads, init = scalars.value;
    const Join join = scalars.join;
    Numbers out;
    for (int i = 0, earlier = 0, part = 0, running = 0; i < probe_.n; ++i) {
      if (i % block == 0) running = earlier += std::exchange(part, 0);
      const int x = static_cast<int>(start_[0][i]), term = has("transform_") ? Twist()(x) : x;
      const int before = std::exchange(running, join(running, term));
      part = join(part, term);
      if (has("exclusive")) {
        out.push_back(i == 0 ? init : join(before, init));
      } else {
        out.push_back(has(".init") ? join(running, init) : running);
      }
    }
    return spread(out, stride);
  }

  /// Where only elements are wrong.
  void explain_elements(const Numbers* got, bool in_team, int threads) {
    const bool kept_inputs =
        got[0] == spread(start_[0], stride) && got[1] == spread(start_[1], stride);
    const bool joins = has("_scan.op") || has("_scan.init") || (has("transform_") && has("_scan"));
    open_defect(
        probe_,
        in_team && joins && kept_inputs && scalars.join.kind != Join::sum &&
            (probe_.backend().is_device() || got[2] == scan_of_added_parts(threads)),
        "a team's scan with an operator of its own adds the threads' parts, and starts from 0");
    open_defect(probe_,
                !in_team && is("transform_exclusive_scan") && kept_inputs &&
                    scalars.join.kind == Join::sum_and_one && has_only_extra_ones(got[2]),
                "transform_exclusive_scan starts from 0, though it may not be neutral");
    if (!is("exclusive_scan.in_place")) return;
    // It adds what it has just stored, and so doubles at each step but where a thread begins.
    int beginnings = 1;
    for (int i = 1; i < probe_.n; ++i) {
      const auto at = [&](int k) {
        return static_cast<unsigned>(static_cast<int>(got[0][k * stride]));
      };
      beginnings += at(i) != 2 * at(i - 1);
    }
    known_defect(probe_, 40300,
                 got[0][0] == scalars.value && beginnings <= probe_.backend().concurrency,
                 "exclusive_scan in place overwrites each input before it reads it");
  }

  Numbers second_range(const Numbers& x, int most) {
    const int n = probe_.n;
    Numbers y = x;
    if (row_.needs == Needs::needle) {
      const int length = probe_.between(0, std::min(n, 4));
      const int starts[] = {0, n - length, probe_.between(0, n - length)};
      const int start = starts[probe_.between(0, 2)];
      y = slice(x, start, start + length);
    } else if (row_.needs == Needs::rival) {
      y.resize(std::max(n + probe_.between(-1, 1) * probe_.between(1, 2), 0), 1);
    }
    const int last = static_cast<int>(y.size()) - 1;
    for (int changes = last < 0 ? 0 : probe_.between(-1, 2); changes > 0; --changes) {
      const int places[] = {0, last, probe_.between(0, last)};
      y[places[probe_.between(0, 2)]] = probe_.between(-most, most);
    }
    probe_.note("y", y);
    return y;
  }

  Probe& probe_;
  const AlgorithmRow& row_;
  Numbers start_[3];
  Numbers expected_[3];
  std::int64_t answer_ = 0;
};

template <class Exec>
struct AlgorithmViews {
  using View = Kokkos::View<int*, Kokkos::LayoutStride, Exec>;
  explicit AlgorithmViews(const AlgorithmDraw& draw)
      : x(draw.data[0], Kokkos::LayoutStride(draw.lengths[0], draw.stride)),
        y(draw.data[1], Kokkos::LayoutStride(draw.lengths[1], draw.stride)),
        out(draw.data[2], Kokkos::LayoutStride(draw.lengths[2], draw.stride)) {}
  View x, y, out;
};

template <class Exec>
void check_algorithm(Probe& probe, int row) {
  AlgorithmDraw draw(probe, row);
  const AlgorithmViews<Exec> views(draw);
  const int form =
      probe.one_of("overload", {"iterators", "Views", "label, iterators", "label, Views"});
  const Number answer =
      by_kokkos::on_space<Exec>(row, form, views.x, views.y, views.out, draw.scalars);
  draw.compare({answer}, false);
}

/// It takes no execution space, and runs on the default one.
template <class Exec>
void check_iter_swap(Probe& probe, int /*which*/) {
  Numbers x = probe.whole("x", probe.n + 1, -50, 50);
  const int first = probe.pick("first", 0, probe.n), second = probe.pick("second", 0, probe.n);
  const typename AlgorithmViews<Exec>::View view(probe.put<int>(x),
                                                 Kokkos::LayoutStride(x.size(), 1));
  std_algorithms::iter_swap(std_algorithms::begin(view) + first,
                            std_algorithms::begin(view) + second);
  std::swap(x[first], x[second]);
  probe.expect("x", probe.get(view.data()), x);
}
#endif

#if KOKKOS_VERSION >= 40200
template <class Exec>
void check_team_algorithm(Probe& probe, int row) {
  AlgorithmDraw draw(probe, row);
  const AlgorithmViews<Exec> views(draw);
  const AlgorithmScalars scalars = draw.scalars;
  const int form = probe.one_of("overload", {"iterators", "Views"});
  const TeamShape shape = probe.team(1);
  auto* answers = probe.put<std::int64_t>(filled(shape.members));
  Kokkos::parallel_for(
      teams<Exec>(1, shape), KOKKOS_LAMBDA(const Member<Exec>& team) {
        answers[team.team_rank()] =
            by_kokkos::in_team(team, row, form, views.x, views.y, views.out, scalars);
      });
  draw.compare(probe.get(answers), true);
}
#endif

struct SpaceAlgorithms {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const AlgorithmRow& row : algorithm_rows) {
      rows.push_back(
          {row.name, 30600, GPUKIT_SINCE(30600, check_algorithm<Exec>, int(rows.size()))});
    }
    rows.push_back({"iter_swap", 30600});
    if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
      GPUKIT_SINCE(30600, rows.back().check = check_iter_swap<Exec>);
    }
    return rows;
  }
};

struct TeamAlgorithms {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const AlgorithmRow& row : algorithm_rows) {
      rows.push_back(
          {row.name, 40200, GPUKIT_SINCE(40200, check_team_algorithm<Exec>, int(rows.size()))});
    }
    return rows;
  }
};

const RegisterTable<SpaceAlgorithms> space_algorithms(
    "check.algorithm", "The standard algorithms, on an execution space", 300);
const RegisterTable<TeamAlgorithms> team_algorithms("check.team_algorithm",
                                                    "The standard algorithms, in a team", 300);

}  // namespace gpukit::tables
