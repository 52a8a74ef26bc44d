// Starts a program that cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "gpukit/io/open_file.hpp"
#include "gpukit/system/rank.hpp"

namespace gpukit {

struct Child {
  pid_t pid = -1;     ///< It leads its own process group, which the terminal's Ctrl-C misses.
  OpenFile channel;   ///< Our end of the protocol's socket.
  OpenFile output;    ///< Its stdout and stderr together. Reading never blocks.
  OpenFile lifeline;  ///< When this closes, the kernel kills the whole group.
};

/// Runs `program --serve FD arguments...`. If it cannot be executed, the child says why and exits.
Child spawn_server(const std::string& program, const std::vector<std::string>& arguments,
                   const Environment& environment);

/// Runs `program arguments...`. It has a channel only if its stdout is to go there.
Child spawn_program(const std::string& program, const std::vector<std::string>& arguments,
                    const Environment& environment, bool stdout_to_channel);

}  // namespace gpukit
