// Says why a part of a program's run changed, as far as its calls and the other parts tell.
#pragma once

#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"

namespace gpukit {

/// Tells a slower kernel from more launches. Empty for a case that has no calls.
std::string calls_text(const ComparedCase& judged);

/// Adds to each sum that fails the gate the parts in which most of the time was lost.
void explain_slower_sums(std::vector<ComparedCase>& cases);

}  // namespace gpukit
