// Catches the processes that a child leaves behind, even those that have left its process group.
#pragma once

#include <sys/types.h>

#include <set>

namespace gpukit {

/// While this lives, descendants that lose their parent become children of this process. When it
/// goes, it kills every child that was not there at its start.
class Orphans {
 public:
  Orphans();
  Orphans(const Orphans&) = delete;
  Orphans& operator=(const Orphans&) = delete;
  ~Orphans();

  [[nodiscard]] std::set<pid_t> list() const;

  /// Lets go of those that have ended, as `init` would, since a program may wait until they are
  /// gone.
  void reap_all_but(pid_t kept) const;

 private:
  std::set<pid_t> earlier_children_;  ///< Such as the `tee` that a shell started for our output.
};

}  // namespace gpukit
