// Input values, as a pure function of seed, operand and index.
#pragma once

#include <cstdint>
#include <vector>

#include "gpukit/reference/placement.hpp"
#include "gpukit/reference/scalars.hpp"

namespace gpukit::reference {

struct Plant {
  std::int64_t index;
  double value;
};

/// A recipe for values: a magnitude and a sign, both hashed, with some values then replaced.
/// Replacements saturate in an integer type, so an infinity stands for its extreme.
struct Pattern {
  enum class Spread {
    even,       ///< Reals from `low` to `high`, with full mantissas.
    exponents,  ///< Reals from 2^`low` to 2^`high`, with every exponent equally likely.
    whole,      ///< Whole numbers from 1 to 2^`high` - 1. The only spread for integer types.
  };
  Spread spread = Spread::whole;
  double low = 0;
  double high = 1;
  double positive_share = 0.5;  ///< The rest are negative, or zero in an unsigned type.
  double sprinkled_share = 0;   ///< These are drawn from `sprinkled`.
  std::vector<double> sprinkled = {};
  std::vector<Plant> planted = {};
};

/// One input of one pass.
struct Source {
  DType dtype = DType::f32;
  Extents shape;
  Pattern pattern;
  std::uint64_t key = 0;
};

/// A well-mixed function of both words.
std::uint64_t hash(std::uint64_t key, std::uint64_t value);

/// Writes `n` elements of the source's own type, from element `first`.
void generate(const Source& source, std::int64_t first, std::int64_t n, void* out);

/// Each writes at most a block of lanes, widened, from lane `first`.
void generate_lanes(const Source& source, std::int64_t first, std::int64_t n, double* out);
void generate_lanes(const Source& source, std::int64_t first, std::int64_t n, std::int64_t* out);

}  // namespace gpukit::reference
