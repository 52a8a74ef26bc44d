// `FILE.partial`: the finished cases of a run in progress, as a report that outlives SIGKILL.
#pragma once

#include <map>
#include <string>

#include "driver/documents/report.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/output.hpp"

namespace gpukit {

/// Nothing is written twice, so the bytes written are linear in cases and rounds. One that an
/// earlier run left stays as it is until this run has run a case.
class PartialReport {
 public:
  /// Takes the context and config from `report`. Keeps nothing unless `output` is a file. Throws
  /// `InputError` if another run is writing the same file.
  PartialReport(const std::optional<Output>& output, const Report& report);
  ~PartialReport();

  /// Adds a case or, if it is known, its further rounds and new figures. Throws `Error` on a full
  /// disk; the file is then left as it was, and later calls do nothing.
  void record(const Result& result);

  /// Call it once the report itself is written.
  void remove();

 private:
  struct Span {
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  bool open_and_lock();
  bool append();
  bool mark_failed(const Result& result, Span line);

  std::string path_;
  OpenFile file_;
  std::string unsaved_;
  std::size_t tail_offset_ = 0;
  std::map<std::string, Span> first_lines_;  ///< By id.
  bool is_ours_ = false;
  bool in_updates_ = false;
  bool failed_ = false;
};

}  // namespace gpukit
