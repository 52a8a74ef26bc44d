// Turns SIGINT, SIGTERM and SIGHUP into an exception, so that finished work can be saved.
#include "driver/launch/interrupt.hpp"

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "gpukit/protocol/exit_code.hpp"

namespace gpukit {
namespace {

volatile std::sig_atomic_t interrupt_seen = 0;
std::time_t first_interrupt = 0;

/// Launchers and `timeout` send several signals at once, so only a later one means "stop now".
void note_interrupt(int /*signal*/) {
  const std::time_t now = std::time(nullptr);
  if (interrupt_seen == 0) first_interrupt = now;
  interrupt_seen = 1;
  if (now - first_interrupt > 2) std::_Exit(static_cast<int>(ExitCode::incomplete));
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = note_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);

  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  const bool under_nohup = hangup.sa_handler == SIG_IGN;
  if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

void throw_if_interrupted() {
  if (interrupt_seen != 0) throw Interrupted();
}

}  // namespace gpukit
