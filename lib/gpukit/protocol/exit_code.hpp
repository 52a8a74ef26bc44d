// The process exit codes, and which one wins where several apply.
#pragma once

#include <initializer_list>

namespace gpukit {

enum class ExitCode { ok = 0, regression = 1, bad_input = 2, wrong = 3, incomplete = 4 };

constexpr ExitCode worst(ExitCode a, ExitCode b) {
  for (const ExitCode code :
       {ExitCode::bad_input, ExitCode::wrong, ExitCode::incomplete, ExitCode::regression}) {
    if (a == code || b == code) return code;
  }
  return ExitCode::ok;
}

}  // namespace gpukit
