// One of the two things that `ab` compares: its cases, and where their outcomes come from.
#pragma once

#include <array>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "driver/launch/program.hpp"
#include "driver/run/scheduler.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {

struct Side {
  Plan plan;  ///< Its `unmet` also names the workers that could not start.
  Context context;
  std::vector<Warning> warnings;  ///< About its timings.
  OpenSource open_source;
  /// By the id of a case, the id that it is paired and reported under, if that is another.
  std::map<std::string, std::string> new_ids = {};
  std::vector<WorkloadInfo> workloads = {};  ///< All that it offers, under their new names.
  bool times_all_cases_at_once = false;
  std::shared_ptr<const ForeignProgram> program = {};  ///< Null for workers.
  std::vector<std::string> named_cases = {};           ///< By `--case`, and so never trifles.
  std::string listing_failure = {};                    ///< Why a program could not name its cases.
};

/// The old side, and the new.
using Sides = std::array<Side, 2>;

/// What a workload or a case was called next, or else the same name.
using NewName = std::function<std::string(const std::string&)>;

/// The end of a chain of renamings, or `first` if a name on the way is `taken` by something else.
/// Throws `InputError` if the chain has no end.
std::string last_name(const std::string& first, const NewName& new_name,
                      const std::set<std::string>& taken = {});

/// Throws `InputError` if the config does not suit the builds.
Sides sides_of_builds(const Config& config, const std::array<WorkerSet, 2>& builds,
                      const NewName& new_name);

}  // namespace gpukit
