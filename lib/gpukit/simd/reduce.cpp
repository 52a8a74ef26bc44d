// Sums, dot products and products, in independent accumulators.
#include "gpukit/simd/reduce.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/reduce.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// What results are combined in.
template <class T>
using Total = Wrapping<Wide<T>>;

// A fold says how to take in a vector (`step`) or one element (`term`), how results combine (`Op`),
// how many `accumulators` keep two loads a cycle busy, how many `steps` one may take before it
// loses accuracy or overflows, and in how many `parts` its inputs are read. Parts of up to
// `bytes_in_turns` take turns in one stream.

template <class T>
using SumLane = std::conditional_t<is_real<T>, T,
                                   std::conditional_t<sizeof(T) < 4, std::int32_t, std::uint64_t>>;

template <class T, class L = SumLane<T>>
struct Sum {
  using Op = Plus;
  using Result = Total<T>;
  using Lane = L;
  static constexpr std::int64_t steps = is_real<T> ? 32 : sizeof(T) < 4 ? 1 << 12 : 1 << 30;
  static constexpr int accumulators = 8;
  static constexpr int parts = read_streams;
  static constexpr std::size_t bytes_in_turns = 16 << 10;
  const T* x;

  HWY_INLINE Vector<Lane> step(Vector<Lane> so_far, std::int64_t i) const {
    return so_far + load_as<Lane>(x + i);
  }
  Result term(std::int64_t i) const { return static_cast<Result>(x[i]); }
};

template <class T, class L = SumLane<T>>
struct Dot {
  using Op = Plus;
  using Result = Total<T>;
  using Lane = L;
  static constexpr std::int64_t steps = Sum<T>::steps;
  static constexpr int accumulators = 4;
  static constexpr int parts = read_streams / 2;
  static constexpr std::size_t bytes_in_turns = 128 << 10;
  const T* x;
  const T* y;

  HWY_INLINE Vector<Lane> step(Vector<Lane> so_far, std::int64_t i) const {
    const Vector<Lane> a = load_as<Lane>(x + i);
    const Vector<Lane> b = load_as<Lane>(y + i);
    if constexpr (std::is_same_v<T, std::int32_t>) {
      const Tag<T> halves;
      const auto product = hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
      return so_far + hn::BitCast(Tag<Lane>(), product);
    } else {
      return multiply_add(a, b, so_far);
    }
  }
  Result term(std::int64_t i) const {
    return static_cast<Result>(x[i]) * static_cast<Result>(y[i]);
  }
};

template <class T>
struct Product {
  using Op = Times;
  using Result = Total<T>;
  using Lane = Total<T>;
  static constexpr std::int64_t steps = 64;
  static constexpr int accumulators = 8;
  static constexpr int parts = 1;
  const T* x;

  HWY_INLINE Vector<Lane> step(Vector<Lane> so_far, std::int64_t i) const {
    return so_far * load_as<Lane>(x + i);
  }
  Result term(std::int64_t i) const { return static_cast<Result>(x[i]); }
};

/// The elements of each part that one step of all accumulators takes.
template <class Fold>
constexpr std::int64_t stride = lanes<typename Fold::Lane> * Fold::accumulators / Fold::parts;

/// A run is as much of each part as the accumulators may take.
template <class Fold>
constexpr std::int64_t run_length = Fold::steps * stride<Fold>;

template <class Fold, class Result = typename Fold::Result>
HWY_INLINE Result fold_in_order(const Fold& fold, Result result, std::int64_t i, std::int64_t end) {
  for (; i < end; ++i) result = typename Fold::Op{}(result, fold.term(i));
  return result;
}

template <class Fold, class Lane = typename Fold::Lane, class Result = typename Fold::Result>
HWY_INLINE Result fold_lanes(Vector<Lane> vector) {
  constexpr typename Fold::Op op;
  if constexpr (std::is_same_v<Lane, float>) {
    return hn::GetLane(hn::SumOfLanes(Tag<Lane>(), vector));
  } else {
    Result result = Fold::Op::template identity<Result>;
    for (const Lane lane : to_array<Lane>(vector)) result = op(result, static_cast<Result>(lane));
    return result;
  }
}

/// Folds the same whole number of strides in each of the parts.
template <class Fold, class Lane = typename Fold::Lane>
HWY_INLINE Vector<Lane> fold_vectors(const Fold& fold, std::int64_t i, std::int64_t end,
                                     Streams streams) {
  constexpr typename Fold::Op op;
  constexpr int accumulators = Fold::accumulators;
  constexpr int per_part = accumulators / Fold::parts;
  Vector<Lane> partial[accumulators];
  for (auto& vector : partial) vector = splat(Fold::Op::template identity<Lane>);
#pragma GCC unroll 1
  for (; i < end; i += stride<Fold>) {
    for (int k = 0; k < accumulators; ++k) {
      partial[k] = fold.step(
          partial[k], i * streams.spread + k / per_part * streams.gap + k % per_part * lanes<Lane>);
    }
  }
  const Vector<Lane> low = op(op(partial[0], partial[1]), op(partial[2], partial[3]));
  if constexpr (accumulators == 4) {
    return low;
  } else {
    return op(low, op(op(partial[4], partial[5]), op(partial[6], partial[7])));
  }
}

template <class Fold>
HWY_INLINE auto fold_run(const Fold& fold, std::int64_t i, std::int64_t end, Streams streams) {
  return fold_lanes<Fold>(fold_vectors(fold, i, end, streams));
}

/// Adds runs in a tree, so that even the error of a sum of doubles grows only with log(n).
template <class Fold, class Result = typename Fold::Result>
HWY_NOINLINE Result add_runs(const Fold fold, std::int64_t begin, std::int64_t end,
                             Streams streams) {
  constexpr std::int64_t run = run_length<Fold>;
  constexpr std::int64_t runs_in_a_leaf = 16;
  const std::int64_t runs = (end - begin + run - 1) / run;
  if (runs > runs_in_a_leaf) {
    const std::int64_t middle = begin + runs / 2 * run;
    const Result left = add_runs(fold, begin, middle, streams);
    return left + add_runs(fold, middle, end, streams);
  }
  Result result = Plus::identity<Result>;
  for (; begin < end; begin += run) {
    result += fold_run(fold, begin, std::min(begin + run, end), streams);
  }
  return result;
}

template <class Fold, class Lane = typename Fold::Lane>
HWY_NOINLINE typename Fold::Result add_all(const Fold fold, std::int64_t n) {
  const std::int64_t part = n / (stride<Fold> * Fold::parts) * stride<Fold>;
  std::int64_t i = part * Fold::parts;
  Vector<Lane> rest = splat(Plus::identity<Lane>);
  for (; i + lanes<Lane> <= n; i += lanes<Lane>) rest = fold.step(rest, i);
  const auto tail = fold_in_order(fold, fold_lanes<Fold>(rest), i, n);
  return tail + add_runs(fold, 0, part,
                         streams_for<Lane>(Fold::parts, part, stride<Fold>, Fold::bytes_in_turns));
}

/// The same for one run of at least a vector, which needs no tree and no call.
template <class Fold, class Lane = typename Fold::Lane>
HWY_INLINE typename Fold::Result add_short(const Fold& fold, std::int64_t n) {
  constexpr std::int64_t width = lanes<Lane>;
  constexpr std::int64_t step = stride<Fold> * Fold::parts;
  std::int64_t i = n & -step;
  Vector<Lane> total = fold_vectors(fold, 0, i / Fold::parts, {Fold::parts, stride<Fold>});
  if (HWY_UNLIKELY(i < n)) {
    const Vector<Lane> zero = splat(Plus::identity<Lane>);
    // The last vector overlaps the one before it.
    Vector<Lane> rest =
        hn::IfThenElse(hn::FirstN(Tag<Lane>(), -n & (width - 1)), zero, fold.step(zero, n - width));
#pragma GCC unroll 1
    for (; i + width < n; i += width) rest = fold.step(rest, i);
    total = total + rest;
  }
  return fold_lanes<Fold>(total);
}

/// Lanes of floats can overflow where a total in `double` does not, and are then replaced.
template <template <class, class> class Fold, class T, class... Pointers>
HWY_NOINLINE Wide<T> add_in_range(std::int64_t n, Pointers... inputs) {
  const auto total = add_all(Fold<T, SumLane<T>>{inputs...}, n);
  if constexpr (std::is_same_v<T, float>) {
    if (HWY_UNLIKELY(!std::isfinite(total))) return add_all(Fold<T, double>{inputs...}, n);
  }
  return static_cast<Wide<T>>(total);
}

/// More accumulators make a longer run, though fewer read the second-level cache a little faster.
template <class Fold>
struct WithLongRun : Fold {
  static constexpr int accumulators = 8;
};

template <template <class, class> class Fold, class T, class... Pointers>
HWY_INLINE Wide<T> add_up(std::int64_t n, Pointers... inputs) {
  using Quick = WithLongRun<Fold<T, SumLane<T>>>;
  constexpr std::int64_t longest =
      std::min<std::int64_t>(run_length<Quick> * Quick::parts, (64 << 10) / sizeof(T));
  if (HWY_LIKELY(n >= lanes<SumLane<T>> && n <= longest)) {
    const auto total = static_cast<Wide<T>>(add_short(Quick{{inputs...}}, n));
    if (HWY_LIKELY((!std::is_same_v<T, float>) || std::isfinite(total))) return total;
  }
  return add_in_range<Fold, T>(n, inputs...);
}

template <class T>
Wide<T> sum(const T* x, std::int64_t n) {
  return add_up<Sum, T>(n, x);
}

std::array<double, 2> sum_pairs(const double* x, std::int64_t n) {
  constexpr std::int64_t longest_leaf = 2048 * lanes<double> * read_streams;
  if (n > longest_leaf) {
    const std::int64_t half = n / 128 * 64;
    const std::array<double, 2> left = sum_pairs(x, half);
    const std::array<double, 2> right = sum_pairs(x + 2 * half, n - half);
    return {left[0] + right[0], left[1] + right[1]};
  }
  // Each part has two vectors, which together hold whole pairs even if a vector is one element.
  constexpr std::int64_t width = lanes<double>;
  const std::int64_t part = n / (width * read_streams) * 2 * width;
  const Streams streams = streams_for<double>(read_streams, part, 2 * width);
  Vector<double> partial[2 * read_streams];
  for (auto& vector : partial) vector = splat(-0.0);
  for (std::int64_t i = 0; i < part; i += 2 * width) {
    for (int k = 0; k < 2 * read_streams; ++k) {
      partial[k] = partial[k] + load(x + i * streams.spread + k / 2 * streams.gap + k % 2 * width);
    }
  }
  std::array<double, 2> sums{-0.0, -0.0};
  for (int half = 0; half < 2; ++half) {
    const auto totals = to_array<double>((partial[half] + partial[half + 2]) +
                                         (partial[half + 4] + partial[half + 6]));
    for (int lane = 0; lane < width; ++lane) sums[(half * width + lane) % 2] += totals[lane];
  }
  for (std::int64_t i = part * read_streams; i < 2 * n; ++i) sums[i % 2] += x[i];
  return sums;
}

template <class T>
Wide<T> dot(const T* x, const T* y, std::int64_t n) {
  return add_up<Dot, T>(n, x, y);
}

template <class T>
Wide<T> prod(const T* x, std::int64_t n) {
  using Fold = Product<T>;
  const Fold fold{x};
  const std::int64_t body = n / stride<Fold> * stride<Fold>;
  Total<T> result = 1;
  for (std::int64_t begin = 0; begin < body; begin += run_length<Fold>) {
    const std::int64_t end = std::min(begin + run_length<Fold>, body);
    const Total<T> run = fold_run(fold, begin, end, {1, 0});
    // One lane can overflow where the product in order does not, as in 1e9, 1e-9, 1e9, ...
    const bool settled =
        result == 0 ? std::isfinite(run) : std::isinf(result) && std::fabs(run) > 0;
    const bool trusted = !is_real<T> || std::isnormal(run) || settled;
    result = trusted ? result * run : fold_in_order(fold, result, begin, end);
  }
  return static_cast<Wide<T>>(fold_in_order(fold, result, body, n));
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
Wide<T> sum(const T* x, std::int64_t n) {
  return GPUKIT_DISPATCH(sum<T>)(x, n);
}

std::array<double, 2> sum_pairs(const double* x, std::int64_t n) {
  return GPUKIT_DISPATCH(sum_pairs)(x, n);
}

template <class T>
Wide<T> dot(const T* x, const T* y, std::int64_t n) {
  return GPUKIT_DISPATCH(dot<T>)(x, y, n);
}

template <class T>
Wide<T> prod(const T* x, std::int64_t n) {
  return GPUKIT_DISPATCH(prod<T>)(x, n);
}

GPUKIT_INSTANTIATE_SUMMABLE(sum);
GPUKIT_INSTANTIATE_ARITHMETIC(dot);
GPUKIT_INSTANTIATE_ARITHMETIC(prod);

}  // namespace gpukit::simd
#endif
