// What the check of a foreign program's data means for its cases.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "driver/documents/data_check.hpp"

namespace gpukit {

struct DataVerdict {
  std::vector<DataFinding> findings;
  DataCoverage coverage;
  std::vector<std::string> failures;  ///< Why a check that was due gave no answer.
  std::set<std::string> checked;      ///< The kernels all of whose writes agree, by id.
  std::set<std::string> in_doubt;     ///< Those that made any other write.
  std::string other_output;           ///< A difference on a line that the pattern does not match.

  /// Whether a case's results are known to be right. Where a kernel writes no View, only the
  /// program's output can tell. Most other parts have no results.
  [[nodiscard]] bool vouches_for(const std::string& id) const;
};

}  // namespace gpukit
