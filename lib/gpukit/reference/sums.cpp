// Expects sums and products, as reductions and as scans.
#include <algorithm>
#include <cmath>

#include "gpukit/reference/folds.hpp"
#include "gpukit/reference/lines.hpp"

namespace gpukit::reference {
namespace {

constexpr Tolerance sum_tolerance{8, "eps*sum|x|"};
constexpr Tolerance product_tolerance{32, "eps"};
constexpr Tolerance quotient_tolerance{2, "eps"};

/// How one pass's result is worked out and judged.
struct Arithmetic {
  Fold fold;
  bool multiplies = false;
  bool averages = false;
  std::optional<Prefix> prefix = {};
  Tolerance tolerance = {};
};

template <class T>
T wrapping_product(T a, T b) {
  using Ring = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  return static_cast<T>(static_cast<Ring>(a) * static_cast<Ring>(b));
}

/// A term is the product of all the inputs at one position.
template <class T>
struct Terms {
  using Term = T;
  const std::vector<Source>& inputs;

  void load(std::int64_t first, std::int64_t n, T* terms) const {
    generate_lanes(inputs.at(0), first, n, terms);
    for (std::size_t k = 1; k < inputs.size(); ++k) {
      T factors[block_size];
      generate_lanes(inputs[k], first, n, factors);
      for (std::int64_t i = 0; i < n; ++i) terms[i] = wrapping_product(terms[i], factors[i]);
    }
  }
};

/// Keeps the rounding error of every addition, which doubles the precision of a `double`.
struct RealSum : Terms<double> {
  struct State {
    double high = 0;
    double low = 0;
    double magnitude = 0;
    double value() const { return std::isfinite(high) ? high + low : high; }
  };

  static void add(State& state, double term, std::int64_t) {
    const double sum = state.high + term;
    const double added = sum - state.high;
    state.low += (state.high - (sum - added)) + (term - added);
    state.high = sum;
    state.magnitude += std::abs(term);
  }

  static void join(State& state, const State& later) {
    const double magnitude = state.magnitude + later.magnitude;
    add(state, later.high, 0);
    state.low += later.low;
    state.magnitude = magnitude;
  }

  /// A start value is in every partial sum, so it is rounded again and again.
  static State start(const Prefix& prefix, std::int64_t length) {
    return {prefix.init, 0, std::abs(prefix.init) * std::sqrt(length)};
  }
};

struct IntegerSum : Terms<std::int64_t> {
  struct State {
    std::uint64_t total = 0;
    std::int64_t value() const { return total; }
  };
  static void add(State& state, std::int64_t term, std::int64_t) { state.total += term; }
  static void join(State& state, const State& later) { state.total += later.total; }
  static State start(const Prefix& prefix, std::int64_t) {
    return {static_cast<std::uint64_t>(prefix.integer_init)};
  }
};

/// All but a few factors are -1, so a `double` is wide enough.
template <class T>
struct Product : Terms<T> {
  struct State {
    T total = 1;
    T value() const { return total; }
  };
  static void add(State& state, T term, std::int64_t) {
    state.total = wrapping_product(state.total, term);
  }
  static void join(State& state, const State& later) { add(state, later.total, 0); }
  static State start(const Prefix& prefix, std::int64_t) {
    return {std::is_integral_v<T> ? static_cast<T>(prefix.integer_init)
                                  : static_cast<T>(prefix.init)};
  }
};

template <class State>
void judge_reals(const Arithmetic& arithmetic, const Storage& output, std::int64_t first,
                 std::int64_t n, const State* states, Tally& tally) {
  const double divisor = arithmetic.averages ? arithmetic.fold.line_length() : 1;
  const double epsilon = epsilon_of(output.dtype) / divisor;
  const double smallest = smallest_of(output.dtype);
  const bool by_terms = arithmetic.tolerance.unit == std::string_view(sum_tolerance.unit);
  double got[block_size];
  double expected[block_size];
  double steps[block_size];
  read_lanes(output, first, n, got);
  for (std::int64_t i = 0; i < n; ++i) {
    const double value = states[i].value();
    double scale = std::abs(value);
    if constexpr (std::is_same_v<State, RealSum::State>) {
      if (by_terms) scale = states[i].magnitude;
    }
    expected[i] = arithmetic.averages ? value / divisor : value;
    if (2 * std::abs(expected[i]) < smallest) expected[i] = 0;  // As the output's type rounds it.
    steps[i] = std::max(epsilon * scale, smallest);
  }
  tally.compare(first, n, got, expected, steps);
}

template <class Operation>
Validation check_with(const Arithmetic& arithmetic, const Evidence& seen) {
  using State = typename Operation::State;
  const DType dtype = seen.output.dtype;
  const std::int64_t lanes = lane_count(dtype);
  const Lines lines = Lines::of(arithmetic.fold.shape, arithmetic.fold.dim, lanes);
  const auto judge = [&](std::int64_t first, std::int64_t n, const State* states, Tally& tally) {
    if constexpr (std::is_integral_v<typename Operation::Term>) {
      std::int64_t got[block_size];
      read_lanes(seen.output, first, n, got);
      for (std::int64_t i = 0; i < n; ++i) tally.compare(first + i, got[i], states[i].value());
    } else {
      judge_reals(arithmetic, seen.output, first, n, states, tally);
    }
  };

  const Operation operation{{seen.inputs}};
  const LineWalker<Operation> walker(operation, lines);
  const Tally empty(dtype, arithmetic.tolerance);
  if (!arithmetic.prefix) return walker.fold(empty, judge);
  const auto start = [&](std::int64_t column) {
    const bool imaginary = column % lanes == 1;
    return imaginary ? State{} : Operation::start(*arithmetic.prefix, lines.length);
  };
  return walker.scan(start, arithmetic.prefix->exclusive, empty, judge);
}

Pass pass_of(const char* name, const Pattern& inputs, Arithmetic arithmetic, Tolerance tolerance) {
  arithmetic.tolerance = tolerance;
  return {name, inputs, [arithmetic](const Evidence& seen) {
            if (is_floating(seen.output.dtype)) {
              return arithmetic.multiplies ? check_with<Product<double>>(arithmetic, seen)
                                           : check_with<RealSum>(arithmetic, seen);
            }
            return arithmetic.multiplies ? check_with<Product<std::int64_t>>(arithmetic, seen)
                                         : check_with<IntegerSum>(arithmetic, seen);
          }};
}

/// Non-zero integers of random sign. Their partial sums wander like the square root of their
/// number, and stay 16 standard deviations below where a `float` would round or an `int64` wrap.
Pattern exactly_summable(const Arithmetic& arithmetic, int degree) {
  const Fold& fold = arithmetic.fold;
  const bool in_reals = is_floating(fold.dtype) || arithmetic.averages;
  const double headroom = (in_reals ? 20 : 58) - std::log2(fold.line_length() + 1) / 2;
  return {Pattern::Spread::whole, 0, headroom / degree, is_unsigned(fold.dtype) ? 1 : 0.5};
}

Expectation sum_passes(const Arithmetic& arithmetic, int degree) {
  const Fold& fold = arithmetic.fold;
  Pattern reals = pattern_of(fold.values, fold.dtype, element_count(fold.shape), degree);
  // A mean of subnormals of either sign would be too near 0 to be told from it.
  if (arithmetic.averages && fold.values == Values::tiny) reals.positive_share = 1;
  if (fold.values != Values::ordinary) return {pass_of("", reals, arithmetic, sum_tolerance)};

  Expectation passes;
  const double init = arithmetic.prefix ? arithmetic.prefix->init : 0;
  if (!is_floating(fold.dtype) || (init == std::floor(init) && std::abs(init) <= 0x1p20)) {
    passes.push_back(pass_of("exact", exactly_summable(arithmetic, degree), arithmetic,
                             arithmetic.averages ? quotient_tolerance : Tolerance{}));
  }
  if (is_floating(fold.dtype)) {
    // With terms of one sign, the error of a running `float` total grows past the limit. The array
    // library promises better than that, and Kokkos does not.
    if (fold.promise == Promise::array_library && lane_type(fold.dtype) == DType::f32) {
      reals.positive_share = 1;
    }
    passes.push_back(pass_of("rounding", reals, arithmetic, sum_tolerance));
  }
  return passes;
}

/// All -1, so that a lost factor flips the sign, with a few of `others` in each line and at both
/// ends of the array. No order of multiplication can overflow.
Pattern factors_among(const Fold& fold, const std::vector<double>& others) {
  Pattern pattern{Pattern::Spread::whole, 0, 1, 0, std::min(0.5, 6. / fold.line_length()), others};
  pattern.planted = {{0, others.front()}, {element_count(fold.shape) - 1, others.back()}};
  return pattern;
}

Expectation product_passes(const Arithmetic& arithmetic) {
  const Fold& fold = arithmetic.fold;
  const auto unusual = pattern_of(fold.values, fold.dtype, element_count(fold.shape), 1).planted;
  if (!is_floating(fold.dtype)) return {pass_of("", factors_among(fold, {-2}), arithmetic, {})};

  const double init = arithmetic.prefix ? std::abs(arithmetic.prefix->init) : 0;
  if (init != 0 && (init < 0x1p-40 || init > 0x1p40)) {
    throw Unsupported("with this init, whether a product overflows would depend on its order");
  }
  Pattern exact = factors_among(fold, {-2, -0.5});
  if (fold.values != Values::ordinary) {
    exact.planted = unusual;
    return {pass_of("", exact, arithmetic, {})};
  }
  const Pattern reals = factors_among(fold, {-1.7, 0.6, -0.9, 1.3, -0.7, 1.1});
  return {pass_of("exact", exact, arithmetic, {}),
          pass_of("rounding", reals, arithmetic, product_tolerance)};
}

}  // namespace

Expectation sum(const Fold& fold) { return sum_passes({fold}, 1); }

Expectation mean(const Fold& fold) {
  if (fold.line_length() == 0) throw Unsupported("no elements have no mean");
  return sum_passes({.fold = fold, .averages = true}, 1);
}

Expectation dot(const Fold& fold) { return sum_passes({fold}, 2); }

Expectation product(const Fold& fold) { return product_passes({.fold = fold, .multiplies = true}); }

Expectation prefix_sum(const Fold& fold, const Prefix& prefix) {
  return sum_passes({.fold = fold, .prefix = prefix}, 1);
}

Expectation prefix_product(const Fold& fold, const Prefix& prefix) {
  return product_passes({.fold = fold, .multiplies = true, .prefix = prefix});
}

}  // namespace gpukit::reference
