// check.sort: every sort, on an execution space, in a team and in a thread.
#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "workloads/tables/table.hpp"

#if KOKKOS_VERSION >= 40000
#include <Kokkos_NestedSort.hpp>
#endif

namespace gpukit::tables {

struct Descending {
  template <class T>
  KOKKOS_FUNCTION bool operator()(const T& a, const T& b) const {
    return a > b;
  }
};

Numbers in_order(const Numbers& keys, bool descends) {
  const Numbers rising = sorted(keys);
  return descends ? Numbers(rising.rbegin(), rising.rend()) : rising;
}

Numbers counting(int count) {
  Numbers places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

/// Equal keys may come in any order, so each value is the place where its key began.
void expect_carried(Probe& probe, const Numbers& keys, const Numbers& moved,
                    const Numbers& values) {
  probe.expect("the sorted values", sorted(values), counting(probe.n));
  if (probe.found().mismatches > 0) return;
  Numbers origins;
  for (const Number place : values) origins.push_back(keys[static_cast<int>(place)]);
  probe.expect("the values' keys", origins, moved);
}

enum SortCall { whole_view, on_instance, part_of_view };

template <class Exec, class T>
void check_sort(Probe& probe, int call) {
  Numbers keys = probe.between(0, 3) > 0
                     ? probe.any("keys", probe.n, dtype_for<T>())
                     : probe.whole("keys", probe.n, std::is_signed_v<T> ? -99 : 0, 99);
  // Kokkos asserts that the width of the keys' range is finite.
  for (Number& key : keys) key /= std::is_floating_point_v<T> ? 2 : 1;
  T* data = probe.put<T>(keys);
  Vector<Exec, T> view(data, probe.n);
  int begin = 0, end = probe.n;
  if (call == whole_view) {
    Kokkos::sort(view);
  } else if (call == on_instance) {
    GPUKIT_SINCE(30600, Kokkos::sort(Exec(), view));
  } else {
    const bool is_long = probe.between(0, 1) == 0;
    begin = probe.pick("begin", 0, is_long ? probe.n / 4 : probe.n);
    end = probe.pick("end", is_long ? probe.n - probe.n / 4 : begin, probe.n);
    Kokkos::sort(view, begin, end);
  }
  std::sort(keys.begin() + begin, keys.begin() + end);
  probe.expect("keys", probe.get(data), keys);
}

#if KOKKOS_VERSION >= 40200
template <class Exec>
void check_strided_sort(Probe& probe, int descends) {
  const Numbers keys = probe.any("keys", probe.n, DType::i32);
  const int stride = probe.pick("stride", 1, 3);
  int* data = probe.put<int>(spread(keys, stride));
  const Kokkos::View<int*, Kokkos::LayoutStride, Exec> view(data,
                                                            Kokkos::LayoutStride(probe.n, stride));
  descends ? Kokkos::sort(Exec(), view, Descending()) : Kokkos::sort(Exec(), view);
  probe.expect("keys", probe.get(data), spread(in_order(keys, descends), stride));
}
#endif

#if KOKKOS_VERSION >= 40300
template <class Exec>
void check_sort_by_key(Probe& probe, int descends) {
  const Numbers keys = probe.any("keys", probe.n, DType::i32);
  const Vector<Exec, int> moved(probe.put<int>(keys), probe.n);
  const Vector<Exec, int> values(probe.put<int>(counting(probe.n)), probe.n);
  descends ? Kokkos::Experimental::sort_by_key(Exec(), moved, values, Descending())
           : Kokkos::Experimental::sort_by_key(Exec(), moved, values);
  probe.expect("keys", probe.get(moved.data()), in_order(keys, descends));
  expect_carried(probe, keys, probe.get(moved.data()), probe.get(values.data()));
}
#endif

#if KOKKOS_VERSION >= 40000
template <class Exec>
void check_nested_sort(Probe& probe, int which) {
  const bool descends = which % 2 == 1, has_values = which / 2 % 2 == 1, in_thread = which >= 4;
  const Numbers keys = probe.any("keys", probe.n, DType::i32);
  const Vector<Exec, int> moved(probe.put<int>(keys), probe.n);
  const Vector<Exec, int> values(probe.put<int>(counting(probe.n)), probe.n);
  Kokkos::parallel_for(
      teams<Exec>(1, draw_team<Exec>(probe)), KOKKOS_LAMBDA(const Member<Exec>& team) {
        namespace nested = Kokkos::Experimental;
        if (in_thread && team.team_rank() != team.team_size() - 1) return;
        if (which == 0) nested::sort_team(team, moved);
        if (which == 1) nested::sort_team(team, moved, Descending());
        if (which == 2) nested::sort_by_key_team(team, moved, values);
        if (which == 3) nested::sort_by_key_team(team, moved, values, Descending());
        if (which == 4) nested::sort_thread(team, moved);
        if (which == 5) nested::sort_thread(team, moved, Descending());
        if (which == 6) nested::sort_by_key_thread(team, moved, values);
        if (which == 7) nested::sort_by_key_thread(team, moved, values, Descending());
      });
  probe.expect("keys", probe.get(moved.data()), in_order(keys, descends));
  if (has_values) expect_carried(probe, keys, probe.get(moved.data()), probe.get(values.data()));
}
#endif

enum BinCall { bins_only, within_each_bin, no_values };

template <class Exec>
void check_bin_sort(Probe& probe, int call) {
  const bool within_bins = call == within_each_bin;
  using Keys = Vector<Exec, int>;
  using Bins = Kokkos::BinOp1D<Keys>;
  // Bins whose width is a power of two have edges that no rounding moves.
  const int bins = probe.pick("bins", 1, 9), width = 1 << probe.between(1, 4);
  const int least = probe.pick("min", -50, 50);
  const Numbers keys = probe.whole("keys", probe.n, least, least + bins * width);
  const Keys moved(probe.put<int>(keys), probe.n);
  const Keys values(probe.put<int>(counting(probe.n)), probe.n);

  Kokkos::BinSort<Keys, Bins> sorter(moved, Bins(bins, least, least + bins * width), within_bins);
  sorter.create_permute_vector();
  if (call == no_values) sorter.sort(Keys(values.data(), 0));
  sorter.sort(values);
  sorter.sort(moved);
  Numbers got = probe.get(moved.data());
  expect_carried(probe, keys, got, probe.get(values.data()));
  known_defect(probe, 40100, call == no_values, "BinSort of an empty View writes past its end");
  if (within_bins) return probe.expect("keys", got, sorted(keys));
  for (Number& key : got) key = std::floor((key - least) / width);
  probe.expect("the keys' bins", got, sorted(got));
}

/// Each key lies in the middle of an eighth of a cell.
template <class Exec>
void check_bin_sort_3d(Probe& probe, int /*which*/) {
  using Keys = Kokkos::View<double* [3], Kokkos::LayoutRight, Exec>;
  using Bins = Kokkos::BinOp3D<Keys>;
  int bins[3];
  double least[3], most[3];
  Numbers keys(3 * probe.n), cells(probe.n), eighths(probe.n);
  for (int d = 0; d < 3; ++d) {
    bins[d] = probe.pick("bins", 1, 5);
    least[d] = probe.pick("min", -9, 9);
    most[d] = least[d] + 2 * bins[d];
    const Numbers along = probe.whole("cells", probe.n, 0, bins[d] - 1);
    for (int i = 0; i < probe.n; ++i) {
      const int half = probe.between(0, 1);
      keys[3 * i + d] = least[d] + 2 * along[i] + half + 0.5;
      eighths[i] = 2 * eighths[i] + half;
      cells[i] = cells[i] * bins[d] + along[i];
    }
  }
  probe.note("keys", keys);
  const bool within_bins = probe.flag("within bins");
  const Vector<Exec, int> values(probe.put<int>(counting(probe.n)), probe.n);
  Kokkos::BinSort<Keys, Bins> sorter(Keys(probe.put<double>(keys), probe.n),
                                     Bins(bins, least, most), within_bins);
  sorter.create_permute_vector();
  sorter.sort(values);
  const Numbers places = probe.get(values.data());
  expect_carried(probe, cells, sorted(cells), places);
  if (!within_bins || probe.found().mismatches > 0) return;

  // Kokkos does not say whether the keys of a bin rise or fall.
  Numbers rising, falling;
  for (const Number place : places) {
    const auto i = static_cast<int>(place);
    rising.push_back(8 * cells[i] + eighths[i]);
    falling.push_back(8 * cells[i] + 7 - eighths[i]);
  }
  const Numbers& ranks = rising == sorted(rising) ? rising : falling;
  probe.expect("the keys' ranks", ranks, sorted(ranks));
}

struct Sorts {
  template <class Exec>
  static Rows rows() {
    Rows rows = {
        {"sort.i32", 0, check_sort<Exec, int>, whole_view},
        {"sort.i64", 0, check_sort<Exec, std::int64_t>, whole_view},
        {"sort.f64", 0, check_sort<Exec, double>, whole_view},
        {"sort.instance", 30600, check_sort<Exec, int>, on_instance},
        {"sort.range.i32", 0, check_sort<Exec, int>, part_of_view},
        {"sort.range.i64", 0, check_sort<Exec, std::int64_t>, part_of_view},
        {"sort.range.f64", 0, check_sort<Exec, double>, part_of_view},
        {"sort.strided", 40200, GPUKIT_SINCE(40200, check_strided_sort<Exec>, 0)},
        {"sort.op", 40200, GPUKIT_SINCE(40200, check_strided_sort<Exec>, 1)},
        {"sort_by_key", 40300, GPUKIT_SINCE(40300, check_sort_by_key<Exec>, 0)},
        {"sort_by_key.op", 40300, GPUKIT_SINCE(40300, check_sort_by_key<Exec>, 1)},
        {"bin_sort", 0, check_bin_sort<Exec>, bins_only},
        {"bin_sort.within_bins", 0, check_bin_sort<Exec>, within_each_bin},
        {"bin_sort.no_values", 0, check_bin_sort<Exec>, no_values},
        {"bin_sort.3d", 0, check_bin_sort_3d<Exec>},
    };
    [[maybe_unused]] int which = 0;
    for (const char* name :
         {"sort_team", "sort_team.op", "sort_by_key_team", "sort_by_key_team.op", "sort_thread",
          "sort_thread.op", "sort_by_key_thread", "sort_by_key_thread.op"}) {
      rows.push_back({name, 40000, GPUKIT_SINCE(40000, check_nested_sort<Exec>, which++)});
    }
    return rows;
  }
};

const RegisterTable<Sorts> sorts("check.sort", "Every sort, on an execution space and in a team",
                                 500);

}  // namespace gpukit::tables
