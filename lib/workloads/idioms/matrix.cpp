// The matrix that several idioms work on, and the sums of its rows.
#include "workloads/idioms/matrix.hpp"

#include <numeric>

namespace gpukit::idioms {

Sides sides_of(const Declaration& declaration) {
  // An empty matrix may still have one huge side.
  const Extents& shape = declaration.spec().shape;
  if (std::max({Index{count_of(declaration)}, shape[0], shape[1]}) > Index{1} << 28) {
    throw Unsupported("the idioms take sides of at most 2^28");
  }
  return {static_cast<int>(shape[0]), static_cast<int>(shape[1])};
}

void expect_row_sums(Declaration& declaration, double* x, double* sums) {
  const Sides sides = sides_of(declaration);
  set_reference(declaration, [=](const HostViews& host) {
    const double* row = &host(x);
    double* out = &host(sums);
    for (int i = 0; i < sides.rows; ++i, row += sides.columns) {
      out[i] = std::accumulate(row, row + sides.columns, 0.0);
    }
  });
  set_raw_kernel(declaration, [=] {
    for (int i = 0; i < sides.rows; ++i) {
      double sum = 0;
      for (int j = 0; j < sides.columns; ++j) sum += x[i * sides.columns + j];
      sums[i] = sum;
    }
  });
}

}  // namespace gpukit::idioms
