// Counts comparisons, and remembers the first that failed.
#include "gpukit/reference/tally.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <mutex>

#include "gpukit/reference/parallel.hpp"
#include "gpukit/reference/scalars.hpp"
#include "gpukit/reference/storage.hpp"

namespace gpukit::reference {

std::string real_text(double value, DType dtype) {
  if (is_poison(value)) return "nan (never written)";
  char text[32];
  const auto written = size_of(lane_type(dtype)) <= 4 && is_floating(dtype)
                           ? std::to_chars(text, std::end(text), static_cast<float>(value))
                           : std::to_chars(text, std::end(text), value);
  return {text, written.ptr};
}

std::string lane_text(const void* lane, DType dtype) {
  if (is_floating(dtype)) return real_text(load_lane(lane, dtype), dtype);
  return visit_lane(dtype, [&](auto value) {
    std::memcpy(&value, lane, sizeof value);
    return std::to_string(value);
  });
}

void merge(Validation& total, const Validation& more) {
  total.checked += more.checked;
  total.mismatches += more.mismatches;
  total.max_error = std::max(total.max_error, more.max_error);
  if (more.first_mismatch &&
      (!total.first_mismatch || more.first_mismatch->index < total.first_mismatch->index)) {
    total.first_mismatch = more.first_mismatch;
  }
}

Tally::Tally(DType dtype, Tolerance tolerance) : dtype_(dtype) {
  found_.max_error = 0;
  found_.tolerance = tolerance.limit;
  found_.unit = tolerance.unit;
}

void Tally::accept(std::int64_t count, double max_error) {
  found_.checked += count;
  accepted_error_ = std::max(accepted_error_, max_error);
  found_.max_error = std::max(*found_.max_error, max_error);
}

void Tally::reject(std::int64_t index, const std::function<Mismatch()>& describe) {
  ++found_.checked;
  ++found_.mismatches;
  const std::int64_t element = index / lane_count(dtype_);
  if (found_.first_mismatch && found_.first_mismatch->index <= element) return;
  found_.first_mismatch = describe();
  found_.first_mismatch->index = element;
}

void Tally::require(bool holds, std::string_view check, const std::string& got,
                    const std::string& expected, double tolerance) {
  if (holds) return accept(1);
  reject(0, [&] { return Mismatch{std::string(check), 0, got, expected, tolerance}; });
}

void Tally::compare(std::int64_t first, std::int64_t n, const double* got, const double* expected,
                    const double* steps) {
  // Nearly every block sets no new record, which one vectorised loop can tell.
  std::int64_t unremarkable = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    unremarkable += std::abs(got[i] - expected[i]) - accepted_error_ * steps[i] <= 0 ? 1 : 0;
  }
  if (unremarkable == n) return accept(n);
  for (std::int64_t i = 0; i < n; ++i) compare(first + i, got[i], expected[i], steps[i]);
}

void Tally::compare(std::int64_t index, double got, double expected, double step) {
  if (got == expected || (std::isnan(got) && std::isnan(expected) && !is_poison(got))) {
    return accept(1);
  }
  const double limit = *found_.tolerance;
  const double error = std::abs(got - expected) / (limit > 0 ? step : 1);
  if (error <= limit) return accept(1, error);

  if (std::isfinite(error)) found_.max_error = std::max(*found_.max_error, error);
  reject(index, [&] {
    return Mismatch{"value", 0, real_text(got, dtype_), real_text(expected, dtype_),
                    std::isfinite(step) ? limit * step : 0};
  });
}

void Tally::reject_integer(std::int64_t index, std::int64_t got, std::int64_t expected) {
  const DType wide = is_unsigned(dtype_) ? DType::u64 : DType::i64;
  const double error = std::abs(static_cast<long double>(got) - expected);
  found_.max_error = std::max(*found_.max_error, error);
  reject(index, [&] {
    return Mismatch{"value", 0, lane_text(&got, wide), lane_text(&expected, wide)};
  });
}

Validation check_ranges(std::int64_t count, std::int64_t grain, const Tally& empty,
                        const std::function<void(std::int64_t, std::int64_t, Tally&)>& body) {
  Validation total = empty.found();
  std::mutex merging;
  parallel_ranges(count, grain, [&](std::int64_t begin, std::int64_t end) {
    Tally tally = empty;
    body(begin, end, tally);
    const std::lock_guard lock(merging);
    merge(total, tally.found());
  });
  return total;
}

}  // namespace gpukit::reference
