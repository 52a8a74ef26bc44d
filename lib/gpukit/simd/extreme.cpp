// The smallest and the largest element, and where they are.
#include "gpukit/simd/reduce.hpp"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/extreme.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/orders.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

template <class Order, class T>
HWY_INLINE void take_pair(Extremes<T>& so_far, Vector<T> a, Vector<T> b) {
  so_far.best = Order::of(so_far.best, Order::of(a, b));
  if constexpr (is_real<T>) so_far.sum = so_far.sum + (a + b);
  so_far.signs = Order::sign_of(so_far.signs, Order::sign_of(a, b));
}

/// Without `Signed`, a zero may have either sign, and the compiler drops the work on the signs.
template <class Order, bool Signed, class T>
HWY_NOINLINE T extreme(const T* x, std::int64_t n) {
  constexpr std::int64_t width = lanes<T>;
  static_assert(read_streams == 4);
  // Seeing an element twice does no harm, so the last vector simply overlaps.
  const Vector<T> last = n < width ? load_first(x, n) : load(x + n - width);
  Extremes<T> chain[read_streams]{};
  for (auto& extremes : chain) extremes = {last, last, last};
  const std::int64_t part = n / (2 * width * read_streams) * 2 * width;
  const Streams streams = streams_for<T>(read_streams, part, 2 * width);
  for (std::int64_t i = 0; i < part; i += 2 * width) {
    for (int k = 0; k < read_streams; ++k) {
      const T* pair = x + i * streams.spread + k * streams.gap;
      take_pair<Order>(chain[k], load_once(pair), load_once(pair + width));
    }
  }
  for (std::int64_t i = part * read_streams; i + width < n; i += width) {
    take_pair<Order>(chain[0], load(x + i), last);
  }
  if constexpr (is_real<T>) {
    const Vector<T> sum = (chain[0].sum + chain[1].sum) + (chain[2].sum + chain[3].sum);
    constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    if (!hn::AllFalse(Tag<T>(), hn::IsNaN(sum)) && find_first(x, n, nan) < n) return nan;
  }
  const T best = Order::template of_lanes<T>(
      Order::of(Order::of(chain[0].best, chain[1].best), Order::of(chain[2].best, chain[3].best)));
  if constexpr (Signed) {
    const Vector<T> signs = Order::sign_of(Order::sign_of(chain[0].signs, chain[1].signs),
                                           Order::sign_of(chain[2].signs, chain[3].signs));
    return std::copysign(best, Order::template of_lanes<T>(hn::CopySign(splat<T>(1), signs)));
  } else {
    return best;
  }
}

/// Finds the best block first, so that only that block is read twice.
template <class Order, class T>
std::int64_t locate_extreme(const T* x, std::int64_t n) {
  constexpr std::int64_t grain = 256 * lanes<T>;
  const std::int64_t block = (n / (32 * grain) + 1) * grain;
  T best = x[0];
  std::int64_t best_block = 0;
  for (std::int64_t begin = 0; begin < n && !std::isnan(best); begin += block) {
    const T candidate = extreme<Order, false>(x + begin, std::min(block, n - begin));
    if (std::isnan(candidate) || Order::beats(candidate, best)) {
      best = candidate;
      best_block = begin;
    }
  }
  return best_block + find_first(x + best_block, n - best_block, best);
}

/// Following the signs is free beyond the first-level cache. Within it, only a zero is worth it.
template <class Order, class T>
T extreme_value(const T* x, std::int64_t n) {
  if (!is_real<T> || n * sizeof(T) <= 48 << 10) {
    const T best = extreme<Order, false>(x, n);
    if (!is_real<T> || best != 0) return best;
  }
  return extreme<Order, is_real<T>>(x, n);
}

template <class T>
T minimum(const T* x, std::int64_t n) {
  return extreme_value<Least>(x, n);
}

template <class T>
T maximum(const T* x, std::int64_t n) {
  return extreme_value<Greatest>(x, n);
}

template <class T>
std::int64_t argmin(const T* x, std::int64_t n) {
  return locate_extreme<Least>(x, n);
}

template <class T>
std::int64_t argmax(const T* x, std::int64_t n) {
  return locate_extreme<Greatest>(x, n);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
T minimum(const T* x, std::int64_t n) {
  return GPUKIT_DISPATCH(minimum<T>)(x, n);
}

template <class T>
T maximum(const T* x, std::int64_t n) {
  return GPUKIT_DISPATCH(maximum<T>)(x, n);
}

template <class T>
std::int64_t argmin(const T* x, std::int64_t n) {
  return GPUKIT_DISPATCH(argmin<T>)(x, n);
}

template <class T>
std::int64_t argmax(const T* x, std::int64_t n) {
  return GPUKIT_DISPATCH(argmax<T>)(x, n);
}

GPUKIT_INSTANTIATE_ARITHMETIC(minimum);
GPUKIT_INSTANTIATE_ARITHMETIC(maximum);
GPUKIT_INSTANTIATE_ARITHMETIC(argmin);
GPUKIT_INSTANTIATE_ARITHMETIC(argmax);

}  // namespace gpukit::simd
#endif
