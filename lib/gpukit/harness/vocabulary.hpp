// The contents and tolerances that a workload may ask for.
#pragma once

#include <string>

#include "gpukit/harness/contents.hpp"

namespace gpukit {

// A value depends on the seed, the operand and its position, but not on the layout or the backend.

/// From `low` up to, but without, `high`. Both parts of a complex number are drawn.
Contents uniform(double low, double high);

/// For reals and complex numbers.
Contents normal(double mean, double deviation);

/// A .npy file with the operand's shape and element type.
Contents npy(const std::string& path);

/// Equal values. Zeros of either sign are equal, and so are NaNs.
Accuracy exact();

/// Up to `count` gaps between reals, at the expected value or at `scale` if that is larger. Where
/// terms cancel, `scale` is their size.
Accuracy ulp(double count, double scale = 0);

/// |got - expected| <= absolute + relative |expected|.
Accuracy within(double absolute, double relative = 0);

}  // namespace gpukit
