// A child can be stopped and continued, and ends with its owner.
#include "driver/launch/process.hpp"

#include <doctest/doctest.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "gpukit/system/kernel_files.hpp"

namespace gpukit {
namespace {

constexpr double patience_s = 60;

/// A server that says `{ready}`, and then sends each line back.
Child spawn_echo() {
  namespace fs = std::filesystem;
  const fs::path script = fs::temp_directory_path() / ("gpukit-echo-" + std::to_string(getpid()));
  std::ofstream(script) << "#!/bin/bash\nrm \"$0\"\necho '{ready}' >&$2\nexec cat <&$2 >&$2\n";
  fs::permissions(script, fs::perms::owner_all);
  return spawn_server(script, {}, current_environment());
}

TEST_CASE("a stopped child is continued by the next line, and dies with its owner") {
  Child child = spawn_echo();
  const pid_t pid = child.pid;
  {
    Process process(std::move(child), false);
    CHECK(process.receive(patience_s) == "{ready}");
    for (int turn = 0; turn < 3; ++turn) {
      process.stop();
      CHECK(kernel_field("/proc/" + std::to_string(pid) + "/status", "State").front() == 'T');
      process.send("{line}");
      CHECK(process.receive(patience_s) == "{line}");
    }
    process.stop();
  }
  CHECK(kill(pid, 0) != 0);
}

TEST_CASE("a child that is stopped before its exec times out, and is killed") {
  static bool stop_at_fork = false;
  pthread_atfork(nullptr, nullptr, [] {
    if (stop_at_fork) raise(SIGSTOP);
  });
  stop_at_fork = true;
  Child child = spawn_server("/bin/true", {}, {});
  stop_at_fork = false;
  const pid_t pid = child.pid;
  CHECK_THROWS_WITH_AS(Process(std::move(child), false).receive(0.05),
                       "gave no answer in 0.05 s and was killed", NoAnswer);
  CHECK(kill(pid, 0) != 0);
}

TEST_CASE("a line longer than the socket's buffer passes both ways") {
  Process process(spawn_echo(), false);
  process.receive(patience_s);
  const std::string line(std::size_t{4} << 20, '{');
  process.send(line);
  CHECK(process.receive(patience_s).size() == line.size());
  CHECK_NOTHROW(process.finish(patience_s));
}

}  // namespace
}  // namespace gpukit
