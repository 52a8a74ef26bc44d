// Finds the files in folders of reports.
#pragma once

#include <string>
#include <vector>

namespace gpukit {

/// Whether `a` comes first, with numbers in order of value: `run2` before `run10`.
bool is_before_by_name(const std::string& a, const std::string& b);

/// Whether two names first differ within a hash, so that their order means nothing.
bool differ_in_hash(const std::string& a, const std::string& b);

/// Those of `others` that are named like some of `files`, and come after all of those: by their
/// numbers or, if hashes name them, by when they were written.
std::vector<std::string> files_after(const std::vector<std::string>& files,
                                     const std::vector<std::string>& others);

bool is_folder(const std::string& path);

/// The files in a folder and below it, by name, without hidden ones. `skipped` gets a message for
/// each link to a folder, and each folder below that cannot be listed. Throws `InputError` if this
/// one cannot.
std::vector<std::string> files_under(const std::string& folder, std::vector<std::string>& skipped);

}  // namespace gpukit
