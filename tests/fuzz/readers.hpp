// The readers that are fuzzed, each with the property that it must keep on any input.
#pragma once

#include <map>
#include <string>

namespace gpukit {

/// Returns whether the input was accepted. A crash, or any exception, is a fault.
using Reader = bool (*)(const std::string& input);

/// By name, which is also that of the reader's folder in `corpus`.
const std::map<std::string, Reader>& fuzzed_readers();

}  // namespace gpukit
