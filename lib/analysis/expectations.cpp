// A site's floors for bandwidth, and the results that miss them.
#include "gpukit/analysis/expectations.hpp"

namespace gpukit {

ExitCode exit_code_of(const std::vector<MissedExpectation>& missed) {
  ExitCode code = ExitCode::ok;
  for (const MissedExpectation& miss : missed) {
    code = worst(code, miss.measured ? ExitCode::regression : ExitCode::incomplete);
  }
  return code;
}

}  // namespace gpukit
