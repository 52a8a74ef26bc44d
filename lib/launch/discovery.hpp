// Finds worker programs.
#pragma once

#include <string>
#include <vector>

namespace gpukit {

/// The absolute paths of the workers that `path` names: itself, or every `gpukit-worker-*` of a
/// folder, a build tree, an install prefix or a built checkout. Throws `InputError` if none.
std::vector<std::string> find_workers(const std::string& path);

/// The workers beside this program. Throws `Error` if none.
std::vector<std::string> default_workers();

}  // namespace gpukit
