// Digests of what a case reads from outside, by which stored runs on other inputs are told apart.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/documents/report.hpp"

namespace gpukit {

/// Gives each result that ran, and whose parameters name files, the digest of their contents.
void digest_input_files(std::vector<Result>& results, const std::vector<Catalogue>& catalogues);

/// What a foreign program is asked to do, without what differs between two checkouts or builds. Of
/// a data file only the contents count; of code and folders only the last part of the path; of a
/// file that the program writes, and of Google Benchmark's own flags, nothing.
class ProgramInputs {
 public:
  /// Make it before the program first runs, so that what the program writes can be told.
  explicit ProgramInputs(const std::vector<std::string>& arguments,
                         const std::optional<std::string>& within = {});

  /// Never empty. Ask after the program has run.
  [[nodiscard]] std::string digest() const;

 private:
  struct Argument {
    std::string key;  ///< `--mesh=`, or empty.
    std::filesystem::path value;
    std::filesystem::file_time_type written;
  };
  std::vector<Argument> arguments_;
};

}  // namespace gpukit
