// Holds a GPU to the bandwidth that its maker rates it at. A share of a ceiling cannot show a sick
// card, since the ceiling is measured on that card too.
#pragma once

#include "driver/documents/report.hpp"

namespace gpukit {

/// Adds a missed expectation for each GPU that ran a case, unless one of its ceilings far beyond
/// the caches reaches `least_fraction` of its rated peak. A GPU that states no peak gets a warning.
void hold_to_rated_peak(Report& report, double least_fraction);

}  // namespace gpukit
