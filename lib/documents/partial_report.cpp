// `FILE.partial`: the finished cases of a run in progress, as a report that outlives SIGKILL.
#include "gpukit/documents/partial_report.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "gpukit/documents/report_json.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool write_from(const OpenFile& file, std::size_t offset, std::string_view text) {
  return file.is_open() && ::lseek(file.descriptor(), static_cast<off_t>(offset), SEEK_SET) >= 0 &&
         write_all(file.descriptor(), text);
}

}  // namespace

PartialReport::PartialReport(const Output& output, const Report& report) {
  if (!output.is_file()) return;
  path_ = output.path() + ".partial";
  head_ = partial_head(report);
}

void PartialReport::record(const Result& result) {
  if (path_.empty() || failed_) return;
  const auto [known, is_new] = line_of_id_.try_emplace(result.spec.id, lines_.size());
  if (is_new) lines_.emplace_back();
  Line& line = lines_[known->second];
  const bool has_new_status = line.status != result.status;
  line = {(known->second == 0 ? "" : ",") + partial_line(result), result.status};

  failed_ = true;  // Until the write is through.
  if (is_new && lines_.size() > 1) {
    append(line.json);
  } else if (is_new || has_new_status || ++unsaved_ >= lines_.size()) {
    rewrite();
  }
  failed_ = false;
}

void PartialReport::remove() {
  if (!path_.empty()) ::unlink(path_.c_str());
  path_.clear();
}

void PartialReport::rewrite() {
  std::string text = head_;
  for (const Line& line : lines_) text += line.json;
  tail_offset_ = text.size();
  text += partial_tail;
  try {
    Output(path_).write(text);
  } catch (const InputError& error) {
    throw Error(error.what());  // Cases have run by now, so this is no longer bad usage.
  }
  unsaved_ = 0;
}

/// One write replaces the closing brackets with the line and new ones.
void PartialReport::append(const std::string& json) {
  const OpenFile file(path_, O_WRONLY);
  if (write_from(file, tail_offset_, json + std::string(partial_tail))) {
    tail_offset_ += json.size();
    return;
  }
  const std::string cause = errno_text();
  if (::ftruncate(file.descriptor(), static_cast<off_t>(tail_offset_ + partial_tail.size())) == 0) {
    write_from(file, tail_offset_, partial_tail);
  }
  throw Error("cannot write '" + printable(path_) + "': " + cause);
}

}  // namespace gpukit
