// The one way from what was found to an exit code, for every command.
#include "driver/judge/findings.hpp"

#include "driver/stats/constants.hpp"

namespace gpukit {

Grade grade_of(Status status) {
  if (status == Status::wrong) return Grade::wrong;
  if (status == Status::unsupported) return Grade::excused;
  return is_measured(status) ? Grade::sound : Grade::unjudged;
}

ExitCode exit_code_of(Grade grade) {
  if (grade == Grade::wrong) return ExitCode::wrong;
  if (grade == Grade::unjudged || grade == Grade::suspect) return ExitCode::incomplete;
  return grade == Grade::slower ? ExitCode::regression : ExitCode::ok;
}

bool is_far_slower(double ratio, double threshold, bool is_alone) {
  // A ratio that went through logarithms may have lost its last digit.
  const bool reaches_line = ratio * (1 + 1e-9) >= (is_alone ? far_slower_alone : far_slower);
  return reaches_line && ratio > 1 + threshold;
}

void Findings::add(Grade grade) {
  if (grade == Grade::suspect) {
    suspects_any_ = true;
  } else {
    gravest_ = worst(gravest_, exit_code_of(grade));
  }
  judged_any_ = judged_any_ || (grade != Grade::excused && grade != Grade::unjudged);
}

ExitCode Findings::exit_code() const {
  if (suspects_any_ && gravest_ == ExitCode::ok) return ExitCode::incomplete;
  return judged_any_ ? gravest_ : worst(gravest_, ExitCode::incomplete);
}

}  // namespace gpukit
