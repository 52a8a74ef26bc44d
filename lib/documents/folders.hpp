// Finds the files in folders of reports.
#pragma once

#include <string>
#include <vector>

namespace gpukit {

/// Whether `a` comes first, with numbers in order of value: `run2` before `run10`.
bool is_before_by_name(const std::string& a, const std::string& b);

bool is_folder(const std::string& path);

/// The files in a folder and below it, by name, without hidden ones. Links to folders are not
/// followed. Throws `InputError` if a folder cannot be listed.
std::vector<std::string> files_under(const std::string& folder);

}  // namespace gpukit
