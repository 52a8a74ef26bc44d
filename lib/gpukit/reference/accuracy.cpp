// Compares an output with the one that a reference computed, number by number.
#include "gpukit/reference/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "gpukit/reference/parallel.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit::reference {
namespace {

/// One real or integer inside an element.
struct Lane {
  std::int64_t offset;
  DType dtype;
  std::int64_t partner;  ///< The offset of a complex number's other part; else its own.

  bool is_same(const std::byte* a, const std::byte* b) const {
    return b != nullptr && std::memcmp(a + offset, b + offset, size_of(dtype)) == 0;
  }
  double in(const std::byte* element) const { return load_lane(element + offset, dtype); }
};

std::vector<Lane> lanes_of(const Accuracy& accuracy) {
  std::vector<Lane> lanes;
  for (const Accuracy::Member& member : accuracy.members) {
    const DType dtype = lane_type(member.dtype);
    const std::int64_t parts = lane_count(member.dtype);
    for (std::int64_t i = 0; i < member.count * parts; ++i) {
      lanes.push_back({member.offset + i * size_of(dtype), dtype,
                       member.offset + (i ^ (parts - 1)) * size_of(dtype)});
    }
  }
  return lanes;
}

/// `within` counts errors in units of what it allows at each value.
Tolerance tolerance_of(const Accuracy& accuracy) {
  if (accuracy.ulp > 0) return {accuracy.ulp, "ulp"};
  return accuracy.absolute > 0 || accuracy.relative > 0 ? Tolerance{1, "bound"} : Tolerance{};
}

/// Exact for 64-bit integers too, which `double` would round.
double distance(const Lane& lane, const std::byte* got, const std::byte* expected) {
  if (is_floating(lane.dtype)) return std::abs(lane.in(got)-lane.in(expected));
  return visit_lane(lane.dtype, [&](auto a) {
    auto b = a;
    std::memcpy(&a, got + lane.offset, sizeof a);
    std::memcpy(&b, expected + lane.offset, sizeof b);
    return static_cast<double>(static_cast<std::uint64_t>(std::max(a, b)) -
                               static_cast<std::uint64_t>(std::min(a, b)));
  });
}

/// One unit of the tolerance at the expected value. Both parts of a complex number share one.
double step_at(const Lane& lane, const std::byte* expected, const Accuracy& accuracy) {
  double size = std::abs(lane.in(expected));
  if (lane.partner != lane.offset) {
    const double other = load_lane(expected + lane.partner, lane.dtype);
    if (std::isfinite(other)) size = std::hypot(size, other);
  }
  if (!std::isfinite(size)) return 0;
  if (accuracy.ulp == 0) return accuracy.absolute + accuracy.relative * size;
  return is_floating(lane.dtype) ? ulp_of(std::max(size, accuracy.scale), lane.dtype) : 0;
}

class LaneJudge {
 public:
  LaneJudge(const Accuracy& accuracy, Poisons poisons)
      : accuracy_(accuracy), poisons_(poisons), limit_(tolerance_of(accuracy).limit) {}

  void judge(const Lane& lane, std::int64_t index, const std::byte* got, const std::byte* expected,
             Tally& tally) const {
    const bool is_left = is_poison(lane, expected, poisons_.reference);
    if (lane.is_same(got, is_left ? poisons_.kernel : expected)) return tally.accept(1);
    if (std::isnan(lane.in(got)) && std::isnan(lane.in(expected)) && !is_left &&
        !is_poison(lane, got, poisons_.kernel)) {
      return tally.accept(1);
    }
    const double step = step_at(lane, expected, accuracy_);
    const double apart = distance(lane, got, expected);
    if (apart <= limit_ * step) return tally.accept(1, apart == 0 ? 0 : apart / step);

    if (const double error = apart / (step > 0 ? step : 1); std::isfinite(error)) {
      tally.accept(0, error);
    }
    tally.reject(index, [&] {
      Mismatch found{is_left ? "untouched" : "value", 0,
                     text(lane, got, poisons_.kernel, " (never written)"),
                     text(lane, is_left ? poisons_.kernel : expected, poisons_.kernel,
                          " (left alone by the reference)"),
                     limit_ * step};
      if (accuracy_.struct_bytes > 0) found.got += " at byte " + std::to_string(lane.offset);
      return found;
    });
  }

 private:
  /// A narrow integer equals the poison by chance too often to be called one.
  static bool is_poison(const Lane& lane, const std::byte* element, const std::byte* poison) {
    return (is_floating(lane.dtype) || size_of(lane.dtype) >= 4) && lane.is_same(element, poison);
  }

  static std::string text(const Lane& lane, const std::byte* element, const std::byte* poison,
                          const char* if_poison) {
    const std::string value =
        std::isnan(lane.in(element)) ? "nan" : lane_text(element + lane.offset, lane.dtype);
    return is_poison(lane, element, poison) ? value + if_poison : value;
  }

  const Accuracy& accuracy_;
  Poisons poisons_;
  double limit_;
};

/// Calls `differ(index, got, other, tally)` on each element whose bytes differ. Each of the rest
/// counts as `numbers` values compared.
template <class Differ>
Validation check_differing(const Elements& got, const std::byte* other, std::int64_t numbers,
                           Tolerance tolerance, const Differ& differ) {
  const auto check_range = [&](std::int64_t begin, std::int64_t end, Tally& tally) {
    std::int64_t same = 0;
    for_each_element(got, begin, end, [&](std::int64_t index, std::int64_t at) {
      if (std::memcmp(got.base + at, other + at, got.bytes) == 0) {
        ++same;
      } else {
        differ(index, got.base + at, other + at, tally);
      }
    });
    tally.accept(same * numbers);
  };
  return check_ranges(element_count(got.placement.shape), task_size, Tally(DType::u8, tolerance),
                      check_range);
}

}  // namespace

Validation compare(const Elements& got, const std::byte* expected, const Accuracy& accuracy,
                   Poisons poisons) {
  const std::vector<Lane> lanes = lanes_of(accuracy);
  const LaneJudge judge(accuracy, poisons);
  return check_differing(got, expected, std::ssize(lanes), tolerance_of(accuracy),
                         [&](std::int64_t index, auto* found, auto* right, Tally& tally) {
                           for (const Lane& lane : lanes) {
                             judge.judge(lane, index, found, right, tally);
                           }
                         });
}

Validation check_unchanged(const Elements& got, const std::byte* before,
                           std::optional<DType> dtype) {
  const DType lane = lane_type(dtype.value_or(DType::u8));
  const auto differ = [&](std::int64_t index, auto* found, auto* written, Tally& tally) {
    tally.reject(index, [&] {
      std::int64_t at = std::mismatch(found, found + got.bytes, written).first - found;
      at -= at % size_of(lane);
      const std::string place = dtype ? "" : " at byte " + std::to_string(at);
      return Mismatch{"input", 0, lane_text(found + at, lane) + place,
                      lane_text(written + at, lane)};
    });
  };
  return check_differing(got, before, 1, {}, differ);
}

bool holds_a_result(const Elements& expected, const Accuracy& accuracy, const std::byte* poison) {
  const std::vector<Lane> lanes = lanes_of(accuracy);
  const std::int64_t count = element_count(expected.placement.shape);
  bool found = false;
  for (std::int64_t first = 0; first < count && !found; first += block_size) {
    for_each_element(expected, first, std::min(count, first + block_size), [&](auto, auto at) {
      for (const Lane& lane : lanes) {
        const std::byte* element = expected.base + at;
        found = found || (!std::isnan(lane.in(element)) && !lane.is_same(element, poison));
      }
    });
  }
  return found;
}

bool passes_though_different(const Elements& expected, const std::byte* other,
                             const Accuracy& accuracy, const std::byte* poison) {
  const double limit = tolerance_of(accuracy).limit;
  const std::vector<Lane> lanes = lanes_of(accuracy);
  const std::vector<std::byte> zeros(expected.bytes);
  const std::int64_t count = element_count(expected.placement.shape);
  bool differs = false;
  bool passes = limit > 0;
  for (std::int64_t first = 0; first < count && passes; first += block_size) {
    for_each_element(expected, first, std::min(count, first + block_size), [&](auto, auto at) {
      const std::byte* right = expected.base + at;
      const std::byte* got = other != nullptr ? other + at : zeros.data();
      for (const Lane& lane : lanes) {
        if (!passes || lane.is_same(right, poison) || lane.is_same(right, got)) continue;
        const double apart = distance(lane, got, right);
        differs = differs || apart > 0;
        passes = apart <= limit * step_at(lane, right, accuracy);
      }
    });
  }
  return passes && differs;
}

}  // namespace gpukit::reference
