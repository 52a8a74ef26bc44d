// Lists of numbers, and the arguments that a probe draws.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "gpukit/reference/pattern.hpp"
#include "gpukit/reference/scalars.hpp"
#include "workloads/probe/probe.hpp"

namespace gpukit::tables {

Number lowest_of(DType dtype) {
  return reference::visit_lane(
      dtype, [](auto zero) -> Number { return std::numeric_limits<decltype(zero)>::lowest(); });
}

Number highest_of(DType dtype) {
  return reference::visit_lane(
      dtype, [](auto zero) -> Number { return std::numeric_limits<decltype(zero)>::max(); });
}

Numbers filled(std::size_t count, Number value) { return Numbers(count, value); }

Numbers sorted(Numbers values) {
  // A wrong result may hold NaN, on which `std::sort` may run past the end.
  std::stable_sort(values.begin(), values.end());
  return values;
}

Numbers slice(const Numbers& values, std::size_t begin, std::size_t end) {
  end = std::min(end, values.size());
  return {values.begin() + std::min(begin, end), values.begin() + end};
}

Number sum_of(const Numbers& values) { return std::accumulate(values.begin(), values.end(), 0.0L); }

std::uint64_t Probe::next() { return reference::hash(seed_, drawn_++); }

int Probe::between(int least, int most) {
  if (most <= least) return least;
  return static_cast<int>(least + static_cast<std::int64_t>(next() % (1LL + most - least)));
}

Number Probe::real_between(Number least, Number most) {
  return least + (most - least) * static_cast<Number>(next() >> 11) * 0x1p-53L;
}

int Probe::pick(const char* name, int least, int most) {
  const int near_an_end[] = {least, most, least + 1, most - 1};
  const int choice = between(0, 7);
  const int value = choice < 4 ? std::clamp(near_an_end[choice], least, std::max(least, most))
                               : between(least, most);
  note(name, {static_cast<Number>(value)});
  return value;
}

bool Probe::flag(const char* name) { return one_of(name, {"no", "yes"}) == 1; }

int Probe::one_of(const char* name, std::initializer_list<const char*> choices) {
  const int choice = between(0, static_cast<int>(choices.size()) - 1);
  note_word(name, choices.begin()[choice]);
  return choice;
}

void Probe::note(const char* name, const Numbers& values) { notes_.push_back({name, values}); }

void Probe::note_word(const char* name, const char* word) { notes_.push_back({name, {}, word}); }

Numbers Probe::arranged(const char* name, Numbers values) {
  const int last = static_cast<int>(values.size()) - 1;
  const auto some_place = [&] {
    const int places[] = {0, last, between(0, last)};
    return places[between(0, 2)];
  };
  const int arrangement = last < 1 ? 0 : between(0, 9);
  if (arrangement == 3 || arrangement == 4) {
    const Number other = values[last];
    values = filled(values.size(), values[0]);
    if (arrangement == 4) values[some_place()] = other;
  } else if (arrangement == 5) {
    const Numbers few = slice(values, 0, between(2, 3));
    for (Number& value : values) value = few[next() % few.size()];
  } else if (arrangement > 5) {
    const Number stray = values[0];
    values = sorted(values);
    if (arrangement % 2 == 1) std::reverse(values.begin(), values.end());
    if (arrangement > 7) values[some_place()] = stray;
  }
  note(name, values);
  return values;
}

Numbers Probe::whole(const char* name, int count, int least, int most) {
  Numbers values(count);
  for (Number& value : values) value = between(least, most);
  return arranged(name, std::move(values));
}

/// Reals are never subnormal, since a device may flush those.
Number Probe::any_value(DType dtype) {
  const DTypeTraits traits = traits_of(dtype);
  const Number low = lowest_of(dtype), high = highest_of(dtype);
  const bool is_real = traits.kind == NumberKind::real;
  const int kind = between(0, 7);
  if (kind == 0) return between(0, 1) == 0 ? low : high;
  if (kind == 1) return std::max<Number>(between(-3, 3), low);
  if (kind == 2 && !is_real) return between(0, 1) == 0 ? low + between(0, 3) : high - between(0, 3);

  const int digits = is_real ? traits.digits : 8 * traits.bytes - (low < 0 ? 1 : 0);
  const int kept = is_real || kind > 5 ? digits : between(1, digits);
  const std::uint64_t top = std::uint64_t{1} << (kept - 1);
  const std::uint64_t bits = kind == 3 ? top + between(-1, kept > 1) : top | next() % top;
  const Number magnitude = is_real ? std::ldexp(1.0L * bits, between(-20, 40) - digits) : bits;
  return low < 0 && between(0, 1) == 0 ? -magnitude : magnitude;
}

Numbers Probe::any(const char* name, int count, DType dtype) {
  Numbers values(count);
  for (Number& value : values) value = any_value(dtype);
  return arranged(name, std::move(values));
}

std::vector<int> Probe::extents(int rank) {
  std::vector<int> extents(rank, 1);
  for (int product = 1, tries = 0; tries < 40 * rank; ++tries) {
    int& extent = extents[between(0, rank - 1)];
    const int grown = extent + between(1, extent);
    if (1LL * product / extent * grown > n) continue;
    product = product / extent * grown;
    extent = grown;
  }
  if (n == 0) {
    for (int& extent : extents) extent = between(1, 2);
    extents[between(0, rank - 1)] = 0;
  }
  note("extents", {extents.begin(), extents.end()});
  return extents;
}

TeamShape Probe::team(int most_lanes) {
  // No kernel needs so many registers that a GPU would refuse this many threads.
  constexpr int device_threads_log2 = 7;
  constexpr int most_host_members = 64;
  const int lanes_log2 = between(0, std::bit_width(1U * std::min(most_lanes, 32)) - 1);
  const int members = backend().is_device()
                          ? 1 << between(0, device_threads_log2 - lanes_log2)
                          : between(1, std::min(backend().concurrency, most_host_members));
  note("team size", {static_cast<Number>(members)});
  if (most_lanes > 1) note("vector length", {static_cast<Number>(1 << lanes_log2)});
  return {members, 1 << lanes_log2};
}

}  // namespace gpukit::tables
