// Expects reductions, scans and selections.
#pragma once

#include <cstdint>
#include <optional>

#include "gpukit/reference/expectation.hpp"
#include "gpukit/reference/values.hpp"

namespace gpukit::reference {

/// What is folded. A reduction's output has one element for each line, in row-major order.
struct Fold {
  DType dtype = DType::f32;
  Extents shape;
  std::optional<int> dim = {};  ///< Absent: the whole array, in row-major order.
  Values values = Values::ordinary;
  Promise promise = Promise::kokkos;

  std::int64_t line_length() const { return dim ? shape[*dim] : element_count(shape); }
};

struct Prefix {
  bool exclusive = false;
  double init = 0;                ///< The start value of a real scan,
  std::int64_t integer_init = 0;  ///< and of an integer one.
};

Expectation sum(const Fold& fold);
Expectation mean(const Fold& fold);
Expectation dot(const Fold& fold);
Expectation product(const Fold& fold);
Expectation prefix_sum(const Fold& fold, const Prefix& prefix);
Expectation prefix_product(const Fold& fold, const Prefix& prefix);

enum class Extreme { minimum, maximum };
Expectation extreme_value(const Fold& fold, Extreme extreme);
Expectation extreme_index(const Fold& fold, Extreme extreme);

/// How many elements are above 0. A complex number counts by its real part.
Expectation count_positive(const Fold& fold);

/// The ascending indices of the elements above 0, which are about `density` of all.
Expectation find_positive(const Fold& fold, double density);

}  // namespace gpukit::reference
