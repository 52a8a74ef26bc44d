// Tells a worker from any other program by its bytes, since running a stranger could do harm.
#pragma once

#include <string>

namespace gpukit {

/// Whether the file is an ELF program with the section `.gpukit.worker`. It may hold any bytes, or
/// be unreadable.
bool holds_worker_image(const std::string& path);

}  // namespace gpukit
