// Finds the files in folders of reports.
#include "gpukit/documents/folders.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "gpukit/core/error.hpp"
#include "gpukit/io/input.hpp"

namespace gpukit {

bool is_before_by_name(const std::string& a, const std::string& b) {
  // Paths share long beginnings, which `strverscmp` is slow to pass.
  std::size_t same = 0;
  while (same + 16 < std::min(a.size(), b.size()) && std::memcmp(&a[same], &b[same], 16) == 0)
    same += 16;
  while (same > 0 && a[same - 1] >= '0' && a[same - 1] <= '9') --same;
  return ::strverscmp(&a[same], &b[same]) < 0;
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  std::string last = folder;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    last = entry->path().string();
    std::error_code ignored;
    if (last[last.rfind('/') + 1] == '.') {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored) || !entry->exists(ignored)) {
      // A broken link is a report that was lost, so its reader should name it. A pipe would block.
      files.push_back(last);
    }
  }
  if (error) throw InputError(input_name(last) + ": cannot list it: " + error.message());
  std::sort(files.begin(), files.end(), is_before_by_name);
  return files;
}

}  // namespace gpukit
