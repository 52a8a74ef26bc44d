// What `compare` and `history` share: reading many reports, and `--rename`, which `ab` takes too.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

Option rename_option();

/// Gives the cases of a renamed workload, and a renamed executable, their new names.
class Renames {
 public:
  explicit Renames(const Arguments& arguments);

  /// A report that holds a case under both names keeps both.
  void apply(Report& report);
  /// The next name of a workload, or the next id of a case. `last_name` follows these to the end.
  std::string new_name_of(const std::string& id);
  void note_unused() const;

 private:
  std::string renamed(const std::string& name, std::size_t length);

  std::map<std::string, std::string> new_names_;
  std::set<std::string> used_;
};

/// Calls `take` for each report at `path`, which is a file or a folder. A file in a folder that
/// cannot be read gives a warning, and any other throws `InputError`. Gives the files that it
/// warned of.
std::vector<std::string> read_reports(const std::string& path, const Destination& destination,
                                      std::vector<Warning>& warnings,
                                      const std::function<void(const std::string&, Report)>& take);

}  // namespace gpukit
