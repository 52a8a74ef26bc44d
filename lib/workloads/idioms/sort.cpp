// sort.*: Kokkos's sorts, which get unsorted keys in every call.
#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <cstdlib>

#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {
namespace {

constexpr double key_limit = 1e6;

Contents keys_of(const Declaration& declaration) {
  const std::string& kind = declaration.choice("keys");
  if (kind == "random") return uniform(0, key_limit);
  if (kind == "few") return whole_numbers(0, 4);
  return ViewOf<double*>::contents_from(
      [step = key_limit / (count_of(declaration) + 1)](Index i) { return i * step; });
}

struct KeyAt {
  double key;
  int position;
};

/// Stable, and by `qsort`, since both Kokkos and the raw variant may call `std::sort`.
std::vector<KeyAt> sort_by_hand(double* keys, Index stride, int count) {
  std::vector<KeyAt> sorted(count);
  if (count == 0) return sorted;
  for (int i = 0; i < count; ++i) sorted[i] = {keys[i * stride], i};
  std::qsort(sorted.data(), count, sizeof(KeyAt), [](const void* first, const void* second) {
    const KeyAt& a = *static_cast<const KeyAt*>(first);
    const KeyAt& b = *static_cast<const KeyAt*>(second);
    return a.key < b.key ? -1 : a.key > b.key ? 1 : a.position - b.position;
  });
  for (int i = 0; i < count; ++i) keys[i * stride] = sorted[i].key;
  return sorted;
}

/// The reference and the raw variant. A sort makes many passes, so it has no bandwidth to rate.
void expect_sorted(Declaration& declaration, double* keys, Index stride, int first, int end) {
  set_work(declaration, {0, 0});
  set_reference(declaration, [=](const HostViews& host) {
    sort_by_hand(&host(keys) + first * stride, stride, end - first);
  });
  set_raw_kernel(declaration, [=] { std::sort(keys + first, keys + end); });
}

/// A user's View counts its references, and an operand does not. Where `std::sort` copies a View
/// with each iterator, the counting is most of the time. So a sort copies its keys to such a View
/// and back.
template <class View>
View counted_view_like(const View& operand) {
  if (operand.data() == nullptr) return operand;
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, "keys"), operand.layout());
}

/// Makes the plain kernel `sort(keys)`.
template <class Exec, class View, class Sort>
void time_sort(Bench<Exec, double>& bench, const View& operand, const Sort& sort) {
  bench.plain([operand, keys = counted_view_like(operand), sort] {
    Kokkos::deep_copy(keys, operand);
    sort(keys);
    Kokkos::deep_copy(operand, keys);
  });
}

struct SortWhole {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    if (bench.spec().layout == Layout::contiguous) return declare_on<void>(bench);
    require_kokkos(40100, "Sorting a strided View");
#if KOKKOS_VERSION >= 40100
    declare_on<Kokkos::LayoutStride>(bench);
#endif
  }

  template <class KeyLayout, class Exec>
  static void declare_on(Bench<Exec, double>& bench) {
    const int n = count_of(bench.declaration());
    const auto keys =
        bench.state("keys", view_of<double*, KeyLayout>(n), keys_of(bench.declaration()));
    expect_sorted(bench.declaration(), keys.data(), keys.stride(0), 0, n);
    time_sort(bench, keys, [](const auto& view) { Kokkos::sort(view); });
  }
};

struct SortRange {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const int n = count_of(bench.declaration());
    if (n == 0) throw Unsupported("an empty array has no range to sort");
    const auto keys = bench.state("keys", view_of<double*>(n), keys_of(bench.declaration()));
    const int first = n / 4;
    const int end = n - n / 8;
    expect_sorted(bench.declaration(), keys.data(), 1, first, end);
    time_sort(bench, keys, [=](const auto& view) { Kokkos::sort(view, first, end); });
  }
};

struct SortInBins {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    const int n = count_of(bench.declaration());
    const auto keys = bench.state("keys", view_of<double*>(n), keys_of(bench.declaration()));
    expect_sorted(bench.declaration(), keys.data(), 1, 0, n);
    const double limit = bench.choice("keys") == "few" ? 4 : key_limit;
    time_sort(bench, keys, [=]<class Keys>(const Keys& view) {
      using Bins = Kokkos::BinOp1D<Keys>;
      Kokkos::BinSort<Keys, Bins> sorter(view, Bins(n / 4 + 8, 0, limit), true);
      sorter.create_permute_vector();
      sorter.sort(view);
    });
  }
};

/// The values began as positions. Those of equal keys may come in any order.
bool follow_their_keys(const int* got, const int* expected, const double* sorted_keys, int count) {
  std::vector<int> place_of(count);
  for (int i = 0; i < count; ++i) place_of[expected[i]] = i;
  for (int i = 0; i < count; ++i) {
    if (got[i] < 0 || got[i] >= count) return false;
    const int place = std::exchange(place_of[got[i]], -1);
    if (place < 0 || sorted_keys[place] != sorted_keys[i]) return false;
  }
  return true;
}

struct SortByKey {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    require_kokkos(40300, "sort_by_key");
    const int n = count_of(bench.declaration());
    const auto keys = bench.state("keys", view_of<double*>(n), keys_of(bench.declaration()));
    const auto values = bench.state("values", view_of<int*>(n), [](Index i) { return i; });
    bench.bytes(0, 0);
    bench.reference([keys = keys.data(), values = values.data(), n](const HostViews& host) {
      int* position = &host(values);
      for (const KeyAt& item : sort_by_hand(&host(keys), 1, n)) *position++ = item.position;
    });
    bench.accept(values, [keys = keys.data(), values = values.data(), n](
                             const HostViews& got, const HostViews& expected) {
      return follow_their_keys(&got(values), &expected(values), &expected(keys), n);
    });
#if KOKKOS_VERSION >= 40300
    time_sort(bench, keys,
              [=](const auto& view) { Kokkos::Experimental::sort_by_key(Exec(), view, values); });
#endif
  }
};

WorkloadInfo sort_info(const char* name, const char* description,
                       std::vector<std::string> variants = plain_and_raw,
                       std::vector<Layout> layouts = {Layout::contiguous}) {
  const ParamInfo keys =
      choice_param("keys", {"random", "sorted", "few"}, "The keys; few is four distinct ones");
  return idiom({.name = name,
                .description = description,
                .shape = {4000},
                .variants = std::move(variants),
                .params = {swept(keys, {"random", "sorted", "few"})},
                .layouts = std::move(layouts)});
}

const Register<SortWhole, double> sort_whole(sort_info("sort.whole", "Kokkos::sort of a View",
                                                       plain_and_raw,
                                                       {Layout::contiguous, Layout::strided}));
const Register<SortRange, double> sort_range(sort_info("sort.range",
                                                       "Kokkos::sort of a part of a View"));
const Register<SortInBins, double> sort_bins(sort_info("sort.bins",
                                                       "BinSort, also within its bins"));
const Register<SortByKey, double> sort_keyed(sort_info("sort.by_key", "sort_by_key", {"plain"}));

}  // namespace
}  // namespace gpukit::idioms
