// check.atomic: every atomic operation, on each width, with and without contention.
#include <algorithm>
#include <cmath>

#include "workloads/tables/table.hpp"

namespace gpukit::tables {

/// Which operands are defined, and with that which types have the operation.
enum class Domain { any, sums, products, quotients, ordered, remainders, bits, shifts };

enum class Returns { nothing, old_value, new_value };

// `p` points to a slot that holds `a`. `b` is the operand, and `c` the slot's first value.
// clang-format off
#define GPUKIT_THREE(ROW, op, since, domain, result) \
  ROW("fetch_" #op, 0, domain, old_value, result, got = Kokkos::atomic_fetch_##op(p, b)) \
  ROW(#op "_fetch", 30500, domain, new_value, result, got = Kokkos::atomic_##op##_fetch(p, b)) \
  ROW(#op, since, domain, nothing, result, Kokkos::atomic_##op(p, b))
#define GPUKIT_ATOMICS(ROW) \
  GPUKIT_THREE(ROW, add, 0, sums, a + b) \
  GPUKIT_THREE(ROW, sub, 0, sums, a - b) \
  GPUKIT_THREE(ROW, mul, 30600, products, a * b) \
  GPUKIT_THREE(ROW, div, 30600, quotients, a / b) \
  GPUKIT_THREE(ROW, min, 30600, ordered, b < a ? b : a) \
  GPUKIT_THREE(ROW, max, 30600, ordered, b > a ? b : a) \
  GPUKIT_THREE(ROW, mod, 40500, remainders, a % b) \
  GPUKIT_THREE(ROW, and, 0, bits, a & b) \
  GPUKIT_THREE(ROW, or, 0, bits, a | b) \
  GPUKIT_THREE(ROW, xor, 40500, bits, a ^ b) \
  GPUKIT_THREE(ROW, lshift, 40500, shifts, a << b) \
  GPUKIT_THREE(ROW, rshift, 40500, shifts, a >> b) \
  ROW("fetch_nand", 30600, bits, old_value, ~(a & b), got = Kokkos::atomic_fetch_nand(p, b)) \
  ROW("nand_fetch", 30600, bits, new_value, ~(a & b), got = Kokkos::atomic_nand_fetch(p, b)) \
  ROW("nand", 40500, bits, nothing, ~(a & b), Kokkos::atomic_nand(p, b)) \
  ROW("fetch_inc", 30600, remainders, old_value, a + 1, got = Kokkos::atomic_fetch_inc(p)) \
  ROW("inc_fetch", 30600, remainders, new_value, a + 1, got = Kokkos::atomic_inc_fetch(p)) \
  ROW("inc", 30600, remainders, nothing, a + 1, Kokkos::atomic_inc(p)) \
  ROW("fetch_dec", 30600, remainders, old_value, a - 1, got = Kokkos::atomic_fetch_dec(p)) \
  ROW("dec_fetch", 30600, remainders, new_value, a - 1, got = Kokkos::atomic_dec_fetch(p)) \
  ROW("dec", 30600, remainders, nothing, a - 1, Kokkos::atomic_dec(p)) \
  ROW("load", 30600, any, old_value, a, got = Kokkos::atomic_load(p)) \
  ROW("store", 30600, any, nothing, b, Kokkos::atomic_store(p, b)) \
  ROW("exchange", 0, any, old_value, b, got = Kokkos::atomic_exchange(p, b)) \
  ROW("compare_exchange", 0, any, old_value, a == c ? b : a, got = Kokkos::atomic_compare_exchange(p, c, b)) \
  ROW("compare_exchange.unequal", 0, any, old_value, a == b ? c : a, got = Kokkos::atomic_compare_exchange(p, b, c))
// clang-format on

template <class T>
KOKKOS_FUNCTION constexpr bool has_operation(Domain domain) {
  if (std::is_integral_v<T>) return true;
  return domain <= (std::is_floating_point_v<T> ? Domain::ordered : Domain::products);
}

struct AtomicRow {
  const char* name;
  int since;
  Domain domain;
  Returns returns;
};
#define GPUKIT_ATOMIC_ROW(name, since, domain, returns, ...) \
  {name, since, Domain::domain, Returns::returns},
constexpr AtomicRow atomic_rows[] = {GPUKIT_ATOMICS(GPUKIT_ATOMIC_ROW)};

template <class T>
KOKKOS_FUNCTION T atomically(int row, T* p, T b, T c) {
  T got{};
#define GPUKIT_ATOMIC_CALL(name, since, domain, returns, result, ...) \
  if constexpr (has_operation<T>(Domain::domain)) {                   \
    if (row == 0) {                                                   \
      GPUKIT_SINCE(since, __VA_ARGS__);                               \
    }                                                                 \
  }                                                                   \
  --row;
  GPUKIT_ATOMICS(GPUKIT_ATOMIC_CALL)
  return got;
}

template <class T>
T serially(int row, T a, T b, T c) {
#define GPUKIT_ATOMIC_RESULT(name, since, domain, returns, result, ...) \
  if constexpr (has_operation<T>(Domain::domain)) {                     \
    if (row == 0) return static_cast<T>(result);                        \
  }                                                                     \
  --row;
  GPUKIT_ATOMICS(GPUKIT_ATOMIC_RESULT)
  return a;
}

/// All the items of a slot have one operand, so that their order does not matter.
struct AtomicOperands {
  AtomicOperands(Probe& probe, Domain domain, DType dtype, int slots, bool is_contended)
      : start(probe.any("start", slots, dtype)), operand(probe.any("operand", slots, dtype)) {
    if (domain == Domain::any || domain == Domain::ordered || domain == Domain::bits) return;
    const bool is_real = traits_of(dtype).kind == NumberKind::real;
    const int bits = is_real ? traits_of(dtype).digits : 8 * size_of(dtype);
    // Whole numbers that are so short that no result overflows, or is rounded.
    const auto shorten = [&](Number value) {
      return std::trunc(
          std::fmod(value, std::ldexp(1.0L, domain == Domain::products ? bits / 2 - 1 : bits - 3)));
    };
    const bool has_sign = lowest_of(dtype) < 0;
    for (int slot = 0; slot < slots; ++slot) {
      Number &a = start[slot], &b = operand[slot];
      if (domain != Domain::shifts) a = shorten(a);
      b = domain == Domain::shifts ? probe.between(0, bits - 1) : shorten(b);
      if (domain == Domain::sums && is_contended) b = probe.between(1, 3);
      if (domain == Domain::products && is_contended) b = has_sign ? -1 : 3;
      if (domain == Domain::quotients && is_real)
        b = is_contended ? -1 : std::ldexp(-1.0, probe.between(-3, 3));
      if (b == 0 && (domain == Domain::quotients || domain == Domain::remainders)) b = 1;
    }
    probe.note("start, shortened", start);
    probe.note("operand, shortened", operand);
  }

  Numbers start, operand;
};

template <class T>
T element_at(const Numbers& numbers, int i) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(numbers[i]);
  } else {
    return T(static_cast<double>(numbers[2 * i]), static_cast<double>(numbers[2 * i + 1]));
  }
}

template <class T>
void append(Numbers& numbers, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    numbers.push_back(Number(value));
  } else {
    numbers.insert(numbers.end(), {value.real(), value.imag()});
  }
}

template <class T>
struct AtomicKernel {
  KOKKOS_FUNCTION void operator()(int i) const {
    const int slot = i % slots;
    for (int round = 0; round < rounds; ++round)
      returned[i] = atomically(row, &held[slot], operand[slot], first[slot]);
  }
  int row, slots;
  T *held, *returned;
  const T *operand, *first;
  int rounds = 1;
};

/// A complex element is two numbers of the type `Lane`.
template <class Exec, class T, class Lane = T>
void check_atomic_on(Probe& probe, int row) {
  constexpr int lanes = std::is_same_v<T, Lane> ? 1 : 2;
  const bool is_contended = probe.flag("contended");
  const int n = is_contended ? probe.n + 2 : probe.n;
  // On a GPU, more items in a slot would retry for minutes.
  const int slots =
      is_contended ? probe.pick("slots", 1, std::min(3, n / 2)) + n / 256 : std::max(n, 1);
  const AtomicRow& described = atomic_rows[row];
  AtomicOperands drawn(probe, described.domain, dtype_for<Lane>(), slots * lanes, is_contended);
  // Powers of -i stay small.
  if (lanes == 2 && is_contended && described.domain == Domain::products) {
    for (int slot = 0; slot < slots; ++slot) drawn.operand[2 * slot] = 0;
  }
  T* held = reinterpret_cast<T*>(probe.put<Lane>(drawn.start));
  T* returned = reinterpret_cast<T*>(probe.put<Lane>(filled(n * lanes)));
  AtomicKernel<T> kernel{row,
                         slots,
                         held,
                         returned,
                         reinterpret_cast<T*>(probe.put<Lane>(drawn.operand)),
                         reinterpret_cast<T*>(probe.put<Lane>(drawn.start))};
  launch<Exec>(n, kernel);

  const Numbers got = probe.get(returned);
  Numbers last, all_got, all_expected;
  for (int slot = 0; slot < slots; ++slot) {
    const T b = element_at<T>(drawn.operand, slot), c = element_at<T>(drawn.start, slot);
    T a = c;
    Numbers own_got, own_expected;
    for (int i = slot; i < n; i += slots) {
      const T before = std::exchange(a, serially(row, a, b, c));
      if (described.returns == Returns::nothing) continue;
      for (int k = 0; k < lanes; ++k) own_got.push_back(got[i * lanes + k]);
      append(own_expected, described.returns == Returns::old_value ? before : a);
    }
    append(last, a);
    for (const Number value : sorted(own_got)) all_got.push_back(value);
    for (const Number value : sorted(own_expected)) all_expected.push_back(value);
  }
  probe.expect("slots", probe.get(held), last);
  probe.expect("the sorted results", all_got, all_expected);

  // One thread may end so few items before another begins, and then no update can be lost.
  constexpr int updates_in_a_race = 2048;
  const bool counts_updates =
      described.domain != Domain::any && described.domain != Domain::ordered;
  if (!is_contended || !counts_updates || probe.backend().concurrency < 2) return;
  kernel.rounds = updates_in_a_race / n + 1;
  launch<Exec>(n, kernel);
  Numbers raced;
  for (int slot = 0; slot < slots; ++slot) {
    const T b = element_at<T>(drawn.operand, slot), c = element_at<T>(drawn.start, slot);
    T a = element_at<T>(last, slot);
    for (int left = (n - slot + slots - 1) / slots * kernel.rounds; left > 0; --left)
      a = serially(row, a, b, c);
    append(raced, a);
  }
  probe.expect("slots after a long race", probe.get(held), raced);
}

template <class Exec>
void check_atomic(Probe& probe, int row) {
  const Domain domain = atomic_rows[row].domain;
  const std::initializer_list<TypedCheck> types = {
    {"i32", true, check_atomic_on<Exec, int>},
    {"u32", true, check_atomic_on<Exec, unsigned>},
    {"i64", true, check_atomic_on<Exec, std::int64_t>},
    {"u64", true, check_atomic_on<Exec, std::uint64_t>},
    {"f32", has_operation<float>(domain), check_atomic_on<Exec, float>},
    {"f64", has_operation<double>(domain), check_atomic_on<Exec, double>},
// Before this, most operations do not compile on other widths.
#if KOKKOS_VERSION >= 30500
    {"i8", true, check_atomic_on<Exec, std::int8_t>},
    {"i16", true, check_atomic_on<Exec, std::int16_t>},
    {"c128", has_operation<Kokkos::complex<double>>(domain),
     check_atomic_on<Exec, Kokkos::complex<double>, double>},
#endif
  };
  check_on_a_type(probe, row, types);
}

// `cell` is an element of a View with the trait Atomic, or an `int`.
// clang-format off
#define GPUKIT_OPERATORS(ROW) \
  ROW("assign", (cell = b, 0)) \
  ROW("add", cell += b) \
  ROW("sub", cell -= b) \
  ROW("mul", cell *= b) \
  ROW("div", cell /= b) \
  ROW("mod", cell %= b) \
  ROW("and", cell &= b) \
  ROW("or", cell |= b) \
  ROW("xor", cell ^= b) \
  ROW("lshift", cell <<= b) \
  ROW("rshift", cell >>= b) \
  ROW("inc", ++cell) \
  ROW("dec", --cell) \
  ROW("post_inc", cell++) \
  ROW("post_dec", cell--) \
  ROW("read", (cell + b) * (cell - b) + (cell < b) + 2 * (cell >= b) + 4 * (cell == b))
// clang-format on

template <class Cell>
KOKKOS_FUNCTION int apply_operator(int row, Cell&& cell, int b) {
#define GPUKIT_OPERATOR(name, ...) \
  if (row-- == 0) return __VA_ARGS__;
  GPUKIT_OPERATORS(GPUKIT_OPERATOR)
  return 0;
}

template <class Exec>
void check_atomic_view(Probe& probe, int row) {
  Numbers cells = probe.whole("cells", probe.n, -99, 99), results;
  const int b = probe.pick("operand", 1, 9);
  const Kokkos::View<int*, Exec, Kokkos::MemoryTraits<Kokkos::Atomic>> view(probe.put<int>(cells),
                                                                            probe.n);
  int* out = probe.put<int>(filled(probe.n));
  launch<Exec>(
      probe.n, KOKKOS_LAMBDA(int i) { out[i] = apply_operator(row, view(i), b); });
  for (Number& value : cells) {
    auto cell = static_cast<int>(value);
    results.push_back(apply_operator(row, cell, b));
    value = cell;
  }
  probe.expect("cells", probe.get(view.data()), cells);
  probe.expect("results", probe.get(out), results);
}

struct Atomics {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const AtomicRow& row : atomic_rows) add_row(rows, row.name, row.since, check_atomic<Exec>);
#define GPUKIT_OPERATOR_NAME(name, ...) "view." name,
    for (const char* name : {GPUKIT_OPERATORS(GPUKIT_OPERATOR_NAME)})
      add_row(rows, name, 30500 GPUKIT_SINCE(30500, , check_atomic_view<Exec>));
    return rows;
  }
};

const RegisterTable<Atomics> atomics("check.atomic", "Every atomic operation, on 1 to 16 bytes",
                                     300);

}  // namespace gpukit::tables
