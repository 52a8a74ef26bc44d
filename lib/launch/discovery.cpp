// Finds worker programs.
#include "gpukit/launch/discovery.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "gpukit/core/error.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// A worker that has lost its permission to run is kept: starting it then reports the cause.
std::vector<std::string> workers_in(const fs::path& folder) {
  std::vector<std::string> workers;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path name = entry.path().filename();
    if (name.string().starts_with("gpukit-worker-") && !name.has_extension() &&
        !entry.is_directory(ignored)) {
      workers.push_back(entry.path());
    }
  }
  std::sort(workers.begin(), workers.end());
  return workers;
}

}  // namespace

std::vector<std::string> find_workers(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw InputError(fmt::format("{}: {}", in_quotes(path), error.message()));
  if (!fs::is_directory(status)) {
    // Only its folder is resolved, since a link's own name may matter to the program.
    const fs::path file = fs::absolute(path);
    if (is_program(file)) return {fs::canonical(file.parent_path()) / file.filename()};
    throw InputError(
        fmt::format("{} is not executable. Accepted: a worker, a build tree or an install prefix",
                    in_quotes(path)));
  }
  const fs::path root = fs::canonical(path);
  for (const fs::path& folder : {root, root / "bin", root / "build" / "bin"}) {
    if (auto workers = workers_in(folder); !workers.empty()) return workers;
  }
  throw InputError(fmt::format(
      "{} holds no gpukit-worker-*, nor does its bin or build/bin. Build it first, or name the "
      "worker itself",
      in_quotes(path)));
}

std::vector<std::string> default_workers() {
  std::error_code ignored;
  const fs::path folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  if (auto workers = workers_in(folder); !workers.empty()) return workers;
  throw Error(fmt::format("no gpukit-worker-* beside this program in {}; name one with --worker",
                          folder.string()));
}

}  // namespace gpukit
