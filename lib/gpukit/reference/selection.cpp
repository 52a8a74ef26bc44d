// Expects the number and the indices of the elements above zero.
#include <numeric>

#include "gpukit/reference/folds.hpp"
#include "gpukit/reference/lines.hpp"

namespace gpukit::reference {
namespace {

struct Positives {
  using Term = std::uint8_t;
  using State = std::int64_t;

  const Source& input;

  void load(std::int64_t first, std::int64_t n, Term* flags) const {
    Block block;
    generate(input, first, n, block.bytes);
    visit_lane(input.dtype, [&](auto zero) {
      const auto* lanes = reinterpret_cast<const decltype(zero)*>(block.bytes);
      if (lane_count(input.dtype) == 1) {
        std::transform(lanes, lanes + n, flags, [](auto lane) { return lane > 0; });
      } else {
        for (std::int64_t i = 0; i < n; ++i) flags[i] = lanes[2 * i] > 0;
      }
    });
  }
  static void add(State& count, Term flag, std::int64_t) { count += flag; }
  static void join(State& count, State later) { count += later; }
};

Pattern selectable(const Fold& fold, double density) {
  const std::int64_t count = element_count(fold.shape);
  Pattern pattern = pattern_of(fold.values, fold.dtype, count, 0);
  pattern.positive_share = density;
  if (density == 0 || density == 1) return pattern;
  // Zeros tell > from >=, and selected ends show a range that is cut short.
  pattern = with_two_planted(pattern, count, 0);
  pattern.planted.insert(pattern.planted.end(), {{0, 1}, {count - 1, 1}});
  return pattern;
}

/// For each task of elements, how many are selected before it; and last, how many in all.
std::vector<std::int64_t> selected_before(const Positives& positives, std::int64_t count) {
  std::vector<std::int64_t> before((count + task_size - 1) / task_size + 1);
  parallel_ranges(count, task_size, [&](std::int64_t begin, std::int64_t end) {
    for_each_block(begin, end, [&](std::int64_t first, std::int64_t n) {
      std::uint8_t flags[block_size];
      positives.load(first, n, flags);
      before[begin / task_size + 1] += std::accumulate(flags, flags + n, 0);
    });
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  return before;
}

Validation check_indices(const Evidence& seen) {
  const Positives positives{seen.inputs.at(0)};
  const std::int64_t count = element_count(positives.input.shape);
  const std::vector<std::int64_t> before = selected_before(positives, count);
  const std::int64_t found = element_count(seen.output.placement.shape);

  Tally counted(DType::i64);
  counted.require(found == before.back(), "count", std::to_string(found),
                  std::to_string(before.back()));
  if (found != before.back()) return counted.found();

  const auto check_task = [&](std::int64_t begin, std::int64_t end, Tally& tally) {
    std::int64_t next = before[begin / task_size];
    for_each_block(begin, end, [&](std::int64_t first, std::int64_t n) {
      std::uint8_t flags[block_size];
      std::int64_t expected[block_size];
      std::int64_t got[block_size];
      positives.load(first, n, flags);
      std::int64_t selected = 0;
      for (std::int64_t i = 0; i < n; ++i) {
        expected[selected] = first + i;
        selected += flags[i];
      }
      read_lanes(seen.output, next, selected, got);
      for (std::int64_t i = 0; i < selected; ++i) tally.compare(next + i, got[i], expected[i]);
      next += selected;
    });
  };
  Validation validation = check_ranges(count, task_size, counted, check_task);
  ++validation.checked;  // The count.
  return validation;
}

}  // namespace

Expectation count_positive(const Fold& fold) {
  const auto check = [fold](const Evidence& seen) {
    const auto judge = [&](std::int64_t first, std::int64_t n, const auto* counts, Tally& tally) {
      std::int64_t got[block_size];
      read_lanes(seen.output, first, n, got);
      for (std::int64_t i = 0; i < n; ++i) tally.compare(first + i, got[i], counts[i]);
    };
    const Positives positives{seen.inputs.at(0)};
    return LineWalker<Positives>(positives, Lines::of(fold.shape, fold.dim, 1))
        .fold(Tally(seen.output.dtype), judge);
  };
  const Pass mixed{"", selectable(fold, 0.5), check};
  if (fold.values != Values::ordinary) return {mixed};
  // A lost element changes the count only if it was positive.
  return {{"all positive", selectable(fold, 1), check}, mixed};
}

Expectation find_positive(const Fold& fold, double density) {
  return {{"", selectable(fold, density), check_indices}};
}

}  // namespace gpukit::reference
