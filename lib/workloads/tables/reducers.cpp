// check.reducer: every built-in reducer, on each policy and each nested range.
#include <algorithm>
#include <climits>
#include <limits>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

enum class Fold {
  sum,
  prod,
  land,
  lor,
  band,
  bor,
  min,
  max,
  min_max,
  min_loc,
  max_loc,
  min_max_loc,  // Any place of an extreme is right.
  min_first_loc,
  max_first_loc,
  min_max_first_last_loc,
  first_loc,
  last_loc,
};

enum Over { over_range, over_mdrange, over_league, over_threads, over_lanes, over_team_lanes };

/// A reducer's value as up to two numbers and their places, the least first.
template <class T>
struct Folded {
  T* values;
  int* places;
};

template <Fold Kind, class Value, class T>
KOKKOS_FUNCTION Value element(T x, [[maybe_unused]] int i) {
  constexpr int none = Kind == Fold::first_loc ? INT_MAX : INT_MIN;
  Value value{};
  if constexpr (Kind <= Fold::max) {
    value = x;
  } else if constexpr (Kind == Fold::first_loc) {
    value.min_loc_true = x != 0 ? i : none;
  } else if constexpr (Kind == Fold::last_loc) {
    value.max_loc_true = x != 0 ? i : none;
  } else if constexpr (Kind == Fold::min_max) {
    value.min_val = value.max_val = x;
  } else if constexpr (Kind == Fold::min_max_loc || Kind == Fold::min_max_first_last_loc) {
    value.min_val = value.max_val = x;
    value.min_loc = value.max_loc = i;
  } else {
    value.val = x;
    value.loc = i;
  }
  return value;
}

template <Fold Kind, class Value, class T>
KOKKOS_FUNCTION void unpack(const Value& value, Folded<T> to) {
  if constexpr (Kind <= Fold::max) {
    to.values[0] = to.values[1] = value;
  } else if constexpr (Kind == Fold::first_loc) {
    to.places[0] = value.min_loc_true;
  } else if constexpr (Kind == Fold::last_loc) {
    to.places[1] = value.max_loc_true;
  } else if constexpr (Kind == Fold::min_max) {
    to.values[0] = value.min_val, to.values[1] = value.max_val;
  } else if constexpr (Kind == Fold::min_max_loc || Kind == Fold::min_max_first_last_loc) {
    to.values[0] = value.min_val, to.values[1] = value.max_val;
    to.places[0] = value.min_loc, to.places[1] = value.max_loc;
  } else {
    to.values[0] = to.values[1] = value.val;
    to.places[0] = to.places[1] = value.loc;
  }
}

/// Folds `x`, whose first element has the index `begin`.
template <class Exec, Fold Kind, class Reducer, class T>
struct Folder {
  using Value = typename Reducer::value_type;

  KOKKOS_FUNCTION void operator()(int i, Value& total) const {
    Value unused;
    Reducer(unused).join(total, element<Kind, Value>(x[i - begin], i));
  }

  /// On a grid that is `width` wide, and covers at least the range.
  KOKKOS_FUNCTION void operator()(int row, int column, Value& total) const {
    if (begin + row * width + column < end) (*this)(begin + row * width + column, total);
  }

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team, Value& total) const {
    if (over == over_league) {
      const int column = team.team_rank();
      // Only one lane of a thread may contribute.
      Kokkos::single(Kokkos::PerThread(team), [&] { (*this)(team.league_rank(), column, total); });
      return;
    }
    Value own{};
    if (over == over_threads) {
      Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, begin, end), *this, Reducer(own));
    } else if (over == over_lanes) {
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, begin, end), *this, Reducer(own));
    } else {
      Kokkos::parallel_reduce(Kokkos::TeamVectorRange(team, begin, end), *this, Reducer(own));
    }
    const int at = 2 * (team.league_rank() * width + team.team_rank());
    unpack<Kind>(own, Folded<T>{each.values + at, each.places + at});
  }

  const T* x;
  int begin, end, width, over;
  Folded<T> each;  ///< What each thread gets from a nested range.
};

Numbers draw_terms(Probe& probe, Fold kind, DType dtype) {
  const int n = probe.n;
  if (kind == Fold::sum) return probe.whole("x", n, -100, 100);
  if (kind == Fold::land || kind == Fold::lor || kind >= Fold::first_loc) {
    return probe.whole("x", n, 0, probe.between(1, 2));
  }
  if (kind != Fold::prod) return probe.any("x", n, dtype);
  Numbers factors(n);
  for (Number& factor : factors) factor = 2 * probe.between(0, 1) - 1;
  for (int k = 0; n > 0 && k < 8; ++k) factors[probe.between(0, n - 1)] = probe.between(2, 3);
  probe.note("x", factors);
  return factors;
}

Number fold_by_hand(Fold kind, DType dtype, const Numbers& x) {
  Number total = kind == Fold::prod || kind == Fold::land ? 1 : 0;
  if (kind == Fold::band) total = highest_of(dtype);
  const auto bits = [](Number value) { return static_cast<std::uint64_t>(value); };
  for (const Number term : x) {
    if (kind == Fold::sum) total += term;
    if (kind == Fold::prod) total *= term;
    if (kind == Fold::land) total = total != 0 && term != 0;
    if (kind == Fold::lor) total = total != 0 || term != 0;
    if (kind == Fold::band) total = bits(total) & bits(term);
    if (kind == Fold::bor) total = bits(total) | bits(term);
  }
  return total;
}

/// `side` is 0 for the least and 1 for the greatest. `place` counts from the start of `x`.
void expect_extreme(Probe& probe, Fold kind, DType dtype, const Numbers& x, int side, Number value,
                    Number place) {
  const Number neutral = side == 0 ? highest_of(dtype) : lowest_of(dtype);
  Number extreme = neutral;
  for (const Number term : x)
    extreme = side == 0 ? std::min(extreme, term) : std::max(extreme, term);
  // Some releases start reals from infinity.
  if (x.empty()) value = std::clamp(value, lowest_of(dtype), highest_of(dtype));
  probe.expect(side == 0 ? "the least" : "the greatest", value, extreme);

  // A term that only equals the starting value need not replace it.
  if (kind < Fold::min_loc || extreme == neutral) return;
  Number expected = std::find(x.begin(), x.end(), extreme) - x.begin();
  if (kind == Fold::min_max_first_last_loc && side == 1) {
    expected = x.rend() - std::find(x.rbegin(), x.rend(), extreme) - 1;
  }
  const bool is_a_tie = place >= 0 && place < x.size() && x[static_cast<int>(place)] == extreme;
  probe.expect("its place", place, kind < Fold::min_first_loc && is_a_tie ? place : expected);
}

void expect_folded(Probe& probe, Fold kind, DType dtype, const Numbers& x, int begin,
                   const Number* values, const Number* places) {
  if (kind < Fold::min) {
    const bool is_logical = kind == Fold::land || kind == Fold::lor;
    return probe.expect("the result", is_logical ? values[0] != 0 : values[0],
                        fold_by_hand(kind, dtype, x));
  }
  if (kind >= Fold::first_loc) {
    int first = INT_MAX, last = INT_MIN;
    for (int i = 0; i < probe.n; ++i) {
      if (x[i] != 0) first = std::min(first, last = begin + i);
    }
    return kind == Fold::first_loc ? probe.expect("the first", places[0], first)
                                   : probe.expect("the last", places[1], last);
  }
  const bool is_min = kind == Fold::min || kind == Fold::min_loc || kind == Fold::min_first_loc;
  const bool is_max = kind == Fold::max || kind == Fold::max_loc || kind == Fold::max_first_loc;
  if (!is_max) expect_extreme(probe, kind, dtype, x, 0, values[0], places[0] - begin);
  if (!is_min) expect_extreme(probe, kind, dtype, x, 1, values[1], places[1] - begin);
}

template <class Exec, Fold Kind, class Reducer, class T>
void check_reducer(Probe& probe, int over) {
  constexpr DType dtype = dtype_for<T>();
  const Numbers x = draw_terms(probe, Kind, dtype);
  const int begin = probe.pick("begin", 0, 9), n = probe.n;
  const TeamShape shape = over >= over_league ? draw_team<Exec>(probe) : TeamShape{};
  const int width = over == over_mdrange ? probe.pick("width", 1, 9) : shape.members;
  const int height = over > over_league ? probe.pick("teams", 1, 3) : (n + width - 1) / width;
  const int results = over > over_league ? height * width : 0;
  const Folder<Exec, Kind, Reducer, T> folder{
      probe.put<T>(x),
      begin,
      begin + n,
      width,
      over,
      {probe.put<T>(filled(2 * results)), probe.put<int>(filled(2 * results))}};

  typename Reducer::value_type total = element<Kind, typename Reducer::value_type>(T(unwritten), 0);
  if (over == over_range) {
    Kokkos::parallel_reduce(Kokkos::RangePolicy<Exec>(begin, begin + n), folder, Reducer(total));
  } else if (over == over_mdrange) {
    const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>> grid({0, 0}, {height, width}, {3, 2});
    Kokkos::parallel_reduce(grid, folder, Reducer(total));
  } else {
    Kokkos::parallel_reduce(teams<Exec>(height, shape), folder, Reducer(total));
  }

  Numbers values = probe.get(folder.each.values), places = probe.get(folder.each.places);
  if (results == 0) {
    T two_values[2] = {};
    int two_places[2] = {};
    unpack<Kind>(total, Folded<T>{two_values, two_places});
    values = {Number(two_values[0]), Number(two_values[1])};
    places = {Number(two_places[0]), Number(two_places[1])};
  }
  for (std::size_t at = 0; at < values.size(); at += 2) {
    expect_folded(probe, Kind, dtype, x, begin, &values[at], &places[at]);
  }
}

/// What a reducer starts from must change no term. Reals may start from infinity.
template <class T>
void check_identity(Probe& probe, int /*which*/) {
  using Identity = Kokkos::reduction_identity<T>;
  const Number low = std::numeric_limits<T>::lowest(), high = std::numeric_limits<T>::max();
  probe.expect("sum", Identity::sum(), 0);
  probe.expect("prod", Identity::prod(), 1);
  probe.expect("min", std::min<Number>(Identity::min(), high), high);
  probe.expect("max", std::max<Number>(Identity::max(), low), low);
  if constexpr (std::is_integral_v<T>) {
    probe.expect("band", Identity::band(), T(~T(0)));
    probe.expect("bor", Identity::bor(), 0);
    probe.expect("land", Identity::land(), 1);
    probe.expect("lor", Identity::lor(), 0);
  }
}

struct Reducers {
  static void add(Rows& rows, const std::string& name, int since, void (*check)(Probe&, int) = {}) {
    for (const char* over :
         {".range", ".mdrange", ".team", ".team_thread", ".thread_vector", ".team_vector"}) {
      add_row(rows, name + over, since, check);
    }
  }

  template <class Exec>
  static Rows rows() {
    Rows rows;
#define GPUKIT_REDUCER(kind, since, T, ...) \
  add(rows, #kind,                          \
      since GPUKIT_SINCE(since, , check_reducer<Exec, Fold::kind, Kokkos::__VA_ARGS__, T>))
    GPUKIT_REDUCER(sum, 0, double, Sum<double>);
    GPUKIT_REDUCER(prod, 0, std::int64_t, Prod<std::int64_t>);
    GPUKIT_REDUCER(land, 0, int, LAnd<int>);
    GPUKIT_REDUCER(lor, 0, int, LOr<int>);
    GPUKIT_REDUCER(band, 0, unsigned, BAnd<unsigned>);
    GPUKIT_REDUCER(bor, 0, unsigned, BOr<unsigned>);
    GPUKIT_REDUCER(min, 0, std::int64_t, Min<std::int64_t>);
    GPUKIT_REDUCER(max, 0, double, Max<double>);
    GPUKIT_REDUCER(min_max, 0, float, MinMax<float>);
    GPUKIT_REDUCER(min_loc, 0, double, MinLoc<double, int>);
    GPUKIT_REDUCER(max_loc, 0, int, MaxLoc<int, int>);
    GPUKIT_REDUCER(min_max_loc, 0, int, MinMaxLoc<int, int>);
    GPUKIT_REDUCER(min_first_loc, 30600, int, MinFirstLoc<int, int>);
    GPUKIT_REDUCER(max_first_loc, 30600, int, MaxFirstLoc<int, int>);
    GPUKIT_REDUCER(min_max_first_last_loc, 30600, int, MinMaxFirstLastLoc<int, int>);
    GPUKIT_REDUCER(first_loc, 30600, int, FirstLoc<int>);
    GPUKIT_REDUCER(last_loc, 30600, int, LastLoc<int>);
    rows.insert(rows.end(), {{"identity.char", 40000, GPUKIT_SINCE(40000, check_identity<char>)},
                             {"identity.signed_char", 0, check_identity<signed char>},
                             {"identity.unsigned_char", 0, check_identity<unsigned char>},
                             {"identity.short", 0, check_identity<short>},
                             {"identity.unsigned_short", 0, check_identity<unsigned short>},
                             {"identity.int", 0, check_identity<int>},
                             {"identity.unsigned", 0, check_identity<unsigned>},
                             {"identity.long", 0, check_identity<long>},
                             {"identity.unsigned_long", 0, check_identity<unsigned long>},
                             {"identity.long_long", 0, check_identity<long long>},
                             {"identity.unsigned_long_long", 0, check_identity<unsigned long long>},
                             {"identity.float", 0, check_identity<float>},
                             {"identity.double", 0, check_identity<double>}});
    return rows;
  }
};

const RegisterTable<Reducers> reducers(
    "check.reducer", "Every built-in reducer, on each policy and each nested range", 300);

}  // namespace gpukit::tables
