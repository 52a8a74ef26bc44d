// Finds worker programs.
#include "driver/launch/discovery.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "driver/launch/worker_image.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/io/output.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view worker_prefix = "gpukit-worker-";

/// Deep enough for any build, and an end to the search of a folder that is none.
constexpr int deepest_folder = 10;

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
    if (name.string().starts_with(worker_prefix) && !name.has_extension() &&
        !entry.is_directory(ignored)) {
      workers.push_back(entry.path());
    }
  }
  std::sort(workers.begin(), workers.end());
  return workers;
}

bool is_build_tree(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "CMakeCache.txt", ignored);
}

/// Adds the workers of other names. Another build tree inside this one is another build, and a
/// `gpukit-worker-*` with an extension is someone's spare copy.
void add_workers_below(const fs::path& folder, int depth, std::vector<std::string>& workers) {
  std::error_code ignored;
  std::vector<fs::path> paths(fs::directory_iterator(folder, ignored), fs::directory_iterator());
  std::sort(paths.begin(), paths.end());
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    const bool is_spare = name.starts_with(worker_prefix) && path.has_extension();
    if (name.starts_with('.') || name == "CMakeFiles" || is_spare) continue;
    if (fs::is_directory(fs::symlink_status(path, ignored))) {
      if (depth > 0 && !is_build_tree(path)) add_workers_below(path, depth - 1, workers);
    } else if (is_program(path) && holds_worker_image(path)) {
      const auto is_same = [&](const std::string& known) { return is_same_file(known, path); };
      if (std::none_of(workers.begin(), workers.end(), is_same)) workers.push_back(path);
    }
  }
}

/// Where `gpukit-worker-*` are found outside a build tree, as in an install prefix, only their own
/// folder is searched: the rest may be all of /usr.
std::vector<std::string> workers_under(const fs::path& root) {
  std::vector<std::string> workers;
  for (const fs::path& folder : {root, root / "bin", root / "build" / "bin"}) {
    if (workers.empty()) workers = workers_in(folder);
  }
  const fs::path tree =
      is_build_tree(root) || !is_build_tree(root / "build") ? root : root / "build";
  const fs::path folder = workers.empty() ? tree : fs::path(workers.front()).parent_path();
  const bool in_tree = is_build_tree(tree) && (tree == root || folder == tree / "bin");
  if (workers.empty() || in_tree) {
    add_workers_below(tree, deepest_folder, workers);
  } else {
    add_workers_below(folder, 0, workers);
  }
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
  if (auto workers = workers_under(fs::canonical(path)); !workers.empty()) return workers;
  throw InputError(fmt::format(
      "{} holds no gpukit-worker-*, and no worker of another name. Build it first, or name the "
      "build tree or the worker itself",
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
