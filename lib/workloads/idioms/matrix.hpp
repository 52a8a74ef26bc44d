// The matrix that several idioms work on, and the sums of its rows.
#pragma once

#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {

struct Sides {
  int rows;
  int columns;
};

Sides sides_of(const Declaration& declaration);

template <class Exec>
auto matrix_input(Bench<Exec, double>& bench) {
  return bench.input("x", view_of<double**, Kokkos::LayoutRight>(bench.shape()),
                     whole_numbers(1, 1000));
}

/// The reference and the raw variant.
void expect_row_sums(Declaration& declaration, double* x, double* sums);

}  // namespace gpukit::idioms
