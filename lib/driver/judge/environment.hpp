// How the machines and builds behind two sets of timings differ.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

/// A context as text by field, where empty text means unknown or unset.
using Facts = std::map<std::string, std::string>;

/// All but the `properties` of an import, which are such text already.
Facts own_facts_of(const Context& context);

/// In order of field. Dates and paths, which always differ, are left out.
std::vector<EnvironmentDifference> environment_differences(const Context& old_context,
                                                           const Context& new_context);

/// False if the processor, its usable cores, its caches or a device is known to differ.
bool same_hardware(const Context& a, const Context& b);

/// All that `same_hardware` goes by: `4 cores, L1 32 KiB, L2 512 KiB`.
std::string hardware_text(const Context& context);

/// The tool that took the times, and with cold caches if so. Times that differ in this say nothing
/// about each other.
std::string method_text(const Context& context);

/// What sets a run apart from the plain run of its program, such as a debug build.
std::string configuration_text(const Context& context);

/// Without its folder; empty for gpukit's own reports.
std::string executable_name(const Context& context);

/// `GCC` or `clang`, without a version.
std::string compiler_family(const Context& context);

}  // namespace gpukit
