// Starts a program that cannot outlive this one.
#include "driver/launch/spawn.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

struct Ends {
  OpenFile ours;
  OpenFile theirs;
};

[[noreturn]] void fail_to_get(const char* resource) {
  throw Error(fmt::format("could not be given a {}: {}", resource, std::strerror(errno)));
}

Ends socket_ends() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_get("socket");
  return {OpenFile(ends[0]), OpenFile(ends[1])};
}

Ends pipe_from_child() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_get("pipe");
  return {OpenFile(ends[0]), OpenFile(ends[1])};
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The parent-death signal reaches only the child, and a wrapper script may have children of its
/// own. So a pipe is also set to send SIGKILL, in place of SIGIO, to the whole group when its
/// writer goes. That works on processes that are hung or stopped, and needs no watchdog.
void die_with_parent(pid_t parent, int lifeline) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(lifeline, F_SETFD, 0);
  fcntl(lifeline, F_SETOWN, -getpid());
  fcntl(lifeline, F_SETSIG, SIGKILL);
  fcntl(lifeline, F_SETFL, O_ASYNC);
  if (getppid() != parent) _exit(1);
}

void connect_child(int channel, int output, bool stdout_to_channel) {
  if (!stdout_to_channel) fcntl(channel, F_SETFD, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(stdout_to_channel ? channel : output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  std::signal(SIGPIPE, SIG_DFL);
}

Child spawn(const std::string& program, std::vector<std::string> words,
            const Environment& environment, Ends channel, bool stdout_to_channel) {
  Ends output = pipe_from_child();
  Ends lifeline = pipe_from_child();
  std::swap(lifeline.ours, lifeline.theirs);
  fcntl(output.ours.descriptor(), F_SETFL, O_NONBLOCK);

  words.insert(words.begin(), program);
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  const std::vector<char*> argv = c_strings(words);
  const std::vector<char*> envp = c_strings(variables);

  std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, exit statuses would be lost.
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) fail_to_get("process");
  if (pid == 0) {
    die_with_parent(parent, lifeline.theirs.descriptor());
    connect_child(channel.theirs.descriptor(), output.theirs.descriptor(), stdout_to_channel);
    execve(program.c_str(), argv.data(), envp.data());
    dprintf(STDERR_FILENO, "cannot be executed: %s%s", std::strerror(errno),
            errno == ENOENT ? " (the program, its loader or its interpreter)" : "");
    _exit(127);
  }
  // Nothing waits for the child, which may be stopped before it gets to make its own group.
  setpgid(pid, pid);
  return {pid, std::move(channel.ours), std::move(output.ours), std::move(lifeline.ours)};
}

}  // namespace

Child spawn_server(const std::string& program, const std::vector<std::string>& arguments,
                   const Environment& environment) {
  Ends channel = socket_ends();
  std::vector<std::string> words = {"--serve", std::to_string(channel.theirs.descriptor())};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return spawn(program, std::move(words), environment, std::move(channel), false);
}

Child spawn_program(const std::string& program, const std::vector<std::string>& arguments,
                    const Environment& environment, bool stdout_to_channel) {
  return spawn(program, arguments, environment,
               stdout_to_channel ? socket_ends() : Ends{OpenFile(), OpenFile()}, stdout_to_channel);
}

}  // namespace gpukit
