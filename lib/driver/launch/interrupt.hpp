// Turns SIGINT, SIGTERM and SIGHUP into an exception, so that finished work can be saved.
#pragma once

#include <exception>

namespace gpukit {

/// It is no `Error`, so that code which handles failures lets it pass.
class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// From now on these signals only set a flag, which every wait for a worker looks at. Another,
/// some seconds after the first, ends the program at once.
void catch_interrupts();

void throw_if_interrupted();

}  // namespace gpukit
