// Vector forms where they are valid, and the C library's functions elsewhere.
#include "gpukit/simd/math.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/math.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>
// Per-target headers must follow the one above.
#include <hwy/contrib/math/math-inl.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// The highest power's coefficient comes first.
template <class T, std::size_t N>
HWY_INLINE Vector<T> polynomial(Vector<T> x, const std::array<T, N>& coefficients) {
  Vector<T> value = splat(coefficients[0]);
#pragma GCC unroll 12
  for (std::size_t k = 1; k < N; ++k) value = hn::MulAdd(value, x, splat(coefficients[k]));
  return value;
}

// The coefficients minimise the largest relative error, which is under a tenth of an ULP.

template <class T>
struct ExpTerms;

template <>
struct ExpTerms<float> {
  static constexpr float ln2_head = 0x1.62e4p-1F;
  static constexpr float ln2_tail = 1.42860682e-06F;
  static constexpr std::array<float, 7> series{
      0.0013814551F, 0.008368736F, 0.04166839F, 0.16666521F, 0.49999994F, 1, 1};
};

template <>
struct ExpTerms<double> {
  static constexpr double ln2_head = 0x1.62e42fep-1;
  static constexpr double ln2_tail = 1.8206359985041462e-09;
  static constexpr std::array<double, 12> series{2.5000136948849328e-08,
                                                 2.763028843054918e-07,
                                                 2.755758635094208e-06,
                                                 2.4801492994685113e-05,
                                                 0.00019841269506361292,
                                                 0.0013888888943721885,
                                                 0.008333333333494675,
                                                 0.04166666666652985,
                                                 0.16666666666666413,
                                                 0.5000000000000011,
                                                 1,
                                                 1};
};

/// (log(1 + f) - f) / f^2, for f within 1/3 of 0.
constexpr std::array<float, 9> log_series{-0.12948409F, 0.14004777F,  -0.12167286F,
                                          0.14001156F,  -0.16682296F, 0.20010749F,
                                          -0.24999718F, 0.3333321F,   -0.5F};

template <class T>
constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;

// Each function says which arguments its vector form gets right. NaN is never among them.

template <class T>
struct Sine {
  static HWY_INLINE auto valid(Vector<T> x) { return hn::Abs(x) <= splat<T>(39000); }
  static HWY_INLINE Vector<T> vector(Vector<T> x) {
    // Highway's own handling of the sign turns -0 into 0.
    return hn::Xor(hn::Sin(Tag<T>(), hn::Abs(x)), hn::And(x, hn::SignBit(Tag<T>())));
  }
  static T scalar(T x) { return std::sin(x); }
};

template <class T>
struct Exponential {
  static constexpr T limit = sizeof(T) == 4 ? 87 : 706;
  static HWY_INLINE auto valid(Vector<T> x) { return hn::Abs(x) <= splat(limit); }
  /// 2^n exp(r), where x = n log 2 + r. The head of log 2 is short, so n times it is exact.
  static HWY_INLINE Vector<T> vector(Vector<T> x) {
    constexpr T head = ExpTerms<T>::ln2_head;
    constexpr T tail = ExpTerms<T>::ln2_tail;
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    const Vector<T> rounder = splat<T>(std::int64_t{3} << (fraction_bits<T> - 1));
    const Vector<T> rounded = hn::MulAdd(x, splat(std::numbers::log2e_v<T>), rounder);
    const Vector<T> n = rounded - rounder;
    const Vector<T> r = hn::NegMulAdd(n, splat(tail), hn::NegMulAdd(n, splat(head), x));
    const Tag<hwy::MakeUnsigned<T>> bits;
    return hn::BitCast(Tag<T>(), hn::BitCast(bits, polynomial(r, ExpTerms<T>::series)) +
                                     hn::ShiftLeft<fraction_bits<T>>(hn::BitCast(bits, rounded)));
  }
  static T scalar(T x) { return std::exp(x); }
};

template <class T>
struct Logarithm {
  using Limits = std::numeric_limits<T>;
  static HWY_INLINE auto valid(Vector<T> x) {
    return hn::And(x >= splat(Limits::min()), x <= splat(Limits::max()));
  }
  /// For floats n log 2 + log(1 + f), where x = 2^n (1 + f), which needs no division.
  static HWY_INLINE Vector<T> vector(Vector<T> x) {
    if constexpr (std::is_same_v<T, float>) {
      const auto bits = hn::BitCast(Tag<std::int32_t>(), x);
      const auto n =
          hn::ShiftRight<fraction_bits<T>>(bits - splat(std::bit_cast<std::int32_t>(2.0F / 3)));
      const Vector<T> f =
          hn::BitCast(Tag<T>(), bits - hn::ShiftLeft<fraction_bits<T>>(n)) - splat(1.0F);
      return hn::MulAdd(hn::ConvertTo(Tag<T>(), n), splat(std::numbers::ln2_v<T>),
                        hn::MulAdd(polynomial(f, log_series), f * f, f));
    } else {
      return hn::Log(Tag<T>(), x);
    }
  }
  static T scalar(T x) { return std::log(x); }
};

/// Only the invalid lanes go to the C library, so a result never depends on its neighbours.
template <class Function, class T>
HWY_NOINLINE void evaluate_mixed(T* values) {
  const Vector<T> x = load(values);
  const auto valid = Function::valid(x);
  const Vector<T> fast = Function::vector(hn::IfThenElse(valid, x, splat<T>(1)));
  const auto is_valid = to_array<T>(hn::IfThenElseZero(valid, splat<T>(1)));
  const auto results = to_array<T>(fast);
  for (std::int64_t lane = 0; lane < lanes<T>; ++lane) {
    values[lane] = is_valid[lane] != 0 ? results[lane] : Function::scalar(values[lane]);
  }
}

/// A core that is busy with arithmetic looks too few vectors ahead to hide a cache's latency.
template <class T>
HWY_INLINE void ask_for_group(const T* out, const T* x) {
  constexpr std::int64_t ahead_bytes = 1024;
  for (std::size_t at = 0; at < 4 * lanes<T> * sizeof(T); at += line_bytes) {
    read_ahead<Cache::first>(x, ahead_bytes + at);
    if (detail::is_intel) read_ahead<Cache::first>(out, ahead_bytes + at);
  }
}

template <template <class> class Function, class T>
struct WholeRange {
  HWY_INLINE Vector<T> operator()(Vector<T> x) const {
    if (HWY_LIKELY(hn::AllTrue(Tag<T>(), Function<T>::valid(x)))) return Function<T>::vector(x);
    auto values = to_array<T>(x);
    evaluate_mixed<Function<T>>(values.data());
    return load(values.data());
  }

  /// One test serves four vectors. With no call in the loop, the constants stay in registers.
  static HWY_NOINLINE std::int64_t write_valid(T* out, const T* x, std::int64_t i,
                                               std::int64_t end) {
    using F = Function<T>;
    constexpr std::int64_t width = lanes<T>;
    for (; i + 4 * width <= end; i += 4 * width) {
      ask_for_group(out + i, x + i);
      const Vector<T> in[] = {load_once(x + i), load_once(x + i + width),
                              load_once(x + i + 2 * width), load_once(x + i + 3 * width)};
      const auto valid = hn::And(hn::And(F::valid(in[0]), F::valid(in[1])),
                                 hn::And(F::valid(in[2]), F::valid(in[3])));
      if (HWY_UNLIKELY(!hn::AllTrue(Tag<T>(), valid))) break;
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) hn::Store(F::vector(in[k]), Tag<T>(), out + i + k * width);
    }
    return i;
  }

  HWY_INLINE std::int64_t write_groups(T* out, const T* x, std::int64_t i, std::int64_t end) const {
    constexpr std::int64_t four = 4 * lanes<T>;
    while ((i = write_valid(out, x, i, end)) + four <= end) {
#pragma GCC unroll 1
      for (const std::int64_t next = i + four; i < next; i += lanes<T>) {
        hn::Store((*this)(load(x + i)), Tag<T>(), out + i);
      }
    }
    return i;
  }
};

struct SquareRoot {
  template <class V>
  HWY_INLINE V operator()(V x) const {
    return hn::Sqrt(x);
  }

#if HWY_TARGET == HWY_AVX3
  // The divider is no wider for AVX-512, so the multipliers take a share of the vectors.

  /// From 14 bits, by Newton's method. Nearly always the nearest value to the root.
  template <class T>
  static HWY_INLINE Vector<T> estimate(Vector<T> x) {
    Vector<T> inverse;
    if constexpr (std::is_same_v<T, float>) {
      inverse = hn::ApproximateReciprocalSqrt(x);
    } else {
      inverse = Vector<T>{_mm512_rsqrt14_pd(x.raw)};
    }
    Vector<T> root = x * inverse;
    Vector<T> slope = inverse * splat<T>(0.5);
    const Vector<T> error = hn::NegMulAdd(root, slope, splat<T>(0.5));
    root = hn::MulAdd(root, error, root);
    slope = hn::MulAdd(slope, error, slope);
    for (std::size_t step = 0; step < sizeof(T) / 4; ++step) {
      root = hn::MulAdd(hn::NegMulAdd(root, root, x), slope, root);
    }
    return root;
  }

  /// Tuckerman's test: with u the gap below `root`, |x - root^2| < root u proves that it is the
  /// nearest value. Zeros, infinities, NaN and negative arguments fail it.
  template <class T>
  static HWY_INLINE auto is_nearest(Vector<T> root, Vector<T> x) {
    using Bits = hwy::MakeUnsigned<T>;
    constexpr Bits unit = Bits{1} << fraction_bits<T>;
    const Vector<Bits> below =
        hn::BitCast(Tag<Bits>(), root) - splat<Bits>(1 + fraction_bits<T> * unit);
    const Vector<T> gap = hn::BitCast(Tag<T>(), hn::And(below, splat<Bits>(~(unit - 1))));
    return hn::Abs(hn::NegMulAdd(root, root, x)) < root * gap;
  }

  template <class T>
  static HWY_INLINE std::int64_t write_groups(T* out, const T* x, std::int64_t i,
                                              std::int64_t end) {
    constexpr std::int64_t width = lanes<T>;
    constexpr int divided = sizeof(T) == 4 ? 2 : 1;
    for (; i + 4 * width <= end; i += 4 * width) {
      ask_for_group(out + i, x + i);
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) {
        const Vector<T> in = load_once(x + i + k * width);
        Vector<T> root = k < divided ? hn::Sqrt(in) : estimate<T>(in);
        if (HWY_UNLIKELY(k >= divided && !hn::AllTrue(Tag<T>(), is_nearest<T>(root, in)))) {
          root = hn::Sqrt(in);
        }
        hn::Store(root, Tag<T>(), out + i + k * width);
      }
    }
    return i;
  }
#endif
};

template <class T>
void sin(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, WholeRange<Sine, T>{}, x);
}

template <class T>
void exp(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, WholeRange<Exponential, T>{}, x);
}

template <class T>
void log(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, WholeRange<Logarithm, T>{}, x);
}

template <class T>
void sqrt(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, SquareRoot{}, x);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void sin(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(sin<T>)(out, x, n, store);
}

template <class T>
void exp(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(exp<T>)(out, x, n, store);
}

template <class T>
void log(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(log<T>)(out, x, n, store);
}

template <class T>
void sqrt(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(sqrt<T>)(out, x, n, store);
}

GPUKIT_INSTANTIATE_REAL(sin);
GPUKIT_INSTANTIATE_REAL(exp);
GPUKIT_INSTANTIATE_REAL(log);
GPUKIT_INSTANTIATE_REAL(sqrt);

}  // namespace gpukit::simd
#endif
