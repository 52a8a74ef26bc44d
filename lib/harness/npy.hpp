// Writes NumPy's .npy files.
#pragma once

#include <filesystem>

#include "gpukit/reference/storage.hpp"

namespace gpukit {

/// Each writes the logical elements in row-major order, creates the folder if need be, and throws
/// `Error` if the file cannot be written.
void write_npy(const std::filesystem::path& path, const reference::Source& source);
void write_npy(const std::filesystem::path& path, const reference::Storage& storage);

}  // namespace gpukit
