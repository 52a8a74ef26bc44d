// Writes NumPy's .npy files.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "gpukit/reference/accuracy.hpp"
#include "gpukit/reference/storage.hpp"

namespace gpukit {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// NumPy's letter for a dtype. It has no `bf16`, so that is raw bytes, as a struct is: `V`.
char npy_kind(std::optional<DType> dtype);

/// Each writes the logical elements in row-major order, creates the folder if need be, and throws
/// `Error` if the file cannot be written.
void write_npy(const std::filesystem::path& path, const reference::Source& source);
void write_npy(const std::filesystem::path& path, const reference::Storage& storage);
void write_npy(const std::filesystem::path& path, const reference::Elements& elements,
               std::optional<DType> dtype);

}  // namespace gpukit
