// Finds worker programs.
#pragma once

#include <string>
#include <vector>

namespace gpukit {

/// The absolute paths of the workers that `path` names: itself, or those of a folder, a build tree,
/// an install prefix or a built checkout. The `gpukit-worker-*` come first, and then the programs
/// whose bytes show them to be workers. Nothing is run. Throws `InputError` if there are none.
std::vector<std::string> find_workers(const std::string& path);

/// The workers beside this program. Throws `Error` if none.
std::vector<std::string> default_workers();

}  // namespace gpukit
