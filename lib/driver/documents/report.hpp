// The report of a run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/documents/data_check.hpp"
#include "driver/documents/report_command.hpp"
#include "gpukit/io/json_writer.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

inline constexpr int report_schema_version = 1;

/// A ceiling is itself a noisy measurement, so only a fraction above this is flagged.
inline constexpr double suspect_ceiling_fraction = 1.15;

/// What another tool keeps of repetitions that it does not list.
struct RepetitionSummary {
  double mean_s = 0;
  double deviation_s = 0;
  std::int64_t count = 0;  ///< At least 2.
};

/// Statistics over the rounds' medians.
struct Timing {
  double median_s = 0;
  double min_s = 0;
  std::optional<double> ci_low_s;  ///< A 95% interval; absent with a single round.
  std::optional<double> ci_high_s;
  std::optional<double> device_median_s;
  std::vector<Round> rounds;
  std::optional<RepetitionSummary> summary = {};  ///< Only in an import, and never written.
};

/// The ceiling that binds a case.
enum class Roof { memory, compute };
constexpr auto enum_names(Roof) { return names("memory", "compute"); }

/// Of a case that was checked repeatedly.
struct Checks {
  std::int64_t made = 0;
  std::int64_t failed = 0;
};

struct Result {
  Case spec;
  int revision = 1;
  Status status = Status::error;
  std::string message;
  std::string reproduce;  ///< A shell command that runs this case alone; set on failures.
  std::optional<Validation> validation;
  std::optional<KnownDefect> known_defect;
  std::optional<Checks> checks;
  std::optional<std::int64_t> bytes;
  std::optional<double> bytes_per_second;
  std::optional<std::int64_t> flops;
  std::optional<double> flops_per_second;
  std::optional<double> ceiling_fraction;  ///< The share of `roof`.
  std::optional<Roof> roof;
  std::string cache_level;  ///< Where the working set fits: `L1`, `L2`, `L3` or `memory`.
  std::optional<Execution> execution;
  std::optional<Timing> timing;
  std::vector<Warning> warnings;
  Counters counters = {};  ///< The median of each over the rounds.
  /// A digest of the files that its parameters name, or of a foreign program's arguments, even if
  /// it has none. Empty where it reads nothing from outside, and in an older or a partial report.
  std::string inputs = {};

  // Of a foreign program. See `RunPart`.
  std::optional<double> share = {};
  bool is_trifle = false;
  std::optional<int> slowest_rank = {};
  std::optional<double> imbalance = {};
  std::optional<std::int64_t> peak_bytes = {};  ///< Resident, in its largest process.
};

/// The best bandwidth measured for one kind of traffic at one working set.
struct Ceiling {
  std::string backend;
  int threads = 0;
  MemoryKind memory = MemoryKind::device;
  Traffic traffic = Traffic::none;
  std::string cache_level;
  std::int64_t working_set_bytes = 0;
  double bytes_per_second = 0;
  std::string case_id;  ///< The case that measured it.
  std::optional<Mix> mix = {};
  std::optional<double> peak_fraction = {};  ///< In a GPU's own memory, of its rated peak.
};

/// Whether a working set is so large that the caches no longer help.
inline bool is_beyond_caches(std::int64_t working_set_bytes, const std::vector<Cache>& caches) {
  return std::ranges::all_of(caches, [&](const Cache& cache) {
    return working_set_bytes / 4 >= cache.bytes * cache.instances;
  });
}

/// The best rate of arithmetic measured for one real dtype.
struct ComputeCeiling {
  std::string backend;
  int threads = 0;
  DType dtype = DType::f32;
  double flops_per_second = 0;
  std::string case_id;
};

struct Context {
  std::string gpukit_version;
  ReportCommand command;
  std::string host;
  std::string cpu;
  int cores = 0;  ///< That this run may use.
  std::vector<Cache> caches;
  std::int64_t memory_bytes = 0;
  std::string os;
  std::string date;         ///< ISO 8601, UTC.
  std::optional<int> rank;  ///< Under a launcher, as is `world_size`.
  std::optional<int> world_size;
  std::optional<int> device;
  CacheMode cache = CacheMode::warm;
  std::map<std::string, std::string> tags;
  std::map<std::string, std::string> settings;  ///< The OpenMP and Kokkos variables in force.
  /// By workload, the parameters that change how a variant works, and not what it computes.
  std::map<std::string, std::vector<std::string>> tuning_params;
  std::vector<WorkerInfo> workers;
  std::vector<Warning> warnings;
  std::string commit;  ///< Of the code under test. Empty if unknown, as are its date and subject.
  std::string commit_date;
  std::string commit_subject;
  std::string program;     ///< The kind given to `--program`, or empty.
  std::string executable;  ///< What was timed, by `--program` or by another tool.
  std::optional<std::vector<std::string>> arguments;  ///< Only with `--record-arguments`.
  /// Only an import has these, and they are never written: what its file says of the build, such as
  /// `compiler`.
  std::map<std::string, std::string> properties;
};

/// A floor, of `--expect` or of `min_peak_fraction`, that was missed, or that could not be checked.
struct MissedExpectation {
  std::string cases;     ///< The floor's glob.
  std::string case_id;   ///< Empty where the glob matches no case that ran.
  bool measured = true;  ///< False where there was no figure that could prove a miss.
  std::string message;
};

/// What `soak` drew for one workload on one backend. Shrinking a failure does not count.
struct SoakTally {
  std::string workload;
  std::string backend;
  std::int64_t cases = 0;
  std::int64_t checks = 0;
  std::int64_t failed = 0;
};

struct Soak {
  double duration_s = 0;
  std::vector<SoakTally> tallies;
};

struct Report {
  bool complete = false;
  Context context;
  JsonWriter config;  ///< The resolved config. It is there for users, and is not read back.
  std::vector<Result> results;
  std::vector<Ceiling> ceilings;
  std::vector<ComputeCeiling> compute_ceilings;
  std::vector<MissedExpectation> missed_expectations;
  std::optional<Soak> soak;
  std::vector<DataFinding> data_findings;
  std::optional<DataCoverage> data;
};

}  // namespace gpukit
