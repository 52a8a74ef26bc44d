// Shows on stderr how far a run has come: a bar on a terminal, and an occasional line elsewhere.
#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "console.hpp"
#include "driver/report/escape.hpp"

namespace gpukit {
namespace {

constexpr int bar_cells = 20;

/// Often enough that a CI job does not look hung, and seldom enough to keep its log short.
constexpr std::chrono::seconds line_interval{15};

std::string time_left(double elapsed_s, double fraction) {
  if (elapsed_s < 1 || fraction < 0.01) return "";
  const double left_s = std::ceil(elapsed_s * (1 - fraction) / fraction);
  return left_s < 100 ? fmt::format(", about {:.0f} s left", left_s)
                      : fmt::format(", about {:.0f} min left", left_s / 60);
}

}  // namespace

Progress::Progress(bool quiet) : quiet_(quiet), interactive_(is_interactive(STDERR_FILENO)) {}

Progress::~Progress() { erase(); }

void Progress::update(double fraction, std::string_view stage, std::string_view item) {
  const Clock::time_point now = Clock::now();
  if (quiet_ || (!interactive_ && now - last_shown_ < line_interval)) return;
  last_shown_ = now;
  fraction = std::clamp(fraction, 0.0, 1.0);
  const std::string state =
      fmt::format("{:.0f}%, {}{}", std::floor(100 * fraction), stage,
                  time_left(std::chrono::duration<double>(now - start_).count(), fraction));
  if (!interactive_) {
    note(state);
    return;
  }
  const std::string filled(static_cast<std::size_t>(fraction * bar_cells), '#');
  std::string line = fmt::format("[{:.<{}}] {}  {}", filled, bar_cells, state, printable(item));
  // A line that wrapped could not be erased.
  line.resize(std::min<std::size_t>(line.size(), terminal_style(STDERR_FILENO).width - 1));
  std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
  drawn_ = true;
}

void Progress::say(std::string_view line) {
  erase();
  note(line);
}

void Progress::erase() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

}  // namespace gpukit
