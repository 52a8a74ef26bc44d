// check.bits: bit manipulation against <bit>, on each unsigned width.
#include <bit>

#include "workloads/tables/table.hpp"

// clang-format off
#define GPUKIT_BITS(ROW) \
  ROW(countl_zero, x) \
  ROW(countl_one, x) \
  ROW(countr_zero, x) \
  ROW(countr_one, x) \
  ROW(popcount, x) \
  ROW(has_single_bit, x) \
  ROW(bit_ceil, T(x / 2)) \
  ROW(bit_floor, x) \
  ROW(bit_width, x) \
  ROW(rotl, x, shift) \
  ROW(rotr, x, shift) \
  ROW(byteswap, x)
// clang-format on

namespace gpukit::tables {

#if KOKKOS_VERSION >= 40100
template <class T>
KOKKOS_FUNCTION T bits_by_kokkos(int row, T x, int shift) {
#define GPUKIT_BITS_CALL(f, ...)                 \
  if (row-- == 0) return Kokkos::f(__VA_ARGS__); \
  if (row-- == 0) return Kokkos::Experimental::f##_builtin(__VA_ARGS__);
  GPUKIT_BITS(GPUKIT_BITS_CALL)
  return static_cast<T>(Kokkos::bit_cast<std::make_signed_t<T>>(x));
}

template <class T>
T bits_by_std(int row, T x, int shift) {
  using namespace std;
  const auto byteswap = [](T value) {
    std::uint64_t swapped = 0;
    for (std::size_t k = 0; k < sizeof(T); ++k) swapped = swapped << 8 | (value >> 8 * k & 0xff);
    return static_cast<T>(swapped);
  };
#define GPUKIT_BITS_RESULT(f, ...) \
  if ((row -= 2) < 0) return f(__VA_ARGS__);
  GPUKIT_BITS(GPUKIT_BITS_RESULT)
  return x;
}

template <class Exec, class T>
void check_bits_on(Probe& probe, int row) {
  Numbers values = probe.any("x", probe.n, dtype_for<T>());
  const int shift = probe.pick("shift", -70, 70),
            up = probe.pick("x shifted by", 0, 8 * sizeof(T) - 1) * probe.between(0, 1);
  const T flipped = probe.flag("x inverted") ? T(~T(0)) : T(0);
  Numbers expected;
  for (Number& value : values) {
    const T bits = T(static_cast<std::uint64_t>(value) << up) ^ flipped;
    value = bits;
    expected.push_back(bits_by_std(row, bits, shift));
  }
  probe.note("so x", values);
  const T* x = probe.put<T>(values);
  T* out = probe.put<T>(filled(probe.n));
  launch<Exec>(
      probe.n, KOKKOS_LAMBDA(int i) { out[i] = bits_by_kokkos(row, x[i], shift); });
  probe.expect("out", probe.get(out), expected);
}

template <class Exec>
void check_bits(Probe& probe, int row) {
  check_on_a_type(probe, row,
                  {{"u8", true, check_bits_on<Exec, std::uint8_t>},
                   {"u16", true, check_bits_on<Exec, std::uint16_t>},
                   {"u32", true, check_bits_on<Exec, std::uint32_t>},
                   {"u64", true, check_bits_on<Exec, std::uint64_t>}});
}
#endif

struct Bits {
  template <class Exec>
  static Rows rows() {
    Rows rows;
#define GPUKIT_BITS_NAMES(f, ...) #f, #f "_builtin",
    for (const char* name : {GPUKIT_BITS(GPUKIT_BITS_NAMES) "bit_cast"}) {
      rows.push_back({name, 40100, GPUKIT_SINCE(40100, check_bits<Exec>, int(rows.size()))});
    }
    return rows;
  }
};

const RegisterTable<Bits> bit_table("check.bits", "Bit manipulation, on each unsigned width", 100);

}  // namespace gpukit::tables
