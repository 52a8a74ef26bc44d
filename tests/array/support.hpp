// What the array tests share: the backend, the kernel paths, and arrays with a model on the host.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "gpukit/array/array.hpp"

namespace gpukit::test {

using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;
using Indices = std::vector<Index>;
using Rng = std::mt19937_64;

template <class T>
using Vector = std::vector<T>;

/// Runs the body with the shortcuts, with the shortcuts and streaming stores, and without either.
void on_every_path(detail::FunctionRef<void()> body);

/// The same, but only with the shortcuts.
void on_host_paths(detail::FunctionRef<void()> body);

/// The message of the `Error` that the body throws, or "no error".
doctest::String error_of(detail::FunctionRef<void()> body);

#define CHECK_ERROR(expression, text) \
  CHECK(error_of([&] { (void)(expression); }) == doctest::Contains(text))

Index between(Rng& rng, Index low, Index high);

/// Of rank 1 to 6, with sizes from 0 to enough for several threads, often skinny.
Indices random_extents(Rng& rng);

/// One of the dimensions, or `all_dims`.
int random_dim(Rng& rng, const Indices& extents);

/// Where a strided array lies in a buffer.
struct Placement {
  Indices extents;
  Indices strides;
  Index origin = 0;
  Index buffer_size = 0;

  /// Of every element in the buffer, in row-major order, by plain counting.
  Indices offsets() const;
  std::string describe() const;
};

/// Dense, pitched, stepped, reversed or permuted, at an odd place in its buffer.
Placement random_placement(Rng& rng, const Indices& extents);

/// The row-major positions of each line along `dim`, for each lane in row-major order.
Vector<Indices> lines_of(const Indices& extents, int dim);

/// A buffer of small random integers on the backend, and what it should hold.
template <class T>
struct Modelled {
  Modelled(Rng& rng, Index size) : model(size) {
    for (T& value : model) value = static_cast<T>(static_cast<int>(rng() % 201) - 100);
    buffer = from_host(Exec(), model);
  }

  Span<T> span(const Placement& place) const {
    return wrap(Exec(), buffer.data() + place.origin, place.extents, place.strides);
  }

  Vector<T> values(const Placement& place) const {
    Vector<T> result;
    for (const Index offset : place.offsets()) result.push_back(model[offset]);
    return result;
  }

  void expect(const Placement& place, const Vector<T>& values) {
    auto value = values.begin();
    for (const Index offset : place.offsets()) model[offset] = *value++;
  }

  /// Over the whole buffer, so that stray writes show too.
  bool matches() const { return to_host(buffer) == model; }

  Vector<T> model;
  Array<T, Exec> buffer;
};

template <class T>
Vector<T> counting(Index size, T first) {
  Vector<T> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace gpukit::test
