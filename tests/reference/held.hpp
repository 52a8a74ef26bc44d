// Arrays on the host, for testing the reference without a harness.
#pragma once

#include <cstdint>
#include <vector>

#include "gpukit/reference/expectation.hpp"

namespace gpukit::reference {

template <class T>
Storage storage_of(std::vector<T>& values, const Extents& shape) {
  return {dtype_of<T>(), dense_placement(shape), reinterpret_cast<std::byte*>(values.data())};
}

template <class T>
Storage storage_of(std::vector<T>& values) {
  return storage_of(values, {static_cast<std::int64_t>(values.size())});
}

template <class T>
std::vector<T> values_of(const Source& source) {
  std::vector<T> values(element_count(source.shape));
  generate(source, 0, static_cast<std::int64_t>(values.size()), values.data());
  return values;
}

/// Runs `kernel`, from a vector to a vector, through the passes until one fails.
template <class T, class Kernel>
Validation judge(const Expectation& passes, const Extents& shape, const Kernel& kernel) {
  Validation found;
  for (const Pass& pass : passes) {
    const Source input{dtype_of<T>(), shape, pass.inputs, 7};
    auto output = kernel(values_of<T>(input));
    const bool is_shaped = std::ssize(output) == element_count(shape);
    found = pass.check({{input}, is_shaped ? storage_of(output, shape) : storage_of(output)});
    if (found.mismatches > 0) break;
  }
  return found;
}

}  // namespace gpukit::reference
