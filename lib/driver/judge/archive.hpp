// Stored runs, cut down to what their analysis needs, so that many thousands fit in memory.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "driver/judge/run_times.hpp"

namespace gpukit {

/// Stands for a text that the archive holds once. 0 is the empty text.
using TextId = std::uint32_t;

struct StoredTime {
  TextId id = 0;
  int revision = 1;
  double typical_s = 0;  ///< The median, or the mean if that is `far_slower_alone`.
  double best_s = 0;
  TextId inputs = 0;  ///< 0 if they are not known.
  bool is_checked = false;
  bool is_trifle = false;

  [[nodiscard]] std::uint64_t key() const {
    return std::uint64_t{id} << 32 | static_cast<std::uint32_t>(revision);
  }
};

struct StoredRun {
  std::string file;
  std::string date;
  std::string commit_date;
  TextId commit = 0;
  TextId subject = 0;
  TextId method = 0;
  TextId executable = 0;
  TextId executable_path = 0;
  TextId configuration = 0;
  TextId compiler_family = 0;
  TextId hardware = 0;
  std::vector<std::pair<TextId, TextId>> facts = {};  ///< Fields and values, in order of field id.
  std::vector<StoredTime> times = {};                 ///< In the order of the report.
  std::vector<std::pair<TextId, Status>> failures = {};
  bool complete = true;

  [[nodiscard]] TextId fact(TextId field) const;
};

class Archive {
 public:
  Archive() = default;
  Archive(Archive&&) = default;

  /// Adds the run, unless it is a copy of one that was added. Then it gives that one's file.
  std::optional<std::string> add(const std::string& file, const Report& report);

  [[nodiscard]] const std::vector<StoredRun>& runs() const { return runs_; }
  [[nodiscard]] const std::string& text(TextId id) const { return texts_[id]; }
  [[nodiscard]] std::optional<TextId> find(std::string_view text) const;

 private:
  TextId id_of(std::string_view text);

  std::vector<StoredRun> runs_;
  std::deque<std::string> texts_{""};
  std::unordered_map<std::string_view, TextId> ids_{{"", 0}};
  std::vector<TextId> followers_{0};  ///< For each text, the one that was last asked for after it.
  TextId latest_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> by_fingerprint_;
};

/// A hash of the ids and their times.
std::uint64_t hash_of_times(const Report& report);

/// Equal for two files of one run, however they were saved. Nothing for an undated report of
/// gpukit's: `run` dates each, so equal ones without a date were written by hand, and on purpose.
std::optional<std::uint64_t> fingerprint_of(const Report& report);

}  // namespace gpukit
