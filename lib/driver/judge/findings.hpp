// The one way from what was found to an exit code, for every command.
#pragma once

#include "gpukit/protocol/exit_code.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// What one finding means for the job.
enum class Grade {
  sound,     ///< It was judged, and nothing is the matter.
  excused,   ///< It needed no judging, or the user let it pass. That earns no pass by itself.
  suspect,   ///< It is far slower, but that is not proven. A proven slowdown says more.
  slower,    ///< A slowdown is proven.
  unjudged,  ///< It should have been judged, and could not be.
  wrong
};

/// A case that ran is `sound` as far as its status goes.
Grade grade_of(Status status);

/// What the grade alone makes of a job. Anything but `ok` fails it.
ExitCode exit_code_of(Grade grade);

/// Whether new time over old is too high to be put down to noise. Such a case is `slower` if that
/// is proven, and else `suspect`. `is_alone` says that one side has a single time.
bool is_far_slower(double ratio, double threshold, bool is_alone);

/// What the user lets pass, by the flags `--allow-missing` and its like.
struct Excuses {
  bool missing = false;
  bool unchecked = false;  ///< A case whose check was taken away.
  bool unlike = false;     ///< Runs on other hardware, in another configuration or on other inputs.
};

class Findings {
 public:
  void add(Grade grade);

  /// The gravest finding's. A job in which nothing was judged is `incomplete`.
  [[nodiscard]] ExitCode exit_code() const;
  [[nodiscard]] bool judged_any() const { return judged_any_; }

 private:
  ExitCode gravest_ = ExitCode::ok;
  bool judged_any_ = false;
  bool suspects_any_ = false;
};

}  // namespace gpukit
