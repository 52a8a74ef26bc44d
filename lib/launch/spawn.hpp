// Starts a program that cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "gpukit/launch/descriptor.hpp"
#include "gpukit/system/rank.hpp"

namespace gpukit {

struct Child {
  pid_t pid = -1;       ///< It leads its own process group, which the terminal's Ctrl-C misses.
  Descriptor channel;   ///< Our end of the protocol's socket.
  Descriptor output;    ///< Its stdout and stderr together. Reading never blocks.
  Descriptor lifeline;  ///< When this closes, the kernel kills the whole group.
};

/// Runs `program --serve FD arguments...`. Throws `Error` if it cannot be executed.
Child spawn_server(const std::string& program, const std::vector<std::string>& arguments,
                   const Environment& environment);

}  // namespace gpukit
