// Which files of a folder are taken for workers.
#include "driver/launch/discovery.hpp"

#include "../io/support.hpp"

namespace gpukit {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// `workers` get a worker's bytes, and `others` a script's. All may be executed.
Names found_among(const Names& workers, const Names& others) {
  const Scratch scratch;
  const auto save = [&](const std::string& name, const std::string& bytes) {
    fs::create_directories(fs::path(scratch.path(name)).parent_path());
    fs::permissions(scratch.save(name, bytes), fs::perms::owner_all);
  };
  const std::string image = contents_of(GPUKIT_SOURCE_DIR "/tests/fuzz/corpus/program/marked");
  for (const std::string& name : workers) save(name, image);
  for (const std::string& name : others) save(name, "#!/bin/sh\n");
  fs::create_directory_symlink(".", scratch.path("loop"));
  if (!workers.empty()) fs::create_symlink(workers.front(), scratch.path("zlink"));

  Names names = find_workers(scratch.path(""));
  for (std::string& name : names)
    name = fs::path(name).lexically_relative(fs::canonical(scratch.path("")));
  return names;
}

TEST_CASE("a build tree gives its named workers first, and then all others, each once") {
  CHECK(
      found_among({"src/a/stencil", "bin/gpukit-worker-serial", "push.exe"},
                  {"CMakeCache.txt", "bin/gpukit-worker-wrapper", "bin/install"}) ==
      Names{"bin/gpukit-worker-serial", "bin/gpukit-worker-wrapper", "push.exe", "src/a/stencil"});
}

TEST_CASE("another build, a spare copy and CMake's own files are passed over") {
  CHECK(found_among({"mine", "asan/mine", "CMakeFiles/try", ".cache/mine", "gpukit-worker-a.old"},
                    {"CMakeCache.txt", "asan/CMakeCache.txt"}) == Names{"mine"});
}

TEST_CASE("a checkout means its folder build") {
  CHECK(found_among({"old/mine", "build/src/mine"}, {"build/CMakeCache.txt"}) ==
        Names{"build/src/mine"});
}

TEST_CASE("an install prefix is searched only beside its workers") {
  CHECK(found_among({"bin/mine", "share/other"}, {"bin/gpukit-worker-serial"}) ==
        Names{"bin/gpukit-worker-serial", "bin/mine"});
}

TEST_CASE("a folder of other programs is refused") {
  CHECK_REFUSED(found_among({}, {"bin/worker"}), "holds no gpukit-worker-*");
}

}  // namespace
}  // namespace gpukit
