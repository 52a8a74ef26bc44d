// Compares an output with a formula, block by block.
#include "gpukit/reference/elementwise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include "gpukit/reference/tally.hpp"
#include "gpukit/reference/values.hpp"

namespace gpukit::reference {
namespace {

template <class T>
using SignedBits = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class T>
T ulp_at(T value) {
  using Limits = std::numeric_limits<T>;
  const auto exponent_bits = std::bit_cast<SignedBits<T>>(Limits::infinity());
  const auto lowest = std::bit_cast<SignedBits<T>>(Limits::min());
  const auto power = std::max(std::bit_cast<SignedBits<T>>(value) & exponent_bits, lowest);
  return std::bit_cast<T>(power) * Limits::epsilon();
}

/// The largest error in ULP; NaN if any value is not finite, or if a sign is wrong. The maximum is
/// taken over bit patterns, which keeps NaN and lets the loop vectorise.
template <class T>
T worst_error(const T* got, const T* expected, const T* scale, std::int64_t n) {
  using Bits = SignedBits<T>;
  Bits worst = 0;
  Bits signs = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    const T error = std::abs((got[i] - expected[i]) / ulp_at(scale[i]));
    worst = std::max(worst, std::bit_cast<Bits>(error));
    signs |= std::bit_cast<Bits>(got[i]) ^ std::bit_cast<Bits>(expected[i]);
  }
  return signs < 0 ? std::numeric_limits<T>::quiet_NaN() : std::bit_cast<T>(worst);
}

template <class T>
void compare_lanes(const T* got, const T* expected, const T* scale, std::int64_t first,
                   std::int64_t n, Tally& tally) {
  const double limit = *tally.found().tolerance;
  if (limit == 0 && std::memcmp(got, expected, n * sizeof(T)) == 0) return tally.accept(n);
  if constexpr (std::is_integral_v<T>) {
    for (std::int64_t i = 0; i < n; ++i) tally.compare(first + i, got[i], expected[i]);
  } else {
    if (const T worst = worst_error(got, expected, scale, n); limit > 0 && worst <= limit) {
      return tally.accept(n, worst);
    }
    // Where terms cancel, the sign of a zero depends on how they were rounded.
    const bool zero_is_signed = scale == expected;
    for (std::int64_t i = 0; i < n; ++i) {
      const bool negative = std::signbit(got[i]);
      if (zero_is_signed && got[i] == 0 && expected[i] == 0 &&
          negative != std::signbit(expected[i])) {
        tally.reject(first + i, [=] {
          return Mismatch{"value", 0, negative ? "-0" : "0", negative ? "0" : "-0"};
        });
      } else {
        tally.compare(first + i, got[i], expected[i], ulp_at(scale[i]));
      }
    }
  }
}

/// Generates the elements of `source` that `mapping` assigns to a block of output elements.
void generate_mapped(const Source& source, const Placement& mapping, std::int64_t first,
                     std::int64_t n, Block& block) {
  const std::int64_t size = size_of(source.dtype);
  for_each_run(mapping, first, n, [&](const Run& run) {
    std::byte* out = block.bytes + (run.index - first) * size;
    if (run.step == 1) return generate(source, run.offset, run.count, out);
    for (std::int64_t i = 0; i < run.count; ++i) {
      if (run.step == 0 && i > 0) {
        std::memcpy(out + i * size, out, size);
      } else {
        generate(source, run.offset + i * run.step, 1, out + i * size);
      }
    }
  });
}

Validation check_mapped(const Formula& formula, const Evidence& evidence,
                        const std::vector<Placement>& mappings) {
  const Storage& output = evidence.output;
  if (formula.inputs != evidence.inputs.size() || formula.dtype != output.dtype) {
    throw Error("the workload's formula does not match the number or the type of its operands");
  }
  const std::int64_t lanes = lane_count(output.dtype);
  const auto check_range = [&](std::int64_t begin, std::int64_t end, Tally& tally) {
    const std::unique_ptr<Block[]> blocks(new Block[formula.inputs]);
    std::vector<const void*> inputs(formula.inputs);
    Block expected;
    Block scale;
    Block spare;
    for_each_block(begin, end, [&](std::int64_t first, std::int64_t n) {
      for (std::size_t k = 0; k < formula.inputs; ++k) {
        generate_mapped(evidence.inputs[k], mappings[k], first, n, blocks[k]);
        inputs[k] = blocks[k].bytes;
      }
      formula.value(inputs.data(), first, n, expected.bytes);
      if (formula.scale) formula.scale(inputs.data(), first, n, scale.bytes);
      const std::byte* got = read_elements(output, first, n, spare);
      visit_lane(output.dtype, [&](auto zero) {
        using Lanes = const decltype(zero)*;
        compare_lanes(reinterpret_cast<Lanes>(got), reinterpret_cast<Lanes>(expected.bytes),
                      reinterpret_cast<Lanes>(formula.scale ? scale.bytes : expected.bytes),
                      first * lanes, n * lanes, tally);
      });
    });
  };
  const Tally empty(output.dtype, formula.ulp > 0 ? Tolerance{formula.ulp, "ulp"} : Tolerance{});
  return check_ranges(element_count(output.placement.shape), task_size, empty, check_range);
}

Placement stretched(const Source& input, const Storage& output) {
  const Extents& shape = output.placement.shape;
  Placement mapping{shape, dense_strides(input.shape)};
  bool fits = input.shape.size() == shape.size() && input.dtype == output.dtype;
  for (std::size_t d = 0; fits && d < shape.size(); ++d) {
    if (input.shape[d] == shape[d]) continue;
    fits = input.shape[d] == 1;
    mapping.strides[d] = 0;
  }
  if (!fits) throw Error("an element-wise input does not match the shape or type of the output");
  return mapping;
}

}  // namespace

Validation check_elementwise(const Formula& formula, const Evidence& evidence) {
  std::vector<Placement> mappings;
  mappings.reserve(evidence.inputs.size());
  for (const Source& input : evidence.inputs) mappings.push_back(stretched(input, evidence.output));
  return check_mapped(formula, evidence, mappings);
}

Expectation elementwise(const Formula& formula, const Pattern& inputs) {
  return {{"", inputs, [=](const Evidence& seen) { return check_elementwise(formula, seen); }}};
}

Expectation transposed(DType dtype) {
  const auto copy = [dtype](const void* const* inputs, std::int64_t, std::int64_t n, void* out) {
    std::memcpy(out, inputs[0], n * size_of(dtype));
  };
  const auto check = [=](const Evidence& seen) {
    const Extents& shape = seen.output.placement.shape;
    return check_mapped({dtype, 1, copy}, seen, {{shape, {1, shape[0]}}});
  };
  return {{"", ordinary_values(dtype, 0), check}};
}

}  // namespace gpukit::reference
