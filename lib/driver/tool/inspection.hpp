// What the driver asks of the Kokkos Tools library in a run that is not timed, and the log that
// comes back.
//
// One run records what each kernel leaves in the Views. Later runs follow that record: they compare
// their Views with it, and take over its values wherever only rounding differs. So every kernel is
// judged on the same inputs, and rounding cannot grow.
#pragma once

#include <cstdint>

namespace gpukit {

/// Gives the library the file that holds its `Orders`.
inline constexpr const char* orders_variable = "GPUKIT_ORDERS";

inline constexpr std::uint64_t nowhere = ~std::uint64_t{0};

enum class Errand : std::uint32_t {
  survey,  ///< Learns which allocations have Kokkos's header.
  record,
  follow,
  jitter,  ///< Follows, and flips a low bit of the reals at random, to see what that does.
  count_bytes,
};

/// Relative, for `double` and for `float`.
struct RealTolerance {
  double f64 = 1e-12;
  double f32 = 1e-5;
};

/// Rounding may move a value this many times as far as jitter did.
inline constexpr double noise_margin = 16;

/// Noise that leaps far beyond the tolerance, as at a tie, is taken back. Noise of at most this
/// many tolerances is creeping up through what the host holds, such as a solver's scalars. New
/// values in the Views would no longer suit those, so from then on it is left to grow.
inline constexpr double creeping_excess = 1000;

struct Jitter {
  std::uint32_t bit = 0;
  /// Round values may be flags or indices, which no rounding changes. If they are jittered too,
  /// only effects that stay tiny count.
  bool takes_round_values = false;
};

struct Orders {
  using Path = char[64];
  static constexpr std::uint64_t header_slots = 1 << 16;

  Errand errand = Errand::survey;
  bool poisons = false;      ///< New allocations get poison in place of zeros.
  bool seeks_reads = false;  ///< Kernels are watched for reads of whole pages of poison.
  bool is_alike = true;  ///< Its kernels, their order, its copies and allocations are the record's.
  /// Views are looked at only as they are freed, since kernels come in no fixed order.
  bool watches_no_call = false;
  std::uint64_t least_poisoned = 0;  ///< Only Views whose `label_hash` is in this range get poison.
  std::uint64_t most_poisoned = nowhere;
  Jitter jitter = {};
  std::uint64_t spoilt_write = nowhere;   ///< In the record. It gets poison, to see if it is used.
  std::uint64_t imposed_write = nowhere;  ///< Its values are taken over in any case.
  RealTolerance tolerance = {};
  std::uint64_t first_watched = 0;  ///< A record watches each kernel call from this `ordinal` on.
  std::uint64_t value_bytes = 0;    ///< The size of the file `values`.
  Path headers = {};                ///< `header_slots` words, which only the library reads.
  Path values = {};                 ///< Likewise.
  Path record = {};                 ///< The record's entries.
  Path log = {};                    ///< Gets this run's entries.
};

/// When a View was seen, relative to a kernel call. What is new `before` it came from the host.
enum class Moment : std::uint32_t { before, after, freed };

/// How a View compares with the record. Up to `sensitive` it is a match, whose values are taken
/// over.
enum class Agreement : std::uint32_t {
  exact,
  rounding,
  addresses,  ///< Only pointers differ.
  reordered,
  sensitive,  ///< Beyond the tolerance, but within what jitter did.
  integers_differ,
  reals_differ,
  poisoned,    ///< The kernel copied or read what was never written.
  unrecorded,  ///< The bits differ, and the record has only their digest.
  unpaired,    ///< The record has nothing to compare it with.
};

constexpr bool is_match(Agreement agreement) { return agreement <= Agreement::sensitive; }

/// The first element that is beyond the tolerance.
struct Discrepancy {
  std::uint64_t index = 0;
  double recorded = 0;
  double seen = 0;
  double relative_error = 0;
};

struct Likeness {
  Agreement agreement = Agreement::exact;
  bool has_integer_noise = false;  ///< Some integer differs.
  bool may_be_relabelled = false;  ///< Many differ but as many are 0, as among other indices.
  std::uint64_t beyond = 0;        ///< Values that differ.
  double excess = 0;               ///< The largest error of a real, over its tolerance.
  double noise = 0;                ///< The largest absolute error that comes near the tolerance.
  Discrepancy first = {};
};

struct LogEntry {
  enum class Kind : std::uint32_t {
    call,          ///< This kernel call was watched.
    write,         ///< A View was seen to have changed.
    off_host,      ///< A View in memory that the host must not touch.
    holds_poison,  ///< The first call that began with a View of this label not wholly written.
  };

  Kind kind = Kind::write;
  Moment moment = Moment::after;
  std::uint64_t stream = 0;   ///< The rank, times 2^32, and the process's number within it.
  std::uint64_t kernel = 0;   ///< The hash of its slot, or 0 before the first.
  std::uint64_t call = 0;     ///< Of that kernel, from 1.
  std::uint64_t ordinal = 0;  ///< Among all kernel calls, from 1.
  std::uint64_t copy = 0;     ///< The slot of the copy that last wrote the View, or 0.
  std::uint64_t view = 0;     ///< From its label, its size, and how many like it are alive.
  std::uint64_t label_hash = 0;
  std::uint64_t bytes = 0;
  std::uint64_t digest = 0;

  // Only in a record.
  std::uint64_t values = nowhere;  ///< Where in the file of values.
  bool is_in_stretch = false;      ///< The call after this one is watched too.
  bool is_kept = false;      ///< The follower calls this kernel as often, after the same ones.
  bool is_unsteady = false;  ///< The recorded program does not reproduce it.

  // Only in a follower's log.
  bool is_unchanged = false;            ///< Only the record has a write here.
  bool is_unexpected = false;           ///< Only the follower has one.
  std::uint64_t counterpart = nowhere;  ///< The record's entry that it was compared with.

  bool is_adrift = false;  ///< See `creeping_excess`. In a record: the run with jitter was.
  Likeness likeness = {};  ///< In a record, what jitter did to it.
  char label[128] = {};
};

}  // namespace gpukit
