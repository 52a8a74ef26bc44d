// The conversation between the driver and a worker.
//
// The driver starts `WORKER --serve FD [--threads N] [--device N] [--simd TARGET]`, where FD is one
// end of a socket pair. The worker sends its catalogue, then answers each request with one outcome,
// and exits when the socket closes. Every message is one line of JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

inline constexpr int protocol_version = 2;

enum class CacheMode { warm, cold };
constexpr auto enum_names(CacheMode) { return names("warm", "cold"); }

/// How one round of one case is timed. Sampling stops once `min_samples` are in and either the
/// median is known to `precision` or `budget_s` is spent.
struct Sampling {
  double budget_s = 0.02;
  double precision = 0.005;  ///< Relative half-width of the median's interval.
  int min_samples = 3;
  int max_samples = 200;
  CacheMode cache = CacheMode::warm;
};

struct Request {
  Case spec;
  std::uint64_t seed = 1;
  bool check = true;                 ///< Whether all the passes of a check come before any timing.
  std::optional<Sampling> sampling;  ///< Absent: do not time.
  std::string dump_dir;              ///< This case's own folder for `.npy` files, or empty.
  /// From 1, for one of the short parts of a round that alternate with another worker's. The case
  /// then stays loaded for the next turn.
  int turn = 0;
  /// Whether what the timed calls left is checked. Of a round's turns, the last does it for all.
  bool check_timed = true;
  /// The `digest` of earlier rounds. The same bits need no reference to be right again.
  std::vector<std::uint64_t> right_digests = {};
  /// Checks the case of the request before with a new seed, and keeps its kernel.
  bool is_repeat = false;
  /// Nobody chose this shape, so a check that could not fail at it makes it `unsupported`.
  bool is_drawn = false;
};

/// An `unchecked` case ran, and was timed if asked, but its workload has no reference.
enum class Status { passed, wrong, error, crashed, timed_out, unsupported, unchecked };
constexpr auto enum_names(Status) {
  return names("passed", "wrong", "error", "crashed", "timed_out", "unsupported", "unchecked");
}

/// Whether the case ran to its end, so that its timing stands.
constexpr bool is_measured(Status status) {
  return status == Status::passed || status == Status::unchecked;
}

/// The first value that was wrong. `got` and `expected` are text, since JSON has no NaN.
struct Mismatch {
  std::string check;  ///< Which check fired: `value`, `canary`, `input`, `count`, `property`, ...
  std::int64_t index = 0;
  std::string got;
  std::string expected;
  double tolerance = 0;
  std::string operand = {};
  std::vector<std::int64_t> position = {};  ///< Empty where the fault is not at one element.
};

struct Validation {
  std::int64_t checked = 0;
  std::int64_t mismatches = 0;
  std::optional<double> max_error;  ///< In `unit`, as is `tolerance`.
  std::optional<double> tolerance;
  std::string unit;  ///< `exact`, `ulp`, ...
  std::optional<Mismatch> first_mismatch;
};

/// A defect of Kokkos that explains a wrong result.
struct KnownDefect {
  std::string description;
  std::string fixed_in;  ///< The first release without it; empty if none is known.
};

/// What really ran.
struct Execution {
  std::string memory_space;
  std::string kernel_path;
  std::string simd_target;
  int threads = 0;
  std::int64_t working_set_bytes = 0;
  Traffic traffic = Traffic::none;
  std::optional<Mix> mix = {};
  /// The real type whose compute ceiling bounds the declared flops, if one does.
  std::optional<DType> flop_dtype = {};
};

/// A condition that makes timings less trustworthy. The samples are kept.
struct Warning {
  std::string code;  ///< `debug_build`, `unbound_threads`, `cpu_steal`, `gpu_throttled`, ...
  std::string message;

  bool operator==(const Warning&) const = default;
};

/// One process's samples of one case, in seconds per call.
struct Round {
  std::vector<double> samples_s;
  std::vector<double> device_samples_s;     ///< By a GPU's own clock, from calls of their own.
  std::int64_t batch = 1;                   ///< Calls per sample.
  std::vector<std::string> labels;          ///< Codes of the warnings that applied.
  std::optional<double> gpu_clock_hz = {};  ///< The lowest that was read between the samples.
};

/// What a foreign program counts beside time: `calls`, `items_per_second`, ...
using Counters = std::map<std::string, double>;

/// Where a foreign program's case is a part of its run.
struct RunPart {
  double share = 0;
  double trifle_s = 0;  ///< In this run, a part that takes less is a trifle.
  std::optional<int> slowest_rank = {};
  std::optional<double> imbalance = {};  ///< That rank's time over the mean of all, less 1.
};

/// A worker's answer to one request.
struct Outcome {
  std::string id;
  Status status = Status::error;
  std::string message;
  std::optional<Validation> validation;
  std::optional<std::int64_t> bytes;  ///< Distinct logical elements read plus written, per call.
  std::optional<Execution> execution;
  std::optional<Round> round;
  std::vector<Warning> warnings;
  std::optional<std::int64_t> flops = {};  ///< Per call, if the workload declares them.
  std::optional<KnownDefect> known_defect = {};
  std::optional<std::uint64_t> digest = {};  ///< Of what the timed calls left, if that was right.

  // Only a foreign program has these, so they are not sent.
  Counters counters = {};
  std::optional<RunPart> part = {};
  std::optional<std::int64_t> peak_bytes = {};
};

/// Each gives one line, without its newline.
std::string encode(const Catalogue& catalogue);
std::string encode(const Request& request);
std::string encode(const Outcome& outcome);

/// Each throws `Error` unless the line is a whole, sane message of its kind and of this version.
Catalogue decode_catalogue(std::string_view line);
Request decode_request(std::string_view line);
Outcome decode_outcome(std::string_view line);

}  // namespace gpukit
