// The tolerances that a workload may ask for.
#include <cmath>

#include "gpukit/core/error.hpp"
#include "gpukit/harness/vocabulary.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit {
namespace {

double limit_from(double limit) {
  if (limit >= 0 && std::isfinite(limit)) return limit;
  throw Error("a tolerance must be finite and 0 or more, not " +
              reference::real_text(limit, DType::f64));
}

}  // namespace

Accuracy exact() { return {}; }

Accuracy ulp(double count, double scale) {
  return {.ulp = limit_from(count), .scale = limit_from(scale)};
}

Accuracy within(double absolute, double relative) {
  return {.absolute = limit_from(absolute), .relative = limit_from(relative)};
}

}  // namespace gpukit
