// Counts comparisons, and remembers the first that failed.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "gpukit/protocol/message.hpp"

namespace gpukit::reference {

/// How far a value may be from the right one: `limit` times a step that `unit` names.
struct Tolerance {
  double limit = 0;
  const char* unit = "exact";
};

/// The shortest text that reads back as this value of `dtype`.
std::string real_text(double value, DType dtype);

/// The lane of `dtype` at this address.
std::string lane_text(const void* lane, DType dtype);

/// Adds `more` to `total`. The first mismatch is the one with the lowest index.
void merge(Validation& total, const Validation& more);

/// Indices count lanes, and are reported as elements of `dtype`.
class Tally {
 public:
  explicit Tally(DType dtype, Tolerance tolerance = {});

  /// Records values that were compared elsewhere and found right.
  void accept(std::int64_t count, double max_error = 0);

  /// Records one wrong value. `describe` is called only if it is the first.
  void reject(std::int64_t index, const std::function<Mismatch()>& describe);

  /// `step` is the size of one unit of the tolerance at this value. NaN matches only NaN, and an
  /// infinity only itself.
  void compare(std::int64_t index, double got, double expected, double step);

  /// The same for a block of values.
  void compare(std::int64_t first, std::int64_t n, const double* got, const double* expected,
               const double* steps);

  void compare(std::int64_t index, std::int64_t got, std::int64_t expected) {
    if (got == expected) {
      ++found_.checked;
    } else {
      reject_integer(index, got, expected);
    }
  }

  /// Checks a statement about the whole output, which `check` names. It counts as one value.
  void require(bool holds, std::string_view check, const std::string& got,
               const std::string& expected, double tolerance = 0);

  const Validation& found() const { return found_; }

 private:
  void reject_integer(std::int64_t index, std::int64_t got, std::int64_t expected);

  DType dtype_;
  double accepted_error_ = 0;  ///< The largest error so far that was within the limit.
  Validation found_;
};

/// Calls `body(begin, end, tally)` on ranges that cover [0, count), in parallel, each with its own
/// copy of `empty`, and merges what they find.
Validation check_ranges(std::int64_t count, std::int64_t grain, const Tally& empty,
                        const std::function<void(std::int64_t, std::int64_t, Tally&)>& body);

}  // namespace gpukit::reference
