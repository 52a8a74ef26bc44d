// Lets the ranks of one job on one node tell each other what they have, without MPI.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpukit/io/open_file.hpp"
#include "gpukit/system/rank.hpp"

namespace gpukit {

/// Each rank appends lines to a small file of its own, and holds a lock on it while it lives, so
/// that what a killed job left behind is never believed.
class NodeMeeting {
 public:
  using Words = std::vector<std::string>;

  /// Waits for the node's other ranks, at most `patience_s`. If the launcher does not say how many
  /// there are, that is all who come in that time.
  NodeMeeting(const Rank& rank, double patience_s, const std::string& folder = "/dev/shm");
  NodeMeeting(const NodeMeeting&) = delete;
  NodeMeeting& operator=(const NodeMeeting&) = delete;
  ~NodeMeeting();

  /// How many ranks came, with this one, and this one's place among them, by local rank.
  [[nodiscard]] int size() const { return static_cast<int>(others_.size()) + 1; }
  [[nodiscard]] std::size_t place() const;

  /// Whether the others could read all that this rank has said. They cannot if the folder is full.
  [[nodiscard]] bool is_heard() const { return own_.is_open() || others_.empty(); }

  /// Tells the others `words`, which hold no comma, and gives what each rank said in this turn.
  /// One that ends first, or is silent for `patience_s`, says nothing.
  std::vector<Words> exchange(const Words& words, double patience_s);

 private:
  void admit_newcomers(const std::string& folder, const std::string& prefix);

  int local_rank_;
  std::string path_;
  OpenFile own_;
  std::map<int, OpenFile> others_;
  std::size_t turn_ = 0;
};

}  // namespace gpukit
