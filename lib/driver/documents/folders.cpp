// Finds the files in folders of reports.
#include "driver/documents/folders.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <string_view>

#include "gpukit/core/error.hpp"
#include "gpukit/io/input.hpp"

namespace gpukit {
namespace {

constexpr std::string_view hash_digits = "0123456789abcdef";

/// A name with `#` for each number or hash in it.
std::string name_pattern(std::string_view name) {
  std::string pattern;
  while (!name.empty()) {
    const auto word = name.substr(0, std::max<std::size_t>(1, name.find_first_not_of(hash_digits)));
    pattern += word.find_first_of("0123456789") == std::string_view::npos ? word : "#";
    name.remove_prefix(word.size());
  }
  return pattern;
}

void add_files_under(const std::string& folder, std::vector<std::string>& files,
                     std::vector<std::string>& skipped) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string path = entry->path().string();
    if (path[path.rfind('/') + 1] == '.') continue;
    std::error_code ignored;
    if (entry->is_regular_file(ignored) || !entry->exists(ignored)) {
      // A broken link is a report that was lost, so its reader should name it. A pipe would block.
      files.push_back(std::move(path));
    } else if (entry->is_directory(ignored) && entry->is_symlink(ignored)) {
      skipped.push_back(input_name(path) +
                        ": a link to a folder, which is read only if it is named");
    } else if (entry->is_directory(ignored)) {
      try {
        add_files_under(path, files, skipped);
      } catch (const InputError& unlisted) {
        skipped.emplace_back(unlisted.what());
      }
    }
  }
  if (error) throw InputError(input_name(folder) + ": cannot list it: " + error.message());
}

}  // namespace

bool is_before_by_name(const std::string& a, const std::string& b) {
  // Paths share long beginnings, which `strverscmp` is slow to pass.
  std::size_t same = 0;
  while (same + 16 < std::min(a.size(), b.size()) && std::memcmp(&a[same], &b[same], 16) == 0)
    same += 16;
  while (same > 0 && a[same - 1] >= '0' && a[same - 1] <= '9') --same;
  return ::strverscmp(&a[same], &b[same]) < 0;
}

bool differ_in_hash(const std::string& a, const std::string& b) {
  constexpr std::size_t min_hash_digits = 7;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t begin = std::string_view(a).substr(0, at).find_last_not_of(hash_digits) + 1;
  const auto is_in_hash = [&](const std::string& name) {
    const std::size_t end = std::min(name.size(), name.find_first_not_of(hash_digits, at));
    return end - begin >= min_hash_digits && name.find_first_of("abcdef", at) < end;
  };
  return is_in_hash(a) || is_in_hash(b);
}

std::vector<std::string> files_after(const std::vector<std::string>& files,
                                     const std::vector<std::string>& others) {
  std::map<std::string, std::vector<std::string>> by_pattern;
  for (const std::string& file : files) by_pattern[name_pattern(file)].push_back(file);
  const auto written = [](const std::string& file) {
    std::error_code ignored;
    return std::filesystem::last_write_time(file, ignored);
  };
  std::map<std::string, std::pair<std::string, std::filesystem::file_time_type>> last;
  std::vector<std::string> later;
  for (const std::string& other : others) {
    const auto alike = by_pattern.find(name_pattern(other));
    if (alike == by_pattern.end()) continue;
    const auto [entry, is_new] = last.try_emplace(alike->first);
    auto& [name, time] = entry->second;
    if (is_new) {
      name = std::ranges::max(alike->second, is_before_by_name);
      time = written(std::ranges::max(alike->second, {}, written));
    }
    if (differ_in_hash(name, other) ? written(other) > time : is_before_by_name(name, other)) {
      later.push_back(other);
    }
  }
  return later;
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::vector<std::string> files_under(const std::string& folder, std::vector<std::string>& skipped) {
  std::vector<std::string> files;
  add_files_under(folder, files, skipped);
  std::sort(skipped.begin(), skipped.end());
  std::sort(files.begin(), files.end(), is_before_by_name);
  return files;
}

}  // namespace gpukit
