// Stands in for a worker, and gives one case more elements than its id says: real extra work.
//
// Usage: proxy WORKER CASE_ID FACTOR --serve FD [the worker's other arguments]
//
// A job starts it hundreds of times, so a script's start would cost the job much of its time.
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <string>

namespace {

/// Each end sends one line, and waits. Empty once it has closed.
std::string line_from(int descriptor) {
  std::string line;
  std::array<char, 1 << 16> buffer;
  while (!line.ends_with('\n')) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count <= 0) return {};
    line.append(buffer.data(), count);
  }
  return line;
}

bool pass_on(const std::string& line, int descriptor) {
  return !line.empty() && write(descriptor, line.data(), line.size()) == std::ssize(line);
}

/// The request, with a longer first extent if it is for the chosen case.
std::string enlarged(std::string request, const std::string& id, double factor) {
  if (request.find('"' + id + '"') == std::string::npos) return request;
  const std::string key = "\"shape\":[";
  const std::size_t start = request.find(key) + key.size();
  std::size_t digits = 0;
  const double extent = std::stod(request.substr(start), &digits);
  return request.replace(start, digits, std::to_string(std::llround(extent * factor)));
}

}  // namespace

int main(int argc, char** argv) {
  std::array<int, 2> ends{};
  if (argc < 6 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return 2;
  const int driver = std::stoi(argv[5]);
  // The real worker takes over this process, so that it is the one that the driver waits for.
  if (fork() != 0) {
    dup2(ends[1], driver);
    argv[3] = argv[1];
    execv(argv[1], argv + 3);
    return 127;
  }
  close(ends[1]);
  while (pass_on(line_from(ends[0]), driver) &&
         pass_on(enlarged(line_from(driver), argv[2], std::stod(argv[3])), ends[0])) {
  }
}
