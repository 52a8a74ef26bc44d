// check.container: Bitset, DualView, OffsetView, DynamicView and UnorderedMap.
#include <Kokkos_Bitset.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_DynamicView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <algorithm>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

enum BitsetOp { bits_set, bits_reset, bits_copy, bits_clear, bits_find_set, bits_find_unset };

template <class Exec>
struct BitsetKernel {
  KOKKOS_FUNCTION void operator()(int i) const {
    if (op == bits_set) out[i] = chosen[i] != 0 && bits.set(i) && !bits.set(i);
    if (op == bits_reset) out[i] = chosen[i] != 0 && bits.reset(i) && !bits.reset(i);
    if (op == bits_copy) out[i] = bits.test(i) + Kokkos::ConstBitset<Exec>(bits).test(i);
    if (op < bits_find_set) return;
    // From a hint, follows the hints that come back. It gives 1 for a right place, and 0 for none.
    Kokkos::pair<bool, unsigned> found(false, i);
    for (unsigned step = 0; step < bits.max_hint() && !found.first; ++step) {
      found = op == bits_find_set ? bits.find_any_set_near(found.second, i % 4)
                                  : bits.find_any_unset_near(found.second, i % 4);
    }
    const bool is_right =
        found.second < bits.size() && (chosen[found.second] != 0) == (op == bits_find_set);
    out[i] = !found.first ? 0 : is_right ? 1 : -1;
  }
  Kokkos::Bitset<Exec> bits;
  int op;
  const int* chosen;
  int* out;
};

template <class Exec>
void check_bitset(Probe& probe, int op) {
  const int n = probe.n;
  const Numbers chosen = probe.whole("chosen", n, 0, 1);
  const int* flags = probe.put<int>(chosen);
  int* out = probe.put<int>(filled(n));
  Kokkos::Bitset<Exec> bits(n);
  const auto run = [&](int step) {
    launch<Exec>(n, BitsetKernel<Exec>{bits, step, flags, out});
    return probe.get(out);
  };
  if (op == bits_reset) bits.set();
  probe.expect("the first count", bits.count(), op == bits_reset ? n : 0);
  probe.expect("changed", run(op == bits_reset ? bits_reset : bits_set), chosen);
  if (op == bits_clear) probe.flag("reset") ? bits.reset() : bits.clear();
  if (op == bits_copy) {
    Kokkos::Bitset<Exec> copy(n);
    Kokkos::deep_copy(copy, bits);
    bits.clear();
    bits = copy;
  }
  Numbers twice;
  for (const Number bit : chosen)
    twice.push_back(op == bits_clear ? 0 : 2 * (op == bits_reset ? 1 - bit : bit));
  probe.expect("two tests", run(bits_copy), twice);
  probe.expect("the count", bits.count(), sum_of(twice) / 2);
  probe.expect("the count of a ConstBitset", Kokkos::ConstBitset<Exec>(bits).count(),
               sum_of(twice) / 2);
  probe.expect("the size", bits.size(), n);
  if (op >= bits_find_set) {
    probe.expect("found", run(op), filled(n, sum_of(chosen) != (op == bits_find_set ? 0 : n)));
  }
}

enum MapOp { map_insert, map_erase, map_rehash, map_copy, map_clear, map_add, map_find, map_list };

template <class Exec>
struct MapKernel {
  KOKKOS_FUNCTION void operator()(int i) const {
    if (op == map_insert) {
      const auto result = map.insert(keys[i], keys[i] / 3);
      out[i] = result.failed() ? -1 : result.success() && !result.existing();
    } else if (op == map_add) {
#if KOKKOS_VERSION >= 40200
      using Ops = Kokkos::UnorderedMapInsertOpTypes<Vector<Exec, int>, std::uint32_t>;
      const int before = map.value_at(map.find(keys[i]));
      out[i] = map.value_at(map.insert(keys[i], 5, typename Ops::AtomicAdd()).index()) - before;
      map.insert(keys[i], -5, typename Ops::AtomicAdd());
#endif
    } else if (op == map_erase) {
      out[i] = keys[i] % 2 == 0 && map.erase(keys[i]);
    } else if (op == map_find) {
      const auto at = map.find(keys[i]);
      out[i] = map.exists(keys[i]) +
               (map.valid_at(at) && map.key_at(at) == keys[i] && map.value_at(at) == keys[i] / 3);
    } else if (map.valid_at(i)) {
      Kokkos::atomic_add(out, 1);
    }
  }
  Kokkos::UnorderedMap<int, int, Exec> map;
  int op;
  const int* keys;
  int* out;
};

template <class Exec>
void check_map(Probe& probe, int op) {
  const int n = probe.n;
  const Numbers keys = probe.any("keys", n, DType::i32);
  Numbers held = sorted(keys);
  held.erase(std::unique(held.begin(), held.end()), held.end());
  Kokkos::UnorderedMap<int, int, Exec> map(2 * n + 64);
  const auto run = [&](int step, const Numbers& on, int count) {
    int* out = probe.put<int>(filled(std::max<std::size_t>(on.size(), 1), 0));
    launch<Exec>(count, MapKernel<Exec>{map, step, probe.put<int>(on), out});
    return probe.get(out);
  };

  // Threads that insert one key at once each claim a place, so a crowded map may refuse some.
  Number inserted = 0;
  for (int attempt = 0; attempt < 4; ++attempt) {
    for (const Number result : run(map_insert, keys, n)) inserted += result == 1;
    if (!map.failed_insert()) break;
    map.rehash(2 * map.capacity());
  }
  probe.expect("inserted", inserted, held.size());
  probe.expect("the first size", map.size(), held.size());
  if (op == map_erase) {
    map.begin_erase();
    const Number erased = sum_of(run(map_erase, held, static_cast<int>(held.size())));
    map.end_erase();
    probe.expect("erased", erased,
                 std::erase_if(held, [](Number key) { return static_cast<int>(key) % 2 == 0; }));
  } else if (op == map_rehash) {
    const int wanted = probe.pick("capacity", 2 * n, 9 * n);
    map.rehash(wanted);
    probe.expect("the capacity", std::min<Number>(map.capacity(), wanted), wanted);
  } else if (op == map_copy) {
    Kokkos::UnorderedMap<int, int, Exec> copy;
    copy.create_copy_view(map);
    map.clear();
    map = copy;
  } else if (op == map_add && n > 0) {
    probe.expect("added", run(map_add, held, static_cast<int>(held.size())),
                 filled(held.size(), 5));
  } else if (op == map_clear) {
    map.clear();
    held.clear();
  }

  Numbers sought = probe.any("absent keys", 3, DType::i32), found;
  sought.insert(sought.end(), keys.begin(), keys.end());
  for (const Number key : sought)
    found.push_back(2 * std::binary_search(held.begin(), held.end(), key));
  probe.expect("found", run(map_find, sought, n + 3), found);
  probe.expect("valid places", run(map_list, {}, map.capacity())[0], held.size());
  const bool is_size_right = map.size() == held.size();
  const bool was_right = probe.found().mismatches == 0;
  probe.expect("the size", map.size(), held.size());
  known_defect(probe, 30500, op == map_clear && was_right && !is_size_right,
               "UnorderedMap::clear leaves its size");
}

/// Copies between an array and a container of rank 1.
template <class Container>
struct Transfer {
  KOKKOS_FUNCTION void operator()(int i) const {
    if (stores) container(first + i) = array[i];
    if (!stores) array[i] = container(first + i);
  }
  Container container;
  int* array;
  int first;
  bool stores;
};

template <class Exec, class Container>
void store(Probe& probe, const Container& container, const Numbers& values, int first = 0) {
  launch<Exec>(static_cast<int>(values.size()),
               Transfer<Container>{container, probe.put<int>(values), first, true});
  Exec().fence();
}

template <class Exec, class Container>
Numbers load(Probe& probe, const Container& container, int count, int first = 0) {
  int* array = probe.put<int>(filled(count));
  launch<Exec>(count, Transfer<Container>{container, array, first, false});
  return probe.get(array);
}

enum DualOp { dual_sync, dual_resize, dual_realloc, dual_copy };

template <class Exec>
void check_dual_view(Probe& probe, int op) {
  using Dual = Kokkos::DualView<int*, Exec>;
  Numbers values = probe.whole("x", probe.n, 1, 100);
  Dual dual("gpukit::check", probe.n);
  if (probe.flag("written on the host")) {
    for (int i = 0; i < probe.n; ++i) dual.view_host()(i) = static_cast<int>(values[i]);
    dual.modify_host();
  } else {
    store<Exec>(probe, dual.view_device(), values);
    dual.modify_device();
  }
  const int size = op == dual_resize || op == dual_realloc
                       ? probe.pick("new size", 0, 2 * probe.n + 1)
                       : probe.n;
  if (op == dual_resize) dual.resize(size);
  if (op == dual_realloc) dual.realloc(size), values.clear();
  if (op == dual_copy) {
    Dual copy("gpukit::check", size);
    Kokkos::deep_copy(copy, dual);
    dual = copy;
  }
  values.resize(size, 0);
  dual.sync_host();
  dual.sync_device();
  Kokkos::fence();
  probe.expect("in need of a sync", dual.need_sync_host() || dual.need_sync_device(), 0);
  probe.expect("the extent", dual.extent(0), size);
  const auto host = dual.view_host();
  probe.expect("the host's side", {host.data(), host.data() + host.size()}, values);
  probe.expect("the device's side",
               load<Exec>(probe, dual.view_device(), dual.view_device().size()), values);
}

enum OffsetOp { offset_index, offset_subview, offset_copy };

template <class Exec>
void check_offset_view(Probe& probe, int op) {
  using Offset = Kokkos::Experimental::OffsetView<int*, Exec>;
  const int n = std::max(probe.n, 1), first = probe.pick("first index", -9, 9);
  Numbers values = probe.whole("x", n, 1, 100);
  const Vector<Exec, int> under(probe.put<int>(values), n);
  const Offset view(under, {first});
  probe.expect("begin and end", {Number(view.begin(0)), Number(view.end(0))},
               {Number(first), Number(first + n)});
  if (op == offset_index) {
    probe.expect("x", load<Exec>(probe, view, n, first), values);
  } else if (op == offset_subview) {
    const int from = probe.pick("from", 0, n - 1), to = probe.pick("to", from + 1, n);
    const Offset part = subview(view, Kokkos::make_pair(first + from, first + to));
    probe.expect("the part", load<Exec>(probe, part, part.extent(0), part.begin(0)),
                 slice(values, from, to));
  } else {
#if KOKKOS_VERSION >= 30700
    const Offset own("gpukit::check", std::pair<std::int64_t, std::int64_t>(first, first + n - 1));
#else
    const Offset own("gpukit::check", {first, first + n - 1});
#endif
    Kokkos::deep_copy(own, view);
    probe.expect("the copy", load<Exec>(probe, own, own.extent(0), first), values);
  }
}

template <class Exec>
struct OffsetGridKernel {
  KOKKOS_FUNCTION void operator()(int i) const {
    const int e1 = grid.extent(1), e2 = grid.extent(2);
    out[i] = grid(first[0] + i / e2 / e1, first[1] + i / e2 % e1, first[2] + i % e2);
  }
  Kokkos::Experimental::OffsetView<int***, Kokkos::LayoutRight, Exec> grid;
  int* out;
  int first[3];
};

template <class Exec>
void check_offset_grid(Probe& probe, int /*which*/) {
  const std::vector<int> e = probe.extents(3);
  const int n = e[0] * e[1] * e[2];
  const int a = probe.pick("first", -9, 9), b = probe.pick("first", -9, 9),
            c = probe.pick("first", -9, 9);
  const Numbers values = probe.whole("x", n, 1, 100);
  const Kokkos::View<int***, Kokkos::LayoutRight, Exec> under(probe.put<int>(values), e[0], e[1],
                                                              e[2]);
  const OffsetGridKernel<Exec> kernel{{under, {a, b, c}}, probe.put<int>(filled(n)), {a, b, c}};
  launch<Exec>(n, kernel);
  probe.expect("x", probe.get(kernel.out), values);
}

template <class Exec>
void check_dynamic_view(Probe& probe, int /*which*/) {
  const int n = probe.n;
  Kokkos::Experimental::DynamicView<int*, Exec> view(
      "gpukit::check", probe.pick("chunk", 2, 40) + n / 32, 2 * n + 1);
  Numbers values;
  for (int step = 0; step < 3; ++step) {
    const int size = probe.pick("size", 0, 2 * n + 1), kept = std::min<int>(size, values.size());
    view.resize_serial(size);
    probe.expect("the size", view.size(), size);
    const Numbers more = probe.whole("new values", size - kept, 1, 100);
    store<Exec>(probe, view, more, kept);
    values.resize(kept);
    values.insert(values.end(), more.begin(), more.end());
    probe.expect("x", load<Exec>(probe, view, size), values);
  }
#if KOKKOS_VERSION >= 40000
  if (values.empty()) return;
  const Vector<Exec, int> copy(probe.put<int>(filled(values.size())), values.size());
  Kokkos::deep_copy(copy, view);
  probe.expect("a copy", probe.get(copy.data()), values);
#endif
}

struct Containers {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const std::string op :
         {"set", "reset", "deep_copy", "clear", "find_any_set_near", "find_any_unset_near"}) {
      add_row(rows, "bitset." + op, 0, check_bitset<Exec>);
    }
    for (const std::string op : {"insert", "erase", "rehash", "create_copy_view", "clear"}) {
      add_row(rows, "unordered_map." + op, 0, check_map<Exec>);
    }
    add_row(rows, "unordered_map.insert.atomic_add", 40200, check_map<Exec>);
    for (const std::string op : {"sync", "resize", "realloc", "deep_copy"}) {
      add_row(rows, "dual_view." + op, 0, check_dual_view<Exec>);
    }
    for (const std::string op : {"index", "subview", "deep_copy"}) {
      add_row(rows, "offset_view." + op, 0, check_offset_view<Exec>);
    }
    add_row(rows, "offset_view.rank3", 0, check_offset_grid<Exec>);
    add_row(rows, "dynamic_view.resize_serial", 0, check_dynamic_view<Exec>);
    return rows;
  }
};

const RegisterTable<Containers> containers(
    "check.container", "Bitset, DualView, OffsetView, DynamicView and UnorderedMap", 300);

}  // namespace gpukit::tables
