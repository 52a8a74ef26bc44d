// Tells work that a program left running from a helper that merely idles.
#pragma once

#include <sys/types.h>

#include <functional>

#include "driver/launch/orphans.hpp"

namespace gpukit {

struct Leftovers {
  enum class State { gone, idle, working };
  State state = State::gone;
  /// If they are gone, how long the program's own process group outlived it. A daemon has left that
  /// group, and its shutdown is no part of the program's time.
  double overtime_s = 0;
};

/// Gives what the ended `program` left behind a moment to end too, and calls `meanwhile` as it
/// waits.
Leftovers watch_leftovers(const Orphans& orphans, pid_t program,
                          const std::function<void()>& meanwhile);

}  // namespace gpukit
