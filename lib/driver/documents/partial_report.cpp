// `FILE.partial`: the finished cases of a run in progress, as a report that outlives SIGKILL.
#include "driver/documents/partial_report.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/documents/report_json.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool write_from(const OpenFile& file, std::size_t offset, std::string_view text) {
  return ::lseek(file.descriptor(), static_cast<off_t>(offset), SEEK_SET) >= 0 &&
         write_all(file.descriptor(), text);
}

}  // namespace

PartialReport::PartialReport(const std::optional<Output>& output, const Report& report) {
  if (!output || !output->is_file()) return;
  path_ = output->path() + ".partial";
  unsaved_ = partial_head(report);
  if (!open_and_lock()) {
    throw InputError("-o: another run is writing " + in_quotes(output->path()) +
                     "; give each run a name of its own");
  }
  is_ours_ = ::lseek(file_.descriptor(), 0, SEEK_END) == 0;
  if (is_ours_) append();  // The first case tries again, and reports a failure.
}

PartialReport::~PartialReport() {
  if (first_lines_.empty() || tail_offset_ == 0) remove();
}

void PartialReport::record(const Result& result) {
  if (path_.empty() || failed_) return;
  const auto [first, is_new] = first_lines_.try_emplace(result.spec.id);
  if (!is_new && !std::exchange(in_updates_, true)) {
    unsaved_ += partial_updates;
  } else if (first_lines_.size() > 1 || in_updates_) {
    unsaved_ += ',';
  }
  const std::string line = partial_line(result);
  if (is_new) first->second = {tail_offset_ + unsaved_.size(), line.size()};
  unsaved_ += line;
  if (!is_ours_ && result.status == Status::unsupported) return;

  failed_ = true;  // Until the write is through.
  if (!is_ours_) {
    // A new file, and not the old one emptied: without locks, another run may still be writing it.
    Output(path_).write(unsaved_ + std::string(partial_tail));
    tail_offset_ = std::exchange(unsaved_, {}).size();
    is_ours_ = open_and_lock();
  }
  const bool failed_later = !is_new && !is_measured(result.status);
  if (!is_ours_ || !append() || (failed_later && !mark_failed(result, first->second))) {
    throw Error("cannot write " + in_quotes(path_) + ": " + errno_text());
  }
  failed_ = false;
}

void PartialReport::remove() {
  struct stat status {};
  const bool still_ours =
      is_ours_ && fstat(file_.descriptor(), &status) == 0 && status.st_nlink > 0;
  if (still_ours) ::unlink(path_.c_str());
}

/// False only if another process holds the lock, since some cluster file systems have none.
bool PartialReport::open_and_lock() {
  file_ = OpenFile(path_, O_RDWR | O_CREAT);
  return ::flock(file_.descriptor(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/// A script that reads only `results` must not take the case for passed. The line that it had there
/// gives way to one of the same size, in which the lost timing makes room for a short message.
bool PartialReport::mark_failed(const Result& result, Span line) {
  Result brief;
  brief.spec = result.spec;
  brief.revision = result.revision;
  brief.status = result.status;
  brief.message = "It failed in a later round; see 'updates'.";
  std::string text = partial_line(result);
  if (text.size() > line.size) text = partial_line(brief);
  return text.size() > line.size ||
         write_from(file_, line.offset, std::string(line.size - text.size(), ' ') + text);
}

/// One write replaces the closing brackets with the new text and new ones.
bool PartialReport::append() {
  if (write_from(file_, tail_offset_, unsaved_ + std::string(partial_tail))) {
    tail_offset_ += std::exchange(unsaved_, {}).size();
    return true;
  }
  const int cause = errno;
  if (::ftruncate(file_.descriptor(), static_cast<off_t>(tail_offset_)) == 0 && tail_offset_ > 0) {
    write_from(file_, tail_offset_, partial_tail);
  }
  errno = cause;
  return false;
}

}  // namespace gpukit
