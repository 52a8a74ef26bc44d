// The calls that check a case, and the check of what its timed calls left.
#pragma once

#include "gpukit/harness/rotation.hpp"

namespace gpukit {

/// Sets the status, and a message that names the first mismatch and the outcome's known defect.
void declare_wrong(Outcome& outcome, const Validation& found, const std::string& when);

// Each adds to the outcome's validation, and returns false once it has made the outcome `wrong`.

/// Throws `Error` if the check could not fail, or `Unsupported` if that is so at a drawn shape.
bool check_case(Trial& trial, const Request& request, Device& device, Outcome& outcome);

/// Looks at each set of operands as its latest call left it.
bool check_timed_calls(Rotation& rotation, const Request& request, Outcome& outcome);

}  // namespace gpukit
