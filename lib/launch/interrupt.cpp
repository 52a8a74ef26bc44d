// Turns SIGINT, SIGTERM and SIGHUP into an exception, so that finished work can be saved.
#include "gpukit/launch/interrupt.hpp"

#include <csignal>

namespace gpukit {
namespace {

volatile std::sig_atomic_t interrupt_seen = 0;

void note_interrupt(int /*signal*/) { interrupt_seen = 1; }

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
