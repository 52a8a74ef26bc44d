// A site's floors for bandwidth, as an `--expect` file states them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpukit {

/// The least that every case whose id matches `cases` must reach. It has one figure or both.
struct Floor {
  std::string cases;  ///< A glob over case ids.
  std::optional<double> bytes_per_second;
  std::optional<double> ceiling_fraction;
  bool exact = false;  ///< Whether `cases` is one id, letter for letter, and no glob.
  bool allow_unchecked = false;
  std::string inputs = {};  ///< If not empty, the digest of the only inputs that it is meant for.
};

/// Reads an `--expect` file. Throws `InputError`. Call it before running anything.
std::vector<Floor> read_expectations(const std::string& path);

/// As `read_expectations`, for text in memory. `name` stands in messages.
std::vector<Floor> parse_expectations(std::string text, const std::string& name);

/// An `--expect` file with these floors.
std::string to_json(const std::vector<Floor>& floors, const std::string& description);

}  // namespace gpukit
