// Expects minima and maxima, and their positions.
#include <cmath>
#include <limits>

#include "gpukit/reference/folds.hpp"
#include "gpukit/reference/lines.hpp"

namespace gpukit::reference {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

struct Search {
  Fold fold;
  Extreme extreme;
  bool wants_index;
};

template <class T>
struct Best {
  using Term = T;
  struct State {
    T value = 0;
    std::int64_t position = -1;  ///< The first extreme among the numbers, if there is a number.
    std::int64_t first_nan = -1;
  };

  const Source& input;
  bool greatest;

  void load(std::int64_t first, std::int64_t n, T* terms) const {
    generate_lanes(input, first, n, terms);
  }
  bool beats(T a, T b) const { return greatest ? a > b : a < b; }
  void add(State& state, T term, std::int64_t position) const {
    if (std::isnan(term)) {
      if (state.first_nan < 0) state.first_nan = position;
    } else if (state.position < 0 || beats(term, state.value)) [[unlikely]] {
      state.value = term;
      state.position = position;
    }
  }
  void join(State& state, const State& later) const {
    if (later.position >= 0) add(state, later.value, later.position);
    if (state.first_nan < 0) state.first_nan = later.first_nan;
  }
};

/// Judges the answer for one line.
template <class T>
class ExtremeJudge {
 public:
  using State = typename Best<T>::State;

  ExtremeJudge(const Search& search, const Best<T>& best, const Lines& lines)
      : lenient_(search.fold.promise == Promise::kokkos), best_(best), lines_(lines) {
    identity_ = visit_lane(best.input.dtype, [&](auto zero) {
      using Limits = std::numeric_limits<decltype(zero)>;
      return static_cast<T>(best.greatest ? Limits::lowest() : Limits::max());
    });
  }

  void value(std::int64_t line, T got, const State& state, Tally& tally) const {
    if constexpr (std::is_integral_v<T>) {
      tally.compare(line, got, state.value);
    } else if (lenient_ && keeps_identity(state) &&
               (got == identity_ || best_.beats(identity_, got))) {
      tally.accept(1);
    } else {
      const bool skipped_nan = lenient_ && !std::isnan(got) && state.position >= 0;
      const bool is_nan = state.first_nan >= 0 && !skipped_nan;
      tally.compare(line, got, is_nan ? std::nan("") : state.value, 1);
    }
  }

  void index(std::int64_t line, std::int64_t got, const State& state, Tally& tally) const {
    if (lenient_ && (keeps_identity(state) || holds_an_extreme(line, got, state))) {
      tally.accept(1);
    } else {
      tally.compare(line, got, state.first_nan >= 0 ? state.first_nan : state.position);
    }
  }

 private:
  /// A Kokkos reducer starts from an identity, which is finite in some versions, and keeps it if no
  /// element is better.
  bool keeps_identity(const State& state) const {
    return state.position < 0 || !best_.beats(state.value, identity_);
  }

  bool holds_an_extreme(std::int64_t line, std::int64_t position, const State& state) const {
    if (position < 0 || position >= lines_.length) return false;
    const std::int64_t row = line / lines_.inner * lines_.length + position;
    T value;
    best_.load(row * lines_.inner + line % lines_.inner, 1, &value);
    return value == state.value || std::isnan(value);
  }

  bool lenient_;
  const Best<T>& best_;
  Lines lines_;
  T identity_;
};

template <class T>
Validation check_search(const Search& search, const Evidence& seen) {
  const Best<T> best{seen.inputs.at(0), search.extreme == Extreme::maximum};
  const Lines lines = Lines::of(search.fold.shape, search.fold.dim, 1);
  const ExtremeJudge<T> judge(search, best, lines);
  const auto judge_block = [&](std::int64_t first, std::int64_t n, const auto* states,
                               Tally& tally) {
    if (search.wants_index) {
      std::int64_t got[block_size];
      read_lanes(seen.output, first, n, got);
      for (std::int64_t i = 0; i < n; ++i) judge.index(first + i, got[i], states[i], tally);
    } else {
      T got[block_size];
      read_lanes(seen.output, first, n, got);
      for (std::int64_t i = 0; i < n; ++i) judge.value(first + i, got[i], states[i], tally);
    }
  };
  return LineWalker<Best<T>>(best, lines).fold(Tally(seen.output.dtype), judge_block);
}

Expectation search_passes(const Search& search) {
  const Fold& fold = search.fold;
  if (fold.line_length() == 0) throw Unsupported("no elements have no minimum or maximum");
  const auto check = [search](const Evidence& seen) {
    return is_floating(search.fold.dtype) ? check_search<double>(search, seen)
                                          : check_search<std::int64_t>(search, seen);
  };
  const double direction = search.extreme == Extreme::maximum ? 1 : -1;
  const std::int64_t count = element_count(fold.shape);
  if (fold.values == Values::infinite) {
    return {{"", {.sprinkled_share = 1, .sprinkled = {-direction * endless}}, check}};
  }
  if (fold.values != Values::ordinary) {
    return {{"", pattern_of(fold.values, fold.dtype, count, 0), check}};
  }

  // An extreme tests only the element that holds it, so it is put where kernels lose elements.
  const Pattern ordinary = ordinary_values(fold.dtype, 1);
  const double beyond = is_floating(fold.dtype) ? 1.1 : std::ldexp(1.5, ordinary.high);
  const auto planted = [&](const std::vector<std::int64_t>& indices) {
    Pattern pattern = ordinary;
    for (const std::int64_t index : indices) pattern.planted.push_back({index, direction * beyond});
    return pattern;
  };
  // With every value on the far side of zero, a fold that starts from zero shows.
  Pattern one_sided = ordinary;
  one_sided.positive_share = direction > 0 ? 0 : 1;
  return {{"extreme first", planted({0}), check},
          {"extreme last", planted({count - 1}), check},
          {"extreme in the tail", planted({(count - 1) / 16 * 16}), check},
          {"one sign", one_sided, check}};
}

}  // namespace

Expectation extreme_value(const Fold& fold, Extreme extreme) {
  return search_passes({fold, extreme, false});
}

Expectation extreme_index(const Fold& fold, Extreme extreme) {
  return search_passes({fold, extreme, true});
}

}  // namespace gpukit::reference
