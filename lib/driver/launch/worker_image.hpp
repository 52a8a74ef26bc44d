// Tells a worker from any other program by its bytes, since running a stranger could do harm.
#pragma once

#include <string>
#include <string_view>

namespace gpukit {

/// Whether these are the bytes of an ELF program with the section `.gpukit.worker`, or with the
/// help text of the workers that had no such section yet. Any bytes may be given.
bool is_worker_image(std::string_view bytes);

/// False also for a file that cannot be read.
bool holds_worker_image(const std::string& path);

}  // namespace gpukit
