// Runs a foreign program once, to its end, and leaves no process of it behind.
#pragma once

#include <string>
#include <vector>

#include "driver/launch/program.hpp"

namespace gpukit {

struct ProgramRun {
  double seconds = 0;           ///< From before its start to its exit.
  std::string standard_output;  ///< Only if it was asked for.
  std::string last_output;      ///< Of all else that it printed.
  std::vector<Warning> warnings;
  std::int64_t peak_bytes = 0;  ///< Resident, in the largest process that it waited for or was.
};

/// Throws `NoAnswer` unless it exits with status 0 in time, and `Interrupted`.
ProgramRun run_to_end(const ProgramOptions& options, const std::vector<std::string>& arguments,
                      const Environment& environment, bool keep_standard_output = false);

Outcome unchecked_outcome(std::string id, std::vector<double> samples_s);

/// A file without a name, in which a program leaves its results. However the driver ends, it goes.
class ResultFile {
 public:
  /// Starts with so many zero bytes. Throws `NoAnswer`.
  explicit ResultFile(std::size_t bytes = 0);
  explicit ResultFile(std::string_view contents);

  /// It holds for any process of this user on this machine, even behind a launcher or a script that
  /// closes descriptors.
  [[nodiscard]] std::string path() const;

  /// Throws `NoAnswer` if it is too large to be results.
  [[nodiscard]] std::string contents() const;

  [[nodiscard]] std::size_t size() const;
  /// Shorter where the file ends.
  [[nodiscard]] std::string piece(std::size_t start, std::size_t bytes) const;

 private:
  OpenFile file_;
};

}  // namespace gpukit
