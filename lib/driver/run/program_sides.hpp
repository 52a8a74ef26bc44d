// Makes the sides of a comparison, or the one side of a run, from foreign programs.
#pragma once

#include "driver/run/side.hpp"

namespace gpukit {

/// Which cases of a program to take. With no `ids` and no `globs`, all.
struct CaseFilter {
  std::vector<std::string> ids;
  /// Over ids, their readable names, or their part before the first slash. Each is a comma list,
  /// unless it matches a case as it stands.
  std::vector<std::string> globs;
  std::vector<std::string> excludes;
};

/// One side for each program, which may be run once to learn its cases. One that fails then has the
/// other's cases, and they all fail. Of two programs, `new_name` applies to the first.
std::vector<Side> sides_of_programs(const std::vector<ProgramOptions>& programs,
                                    const Settings& settings, const CaseFilter& filter,
                                    const NewName& new_name, const JobPlacement& placement);

/// One side that has the cases of all, which differ in their threads.
Side sweep_of_sides(const std::vector<Side>& sides);

}  // namespace gpukit
