// Compares a View with its recorded state, and carries the recorded values over.
#include "driver/tool/likeness.hpp"

#include <bit>
#include <cmath>
#include <vector>

#include "driver/tool/mappings.hpp"

namespace gpukit {
namespace {

constexpr std::size_t bytes_of(Lane kind) { return kind == Lane::f64 ? 8 : 4; }

double value_at(ConstByteSpan bytes, std::size_t offset, Lane kind) {
  const auto low = load_at<std::uint32_t>(bytes, offset);
  if (kind == Lane::integer) return static_cast<std::int32_t>(low);
  return kind == Lane::f32 ? std::bit_cast<float>(low) : load_at<double>(bytes, offset);
}

bool is_normal_at(ConstByteSpan bytes, std::size_t offset, Lane kind) {
  return kind == Lane::f32 ? std::isnormal(load_at<float>(bytes, offset))
                           : std::isnormal(load_at<double>(bytes, offset));
}

/// A record has zeros where a follower has poison. In a struct's padding that may be single bytes.
bool is_unwritten(std::uint32_t recorded, std::uint32_t seen, Lane kind) {
  if (kind != Lane::integer) return recorded == 0 && seen == poison_word;
  for (; recorded != seen; recorded >>= 8, seen >>= 8) {
    const bool is_same = (recorded & 0xff) == (seen & 0xff);
    if (!is_same && ((recorded & 0xff) != 0 || (seen & 0xff) != poison_byte)) return false;
  }
  return true;
}

/// Calls `visit(offset, lane)` for each value whose bits differ. Gives whether a pointer did.
bool visit_differences(ConstByteSpan recorded, ConstByteSpan seen, const Lanes& lanes,
                       const auto& visit) {
  AddressSpace addresses;
  bool has_addresses = false;
  for (std::size_t offset = 0, lane = 0; offset < seen.size(); offset += 8) {
    const std::size_t low_lane = lane;
    lane = lane + 2 == lanes.period ? 0 : lane + 2;
    const auto before = load_at<std::uint64_t>(recorded, offset);
    const auto now = load_at<std::uint64_t>(seen, offset);
    if (before == now) continue;
    if (lanes.kinds[low_lane] == Lane::f64) {
      if (before != 0 || now != poison_word * 0x100000001U) visit(offset, low_lane);
    } else if (may_be_address(before) && addresses.holds(now)) {
      has_addresses = true;
    } else {
      for (const std::size_t half : {0U, 1U}) {
        const auto old_half = static_cast<std::uint32_t>(before >> 32 * half);
        const auto new_half = static_cast<std::uint32_t>(now >> 32 * half);
        if (old_half == new_half || is_unwritten(old_half, new_half, lanes.kinds[low_lane + half]))
          continue;
        visit(offset + 4 * half, low_lane + half);
      }
    }
  }
  return has_addresses;
}

struct RealError {
  double absolute = 0;
  double relative = 0;
};

RealError error_between(double one, double other, double typical) {
  if (one == other || (std::isnan(one) && std::isnan(other))) return {};
  if (!std::isfinite(one) || !std::isfinite(other)) return {INFINITY, INFINITY};
  const double absolute = std::abs(one - other);
  return {absolute, absolute / std::max({std::abs(one), std::abs(other), typical})};
}

double tolerance_for(Lane kind, const RealTolerance& tolerance) {
  return kind == Lane::f64 ? tolerance.f64 : tolerance.f32;
}

/// Values can change places within a pool: one member of a struct, or all of a View of one type.
std::size_t pool_at(const Lanes& lanes, std::size_t offset) {
  return offset % lanes.element_bytes / 4;
}

double written_value_at(ConstByteSpan bytes, std::size_t offset, Lane kind) {
  const bool is_poison = load_at<std::uint32_t>(bytes, offset + bytes_of(kind) - 4) == poison_word;
  const double value = is_poison ? 0 : value_at(bytes, offset, kind);
  return std::isnan(value) ? INFINITY : value;
}

using RankedReals = std::array<std::vector<std::pair<double, std::size_t>>, Lanes::most>;

/// For each pool, the reals at these offsets in ascending order, each with its offset.
RankedReals ranked_reals(ConstByteSpan bytes, const Lanes& lanes,
                         const std::vector<std::size_t>& offsets) {
  RankedReals ranked;
  for (const std::size_t offset : offsets) {
    const Lane kind = lanes.kinds[lanes.lane_at(offset)];
    if (kind == Lane::integer) continue;
    ranked[pool_at(lanes, offset)].emplace_back(written_value_at(bytes, offset, kind), offset);
  }
  for (auto& reals : ranked) std::ranges::sort(reals);
  return ranked;
}

/// Whether sums that no order changes are equal, although the values lie far apart. It is far
/// cheaper than sorting. The squares are summed too, since a simulation often conserves the sum.
bool may_be_reordered(ConstByteSpan recorded, ConstByteSpan seen, const Lanes& lanes,
                      const std::vector<std::size_t>& offsets, const Leeway& leeway) {
  std::uint64_t integers = 0;
  double drift = 0;
  double distance = 0;
  double slack = 0;
  double squares_drift = 0;
  double squares_slack = 0;
  for (const std::size_t offset : offsets) {
    const std::size_t lane = lanes.lane_at(offset);
    const double before = written_value_at(recorded, offset, lanes.kinds[lane]);
    const double now = written_value_at(seen, offset, lanes.kinds[lane]);
    if (lanes.kinds[lane] == Lane::integer) {
      const std::size_t pool = pool_at(lanes, offset);
      integers += scrambled(std::bit_cast<std::uint64_t>(now) + pool) -
                  scrambled(std::bit_cast<std::uint64_t>(before) + pool);
    } else {
      drift += now - before;
      distance += std::abs(now - before);
      const double size = std::abs(before) + std::abs(now);
      const double own_slack = (tolerance_for(lanes.kinds[lane], leeway.tolerance) + 1e-14) *
                                   (size + lanes.typical[lane]) +
                               noise_margin * leeway.jitter.noise;
      slack += own_slack;
      squares_drift += (now - before) * (now + before);
      squares_slack += 4 * (size + own_slack) * own_slack;
    }
  }
  if (integers != 0) return false;
  if (!std::isfinite(distance)) return true;
  const bool squares_differ = std::isnormal(squares_slack) && std::isfinite(squares_drift) &&
                              std::abs(squares_drift) > squares_slack;
  return std::abs(drift) <= slack && distance >= 16 * slack && !squares_differ;
}

/// Only the values that are out of place count. Among all, a wrong one would find a close
/// neighbour.
bool is_reordered(ConstByteSpan recorded, ConstByteSpan seen, const Lanes& lanes,
                  const std::vector<std::size_t>& offsets, const Leeway& leeway) {
  if (!may_be_reordered(recorded, seen, lanes, offsets, leeway)) return false;
  const RankedReals old_reals = ranked_reals(recorded, lanes, offsets);
  const RankedReals new_reals = ranked_reals(seen, lanes, offsets);
  for (std::size_t pool = 0; pool < old_reals.size(); ++pool) {
    for (std::size_t i = 0; i < old_reals[pool].size(); ++i) {
      const auto [value, offset] = old_reals[pool][i];
      const std::size_t lane = lanes.lane_at(offset);
      const RealError error = error_between(value, new_reals[pool][i].first, lanes.typical[lane]);
      // A value may have landed where its close neighbour was, and so be missing here.
      if (error.relative > 4 * tolerance_for(lanes.kinds[lane], leeway.tolerance) &&
          error.absolute > noise_margin * leeway.jitter.noise) {
        return false;
      }
    }
  }
  return true;
}

bool may_be_relabelled(ConstByteSpan recorded, ConstByteSpan seen, std::size_t differing) {
  const auto nonzero_words = [](ConstByteSpan bytes) {
    double count = 0;
    for (std::size_t offset = 0; offset < bytes.size(); offset += 4) {
      count += without_poison(load_at<std::uint32_t>(bytes, offset)) != 0 ? 1 : 0;
    }
    return count;
  };
  const double before = nonzero_words(recorded);
  return static_cast<double>(differing) > before / 100 + 1 &&
         std::abs(nonzero_words(seen) - before) < static_cast<double>(differing) / 4;
}

Discrepancy discrepancy_at(ConstByteSpan recorded, ConstByteSpan seen, const Lanes& lanes,
                           std::size_t offset) {
  const Lane kind = lanes.kinds[lanes.lane_at(offset)];
  const bool is_wide = kind == Lane::integer && lanes.is_uniform() && lanes.element_bytes == 8;
  const auto value = [&](ConstByteSpan bytes) {
    return is_wide ? static_cast<double>(load_at<std::int64_t>(bytes, offset / 8 * 8))
                   : value_at(bytes, offset, kind);
  };
  return {offset / lanes.element_bytes, value(recorded), value(seen),
          error_between(value(recorded), value(seen), 0).relative};
}

}  // namespace

Likeness compare_states(ConstByteSpan recorded, ConstByteSpan seen, const Lanes& lanes,
                        const Leeway& leeway) {
  Likeness likeness;
  std::vector<std::size_t> beyond;  // Offsets.
  const auto note = [&](Agreement agreement, std::size_t offset) {
    if (!is_match(agreement)) beyond.push_back(offset);
    likeness.agreement = std::max(likeness.agreement, agreement);
  };
  const auto compare_values = [&](std::size_t offset, std::size_t lane) {
    const Lane kind = lanes.kinds[lane];
    if (kind == Lane::integer) {
      likeness.has_integer_noise = true;
      return note(
          leeway.jitter.has_integer_noise ? Agreement::sensitive : Agreement::integers_differ,
          offset);
    }
    const double tolerance = tolerance_for(kind, leeway.tolerance);
    const RealError error = error_between(value_at(recorded, offset, kind),
                                          value_at(seen, offset, kind), lanes.typical[lane]);
    if (error.relative > 0) likeness.excess = std::max(likeness.excess, error.relative / tolerance);
    if (error.relative * noise_margin > tolerance && error.absolute <= leeway.most_noise) {
      likeness.noise = std::max(likeness.noise, error.absolute);
    }
    const bool is_noise = error.absolute <= noise_margin * leeway.jitter.noise;
    note(error.relative <= tolerance ? Agreement::rounding
         : is_noise                  ? Agreement::sensitive
                                     : Agreement::reals_differ,
         offset);
  };
  const bool has_addresses = visit_differences(recorded, seen, lanes, compare_values);
  if (has_addresses && likeness.agreement == Agreement::exact && !lanes.has_reals()) {
    likeness.agreement = Agreement::addresses;
  }
  if (beyond.empty()) return likeness;
  likeness.beyond = beyond.size();
  likeness.first = discrepancy_at(recorded, seen, lanes, beyond[0]);
  likeness.may_be_relabelled =
      likeness.has_integer_noise && may_be_relabelled(recorded, seen, beyond.size());
  if (is_reordered(recorded, seen, lanes, beyond, leeway))
    likeness.agreement = Agreement::reordered;
  return likeness;
}

void take_over(ConstByteSpan recorded, ByteSpan seen, const Lanes& lanes, Agreement agreement) {
  const auto copy = [&](std::size_t from, std::size_t to, std::size_t lane) {
    const std::size_t room = seen.size() - std::max(from, to);
    std::memcpy(seen.data() + to, recorded.data() + from,
                std::min(bytes_of(lanes.kinds[lane]), room));
  };
  if (agreement != Agreement::reordered) {
    visit_differences(recorded, seen, lanes,
                      [&](std::size_t offset, std::size_t lane) { copy(offset, offset, lane); });
    return;
  }
  std::vector<std::size_t> offsets;
  visit_differences(recorded, seen, lanes,
                    [&](std::size_t offset, std::size_t) { offsets.push_back(offset); });
  const RankedReals old_reals = ranked_reals(recorded, lanes, offsets);
  const RankedReals new_reals = ranked_reals(seen, lanes, offsets);
  for (std::size_t pool = 0; pool < old_reals.size(); ++pool) {
    for (std::size_t i = 0; i < old_reals[pool].size(); ++i) {
      const auto [value, offset] = new_reals[pool][i];
      if (old_reals[pool][i].first != value)
        copy(old_reals[pool][i].second, offset, lanes.lane_at(offset));
    }
  }
}

void jitter_reals(ByteSpan bytes, const Lanes& lanes, Jitter jitter, std::uint64_t seed) {
  const std::uint32_t flipped = 1U << jitter.bit;
  for (std::size_t offset = 0, lane = 0; offset + 4 <= bytes.size(); offset += 4) {
    const Lane kind = lanes.kinds[lane];
    const bool starts_real = kind == Lane::f32 || (kind == Lane::f64 && lane % 2 == 0);
    lane = lane + 1 == lanes.period ? 0 : lane + 1;
    if (!starts_real) continue;
    const std::uint32_t low = load_at<std::uint32_t>(bytes, offset) & ~flipped;
    const bool is_round = (low & (kind == Lane::f32 ? 0xff : 0xffffff)) == 0;
    if ((is_round && !jitter.takes_round_values) || low == (poison_word & ~flipped) ||
        !is_normal_at(bytes, offset, kind)) {
      continue;
    }
    bytes[offset + jitter.bit / 8] ^=
        static_cast<std::byte>(scrambled(seed + offset) % 2 << jitter.bit % 8);
  }
}

}  // namespace gpukit
