// Lets the ranks of one job on one node tell each other what they have, without MPI.
#include "driver/run/node_meeting.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "driver/launch/awake_clock.hpp"
#include "driver/launch/interrupt.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"
#include "gpukit/system/kernel_files.hpp"

namespace gpukit {
namespace {

struct flock lock_on_whole_file() {
  struct flock lock = {};
  lock.l_type = F_WRLCK;
  return lock;
}

bool has_living_writer(const OpenFile& file) {
  struct flock lock = lock_on_whole_file();
  return fcntl(file.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/// Anyone can write in the folder, so only this user's own plain files are read.
OpenFile open_own_file(const std::string& path) {
  OpenFile file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  struct stat facts = {};
  const bool is_ours =
      fstat(file.descriptor(), &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_uid == geteuid();
  return is_ours ? std::move(file) : OpenFile();
}

OpenFile open_living_rank(const std::string& path) {
  OpenFile file = open_own_file(path);
  return has_living_writer(file) ? std::move(file) : OpenFile();
}

/// The last piece is a line that is not finished yet, or empty.
std::vector<std::string> lines_so_far(const OpenFile& file) {
  std::string text(std::max<off_t>(lseek(file.descriptor(), 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(pread(file.descriptor(), text.data(), text.size(), 0), 0));
  return split(text, '\n');
}

/// A rank that was killed leaves its file. A new one is locked well within a minute.
void remove_abandoned(const std::string& folder, const std::string& prefix) {
  std::error_code ignored;
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1);
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const OpenFile file = open_own_file(entry.path());
    if (file.is_open() && !has_living_writer(file) && entry.last_write_time(ignored) < long_ago) {
      unlink(entry.path().c_str());
    }
  }
}

bool may_wait_longer(double deadline_s) {
  throw_if_interrupted();
  usleep(2000);
  return awake_seconds() < deadline_s;
}

}  // namespace

NodeMeeting::NodeMeeting(const Rank& rank, double patience_s, const std::string& folder)
    : local_rank_(rank.local_rank) {
  const std::string of_user = fmt::format("gpukit-rank-{}-", geteuid());
  remove_abandoned(folder, of_user);
  const std::string prefix =
      fmt::format("{}{:x}-", of_user, std::hash<std::string>()(host_name() + rank.job));
  path_ = fmt::format("{}/{}{}", folder, prefix, local_rank_);
  // If another job has this name too, nothing says whose ranks are whose.
  if (open_living_rank(path_).is_open()) return;
  unlink(path_.c_str());
  own_ = OpenFile(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  struct flock lock = lock_on_whole_file();
  if (fcntl(own_.descriptor(), F_OFD_SETLK, &lock) != 0) return;

  const double deadline_s = awake_seconds() + patience_s;
  const std::optional<int> most = rank.local_size ? rank.local_size : rank.world_size;
  try {
    do {
      admit_newcomers(folder, prefix);
    } while (size() != most && may_wait_longer(deadline_s));
  } catch (const Interrupted&) {
    unlink(path_.c_str());
    throw;
  }
}

NodeMeeting::~NodeMeeting() {
  if (own_.is_open()) unlink(path_.c_str());
}

std::size_t NodeMeeting::place() const {
  return std::distance(others_.begin(), others_.lower_bound(local_rank_));
}

std::vector<NodeMeeting::Words> NodeMeeting::exchange(const Words& words, double patience_s) {
  std::string line;
  for (const std::string& word : words) line += word + ',';
  // A rank that cannot speak leaves, so that nobody waits for it.
  if (own_.is_open() && !write_all(own_.descriptor(), line + '\n')) {
    unlink(path_.c_str());
    own_.close();
  }

  const double deadline_s = awake_seconds() + patience_s;
  std::vector<Words> said;
  for (const auto& [local_rank, file] : others_) {
    std::vector<std::string> lines;
    bool was_alive = true;
    do {
      was_alive = has_living_writer(file);
      lines = lines_so_far(file);
    } while (lines.size() < turn_ + 2 && was_alive && may_wait_longer(deadline_s));
    Words& heard = said.emplace_back(split(lines.size() < turn_ + 2 ? "" : lines[turn_], ','));
    heard.pop_back();
  }
  said.insert(said.begin() + place(), words);
  ++turn_;
  return said;
}

void NodeMeeting::admit_newcomers(const std::string& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const int other = static_cast<int>(leading_integer(name.substr(prefix.size())).value_or(-1));
    if (other < 0 || other == local_rank_ || others_.contains(other)) continue;
    if (OpenFile file = open_living_rank(entry.path()); file.is_open()) {
      others_.emplace(other, std::move(file));
    }
  }
}

}  // namespace gpukit
