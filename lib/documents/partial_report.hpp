// `FILE.partial`: the finished cases of a run in progress, as a report that outlives SIGKILL.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "gpukit/documents/report.hpp"
#include "gpukit/io/output.hpp"

namespace gpukit {

class PartialReport {
 public:
  /// Takes the context and config from `report`. Keeps nothing unless `output` is a file.
  PartialReport(const Output& output, const Report& report);

  /// Adds a case, or replaces it after another round. A new case or a new status is in the file on
  /// return, and later rounds follow in batches, so the whole cost is linear. Throws `Error` on a
  /// full disk; the file is then left as it was, and later calls do nothing.
  void record(const Result& result);

  /// Call it once the report itself is written.
  void remove();

 private:
  struct Line {
    std::string json;
    Status status = Status::error;
  };

  void rewrite();
  void append(const std::string& json);

  std::string path_;
  std::string head_;
  std::vector<Line> lines_;
  std::map<std::string, std::size_t> line_of_id_;
  std::size_t tail_offset_ = 0;
  std::size_t unsaved_ = 0;
  bool failed_ = false;
};

}  // namespace gpukit
