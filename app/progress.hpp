// Shows on stderr how far a run has come: a bar on a terminal, and an occasional line elsewhere.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace gpukit {

class Progress {
 public:
  explicit Progress(bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Erases the bar.
  ~Progress();

  /// `fraction` is the share of the whole time that is thought to have passed. `stage` is like
  /// `round 2 of 5`, and `item` is what runs next.
  void update(double fraction, std::string_view stage, std::string_view item);

  /// A line that stays, above the bar.
  void say(std::string_view line);

  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  bool quiet_;
  bool interactive_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
};

}  // namespace gpukit
