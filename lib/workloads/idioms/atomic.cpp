// atomic.*: each item updates the slot that its key names.
#include <algorithm>

#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {

enum class Update { add, min, max, compare_exchange };

template <Update Kind, class T>
KOKKOS_INLINE_FUNCTION void update_atomically(T* slot, T value) {
  if constexpr (Kind == Update::add) {
    Kokkos::atomic_add(slot, value);
  } else if constexpr (Kind == Update::min) {
    (void)Kokkos::atomic_fetch_min(slot, value);
  } else if constexpr (Kind == Update::max) {
    (void)Kokkos::atomic_fetch_max(slot, value);
  } else {
    // It starts from a guess, since an ordinary read of the slot could be torn.
    T seen(0);
    T assumed;
    do {
      assumed = seen;
      seen = Kokkos::atomic_compare_exchange(slot, assumed, T(assumed + value));
    } while (seen != assumed);
  }
}

template <Update Kind, class T>
void update_in_order(T* slots, const int* keys, const T* values, int count) {
  for (int i = 0; i < count; ++i) {
    T& slot = slots[keys[i]];
    if constexpr (Kind == Update::min) {
      slot = std::min(slot, values[i]);
    } else if constexpr (Kind == Update::max) {
      slot = std::max(slot, values[i]);
    } else {
      slot += values[i];
    }
  }
}

template <Update Kind>
struct AtomicUpdate {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const int n = count_of(bench.declaration());
    const Index slots = bench.integer("slots");
    // A GPU's threads all retry at once, so the time grows with the square of a slot's items.
    if (Kind == Update::compare_exchange && bench.declaration().backend().is_gpu &&
        n / slots > 1024) {
      throw Unsupported("on a GPU it takes at most 1024 items for each slot");
    }
    // A sum has no zeros, so that every lost update shows. Most items improve on an extreme.
    const Contents values = whole_numbers(1, 8,
                                          Kind == Update::min   ? -4
                                          : Kind == Update::max ? 4
                                                                : 0);
    const auto key = bench.input("key", view_of<int*>(n), uniform(0, slots));
    const auto x = bench.input("x", view_of<T*>(n), values);
    const auto slot = bench.state("slot", view_of<T*>(slots), whole_numbers(1, 8));

    bench.reference([slot = slot.data(), key = key.data(), x = x.data(), n](const HostViews& host) {
      update_in_order<Kind>(&host(slot), &host(key), &host(x), n);
    });
    time_range(
        bench, n, KOKKOS_LAMBDA(int i) { update_atomically<Kind>(&slot(key(i)), x(i)); });
    set_raw_kernel(bench.declaration(), [slot = slot.data(), key = key.data(), x = x.data(), n] {
      update_in_order<Kind>(slot, key, x, n);
    });
  }
};

/// Item i puts i + 1 into a slot that began as 0, and keeps what it got out. Any order is right, so
/// long as each slot's items form one chain from its last value back to 0.
template <class T>
bool form_chains(const T* slots, Index slot_count, const T* before, const int* keys, int count) {
  int visited = 0;
  for (Index slot = 0; slot < slot_count; ++slot) {
    for (T value = slots[slot]; value != T(0); ++visited) {
      const double item = Kokkos::complex<double>(value).real();
      if (!(item >= 1 && item <= count) || visited == count) return false;
      const int i = static_cast<int>(item) - 1;
      if (value != T(i + 1) || keys[i] != slot) return false;
      value = before[i];
    }
  }
  return visited == count;
}

struct AtomicExchange {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const int n = count_of(bench.declaration());
    const Index slots = bench.integer("slots");
    const auto key = bench.input("key", view_of<int*>(n), uniform(0, slots));
    const auto slot = bench.state("slot", view_of<T*>(slots), whole_numbers(0, 1));
    const auto before = bench.output("before", view_of<T*>(n));

    const Acceptance chained = [slot = slot.data(), before = before.data(), key = key.data(), slots,
                                n](const HostViews& got, const HostViews&) {
      return form_chains(&got(slot), slots, &got(before), &got(key), n);
    };
    bench.reference([](const HostViews&) {});
    bench.accept(slot, chained);
    bench.accept(before, chained);
    time_range(
        bench, n,
        KOKKOS_LAMBDA(int i) { before(i) = Kokkos::atomic_exchange(&slot(key(i)), T(i + 1)); });
    set_raw_kernel(bench.declaration(),
                   [slot = slot.data(), before = before.data(), key = key.data(), n] {
                     for (int i = 0; i < n; ++i) before[i] = std::exchange(slot[key[i]], T(i + 1));
                   });
  }
};

namespace {

WorkloadInfo atomic_info(const char* name, const char* description) {
  const ParamInfo slots =
      integer_param("slots", 4096, "How many places the items update", 1, 1 << 24);
  return idiom({.name = name,
                .description = description,
                .shape = {16384},
                .variants = plain_and_raw,
                .params = {swept(slots, {4096, 1})}});
}

using Ordered = Types<double, int>;
using OrderedAndComplex = Types<double, int, Kokkos::complex<double>>;

const Register<AtomicUpdate<Update::add>, OrderedAndComplex> atomic_add_idiom(
    atomic_info("atomic.add", "atomic_add into slots"));
const Register<AtomicUpdate<Update::min>, Ordered> atomic_min_idiom(
    atomic_info("atomic.min", "atomic_fetch_min into slots"));
const Register<AtomicUpdate<Update::max>, Ordered> atomic_max_idiom(
    atomic_info("atomic.max", "atomic_fetch_max into slots"));
const Register<AtomicUpdate<Update::compare_exchange>, OrderedAndComplex> compare_exchange_idiom(
    atomic_info("atomic.compare_exchange", "Add into slots by a loop of atomic_compare_exchange"));
const Register<AtomicExchange, OrderedAndComplex> atomic_exchange_idiom(
    atomic_info("atomic.exchange", "atomic_exchange with slots"));

}  // namespace
}  // namespace gpukit::idioms
