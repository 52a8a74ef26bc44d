// All that a stored result can be compared along, by name.
#pragma once

#include "driver/judge/environment.hpp"

namespace gpukit {

/// The axes and parameters. For another tool's or program's case, `workload` and the parts of its
/// name: `N:64` and `N=64` give `N`, and any other part is `arg1`, `arg2` and so on.
Facts case_traits(const Result& result, const Context& context);

/// The tags, the commit, and what another tool's file says of its build.
Facts run_traits(const Context& context);

/// Whether two values are the same in any letter case, or are the same numbers: `2^10` and `1024`.
bool same_value(const std::string& a, const std::string& b);

}  // namespace gpukit
