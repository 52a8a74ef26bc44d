// check.simd: the SIMD types of Kokkos's native width, lane by lane against scalars.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "workloads/tables/table.hpp"

#if KOKKOS_VERSION >= 40200
#include <Kokkos_SIMD.hpp>
#endif

// `a`, `b` and `c` are vectors in the first expression, and one lane of each in the second. There
// `all` is the lanes of `a`, and `chosen` those that are less than `b`'s.
// clang-format off
#define GPUKIT_LANES(ROW, name, since, types, ...) ROW(name, since, types, (__VA_ARGS__), (__VA_ARGS__))
#define GPUKIT_MASK(ROW, name, ...) ROW(name, 40200, all, simd::condition(__VA_ARGS__, b, c), (__VA_ARGS__) ? b : c)
#define GPUKIT_OF_LANE(ROW, f, types) ROW(#f, 40200, types, Kokkos::f(a), std::f(a))
#define GPUKIT_SIMD(ROW) \
  GPUKIT_LANES(ROW, "add", 40200, all, a + b) \
  GPUKIT_LANES(ROW, "subtract", 40200, all, a - b) \
  GPUKIT_LANES(ROW, "multiply", 40200, all, a * b) \
  GPUKIT_LANES(ROW, "divide", 40200, reals, a / (b * b + b * b + c * c * c * c)) \
  GPUKIT_LANES(ROW, "negate", 40200, all, -a) \
  GPUKIT_LANES(ROW, "assign", 40600, all, (void)(a += b), (void)(a *= c), a -= b) \
  ROW("shift_left", 40200, integers, a << 3, a * 8) \
  ROW("shift_right", 40200, integers, a >> 3, std::floor(a / 8)) \
  ROW("broadcast", 40200, all, V(a[0]), all[0]) \
  GPUKIT_MASK(ROW, "equal", a == b) \
  GPUKIT_MASK(ROW, "not_equal", a != b) \
  GPUKIT_MASK(ROW, "less", a < b) \
  GPUKIT_MASK(ROW, "less_equal", a <= b) \
  GPUKIT_MASK(ROW, "greater", a > b) \
  GPUKIT_MASK(ROW, "greater_equal", a >= b) \
  GPUKIT_MASK(ROW, "mask.and", (a < b) && (a < c)) \
  GPUKIT_MASK(ROW, "mask.or", (a < b) || (a < c)) \
  GPUKIT_MASK(ROW, "mask.not", !(a < b)) \
  ROW("all_of", 40200, all, V(T(simd::all_of(a < b))), chosen.size() == all.size()) \
  ROW("any_of", 40200, all, V(T(simd::any_of(a < b))), !chosen.empty()) \
  ROW("none_of", 40200, all, V(T(simd::none_of(a < b))), chosen.empty()) \
  GPUKIT_OF_LANE(ROW, abs, all) \
  GPUKIT_OF_LANE(ROW, floor, reals) \
  GPUKIT_OF_LANE(ROW, ceil, reals) \
  GPUKIT_OF_LANE(ROW, trunc, reals) \
  GPUKIT_OF_LANE(ROW, cbrt, reals) \
  GPUKIT_OF_LANE(ROW, exp, reals) \
  GPUKIT_OF_LANE(ROW, sin, reals) \
  ROW("round", 40200, reals, Kokkos::round(a), std::nearbyint(a)) \
  ROW("sqrt", 40200, reals, Kokkos::sqrt(Kokkos::abs(a)), std::sqrt(std::abs(a))) \
  ROW("log", 40200, reals, Kokkos::log(c * c), std::log(c * c)) \
  ROW("min", 40200, reals, Kokkos::min(a, b), std::min(a, b)) \
  ROW("max", 40200, reals, Kokkos::max(a, b), std::max(a, b)) \
  ROW("copysign", 40200, reals, Kokkos::copysign(a, c), std::copysign(a, c)) \
  ROW("fma", 40200, reals, Kokkos::fma(a, b, c), a * b + c) \
  ROW("reduce", 40600, all, V(simd::reduce(a, std::plus<>())), sum_of(all)) \
  ROW("reduce_min", 40600, all, V(simd::reduce_min(a)), sorted(all).front()) \
  ROW("reduce_max", 40600, all, V(simd::reduce_max(a)), sorted(all).back()) \
  ROW("reduce_min.masked", 50000, all, unless_neutral(simd::reduce_min(a, a < b), highest), chosen.empty() ? unwritten : sorted(chosen).front()) \
  ROW("reduce_max.masked", 50000, all, unless_neutral(simd::reduce_max(a, a < b), lowest), chosen.empty() ? unwritten : sorted(chosen).back()) \
  ROW("load.masked", 40200, all, masked_load(from_c, a < b), a < b ? c : 0) \
  ROW("store.masked", 40200, all, masked_store(c, to, a < b), a < b ? c : unwritten) \
  ROW("gather", 50100, all, gather(from_c), c) \
  ROW("scatter.masked", 50100, all, masked_scatter(c, to, a < b), a < b ? c : unwritten)
// clang-format on

namespace gpukit::tables {

enum class LaneTypes { all, reals, integers };

struct SimdRow {
  const char* name;
  int since;
};
#define GPUKIT_SIMD_ROW(name, since, types, ...) {name, since},
constexpr SimdRow simd_rows[] = {GPUKIT_SIMD(GPUKIT_SIMD_ROW)};

#if KOKKOS_VERSION >= 40200
namespace simd = Kokkos::Experimental;

#if KOKKOS_VERSION >= 40600
template <class T>
using Simd = simd::simd<T>;
#else
template <class T>
using Simd = simd::native_simd<T>;
#endif

// Not every instruction set has every operator: AVX2's 32-bit integers cannot be negated.
#define GPUKIT_IF_IT_HAS(types, ...)                                              \
  if constexpr (LaneTypes::types !=                                               \
                (std::is_integral_v<T> ? LaneTypes::reals : LaneTypes::integers)) \
    if constexpr (requires(V a, const V b, const V c, const T* from_c, T* to) {   \
                    store(__VA_ARGS__, to);                                       \
                  })

template <class T>
struct SimdKernel {
  using V = Simd<T>;
  using Mask = typename V::mask_type;
  static constexpr T lowest = std::numeric_limits<T>::lowest();
  static constexpr T highest = std::numeric_limits<T>::max();

  /// A reduction of no lanes gives that end of the type, or an infinity beyond it.
  static KOKKOS_FUNCTION V unless_neutral(T value, T end) {
    return V((end < 0 ? value <= end : value >= end) ? T(unwritten) : value);
  }

#if KOKKOS_VERSION >= 50000
  static KOKKOS_FUNCTION V load(const T* from) { return V(from, simd::simd_flag_default); }
  static KOKKOS_FUNCTION void store(const V& value, T* to) {
    simd::simd_unchecked_store(value, to, simd::simd_flag_default);
  }
  static KOKKOS_FUNCTION V masked_load(const T* from, const Mask& mask) {
    return simd::simd_partial_load(from, mask, simd::simd_flag_default);
  }
  static KOKKOS_FUNCTION V masked_store(const V& value, T* to, const Mask& mask) {
    simd::simd_partial_store(value, to, mask, simd::simd_flag_default);
    return load(to);
  }
#else
  static KOKKOS_FUNCTION V load(const T* from) {
    V value;
    value.copy_from(from, simd::element_aligned_tag());
    return value;
  }
  static KOKKOS_FUNCTION void store(const V& value, T* to) {
    value.copy_to(to, simd::element_aligned_tag());
  }
  static KOKKOS_FUNCTION V masked_load(const T* from, const Mask& mask) {
    V value(T(0));
    where(mask, value).copy_from(from, simd::element_aligned_tag());
    return value;
  }
  static KOKKOS_FUNCTION V masked_store(const V& value, T* to, const Mask& mask) {
    where(mask, value).copy_to(to, simd::element_aligned_tag());
    return load(to);
  }
#endif

#if KOKKOS_VERSION >= 50100
  /// No lane's place is its own number, so that a call which ignores its indices shows.
  struct Places {
    KOKKOS_FUNCTION std::int32_t operator()(std::size_t lane) const {
      return static_cast<std::int32_t>(3 * V::size() - 2 * lane - 1);
    }
  };
  using Indices = simd::basic_simd<std::int32_t, typename V::abi_type>;
  using Array = Kokkos::Array<T, 3 * V::size()>;

  static KOKKOS_FUNCTION Array at_places(const T* lanes) {
    Array wide{};
    for (int lane = 0; lane < int(V::size()); ++lane) wide[Places()(lane)] = lanes[lane];
    return wide;
  }
  static KOKKOS_FUNCTION V gather(const T* from) {
    Array wide = at_places(from);
    return simd::unchecked_gather_from<V>(wide, Indices(Places()));
  }
  static KOKKOS_FUNCTION V masked_scatter(const V& value, T* to, const Mask& mask) {
    Array wide = at_places(to);
    simd::unchecked_scatter_to(value, wide, typename Indices::mask_type(mask), Indices(Places()));
    for (int lane = 0; lane < int(V::size()); ++lane) to[lane] = wide[Places()(lane)];
    return load(to);
  }
#endif

  KOKKOS_FUNCTION void operator()(int i) const {
    const T* from_c = x[2] + i * V::size();
    T* to = out + i * V::size();
    V a = load(x[0] + i * V::size());
    const V b = load(x[1] + i * V::size()), c = load(from_c);
    int row = which;
#define GPUKIT_SIMD_CALL(name, since, types, by_kokkos, by_std)                               \
  GPUKIT_SINCE(since, GPUKIT_IF_IT_HAS(types, by_kokkos) if (row == 0) store(by_kokkos, to);) \
  --row;
    GPUKIT_SIMD(GPUKIT_SIMD_CALL)
  }

  static bool has(int row) {
#define GPUKIT_SIMD_HAS(name, since, types, by_kokkos, by_std)                       \
  GPUKIT_SINCE(since, GPUKIT_IF_IT_HAS(types, by_kokkos) if (row == 0) return true;) \
  --row;
    GPUKIT_SIMD(GPUKIT_SIMD_HAS)
    return false;
  }

  int which;
  const T* x[3];
  T* out;
};

Number lane_by_std(int row, Number a, Number b, Number c, const Numbers& all,
                   const Numbers& chosen) {
#define GPUKIT_SIMD_RESULT(name, since, types, by_kokkos, by_std) \
  if (row-- == 0) return by_std;
  GPUKIT_SIMD(GPUKIT_SIMD_RESULT)
  return 0;
}

template <class Exec, class T>
void check_simd_on(Probe& probe, int row) {
  const int width = Simd<T>::size(), n = probe.n * width;
  Numbers x[] = {probe.whole("a", n, -40, 40), probe.whole("b", n, -40, 40),
                 probe.whole("c", n, 1, 40)};
  for (int i = 0; i < n; ++i) {
    if (probe.between(0, 3) == 0) x[1][i] = x[0][i];
    if (probe.between(0, 1) == 0) x[2][i] = -x[2][i];
    // Quarters, and for 64 bits a few values that need both halves.
    for (Numbers& values : x) values[i] /= std::is_integral_v<T> ? 1 : 4;
    if (std::is_same_v<T, std::int64_t> && probe.between(0, 3) == 0) x[0][i] *= 0x123456789;
  }
  probe.note("a as used", x[0]);
  probe.note("b as used", x[1]);
  const SimdKernel<T> kernel{
      row, {probe.put<T>(x[0]), probe.put<T>(x[1]), probe.put<T>(x[2])}, probe.put<T>(filled(n))};
  launch<Exec>(probe.n, kernel);

  Numbers expected;
  for (int first = 0; first < n; first += width) {
    const Numbers all = slice(x[0], first, first + width);
    Numbers chosen;
    for (int i = first; i < first + width; ++i) {
      if (x[0][i] < x[1][i]) chosen.push_back(x[0][i]);
    }
    for (int i = first; i < first + width; ++i)
      expected.push_back(lane_by_std(row, x[0][i], x[1][i], x[2][i], all, chosen));
  }
  const Numbers got = probe.get(kernel.out);
  probe.expect("out", got, expected, {16.0L * std::numeric_limits<T>::epsilon()});
  std::replace(expected.begin(), expected.end(), unwritten, 0);
  open_defect(probe,
              width == 1 && simd_rows[row].name == std::string("scatter.masked") && got == expected,
              "a masked scatter of a scalar SIMD type writes 0 where its mask is false");
}

template <class Exec>
void check_simd(Probe& probe, int row) {
  check_on_a_type(probe, row,
                  {{"f32", SimdKernel<float>::has(row), check_simd_on<Exec, float>},
                   {"f64", SimdKernel<double>::has(row), check_simd_on<Exec, double>},
                   {"i32", SimdKernel<std::int32_t>::has(row), check_simd_on<Exec, std::int32_t>},
                   {"i64", SimdKernel<std::int64_t>::has(row), check_simd_on<Exec, std::int64_t>}});
}
#endif

struct Simds {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const SimdRow& row : simd_rows) {
      rows.push_back(
          {row.name, row.since, GPUKIT_SINCE(40200, check_simd<Exec>, int(rows.size()))});
    }
    return rows;
  }
};

const RegisterTable<Simds> simds("check.simd", "The SIMD types of the native width", 30);

}  // namespace gpukit::tables
