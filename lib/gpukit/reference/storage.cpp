// Writes and inspects an operand's raw storage on the host.
#include "gpukit/reference/storage.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gpukit/reference/tally.hpp"

namespace gpukit::reference {
namespace {

/// A quiet NaN whose payload survives conversion to `float` and back.
constexpr std::uint64_t real_poison = 0x7ff8b4b4a0000000U;

/// The same for the 16-bit reals: a quiet NaN in both.
constexpr std::uint16_t short_poison = 0x7feb;

/// Calls `visit` with a zero of the unsigned type that is as wide as a lane.
template <class Visit>
auto visit_word(DType dtype, const Visit& visit) {
  const std::int64_t bytes = size_of(lane_type(dtype));
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  return bytes == 4 ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

void copy_strided(DType dtype, std::byte* to, std::int64_t to_step, const std::byte* from,
                  std::int64_t from_step, std::int64_t count) {
  const std::int64_t size = size_of(dtype);
  if (to_step == 1 && from_step == 1) {
    std::memcpy(to, from, count * size);
    return;
  }
  visit_word(dtype, [&](auto zero) {
    for (std::int64_t lane = 0; lane < size; lane += sizeof zero) {
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(to + i * to_step * size + lane, from + i * from_step * size + lane,
                    sizeof zero);
      }
    }
  });
}

void write_block(const Storage& storage, std::int64_t first, std::int64_t n, const Block& block) {
  const std::int64_t size = size_of(storage.dtype);
  for_each_run(storage.placement, first, n, [&](const Run& run) {
    copy_strided(storage.dtype, storage.base + run.offset * size, run.step,
                 block.bytes + (run.index - first) * size, 1, run.count);
  });
}

/// Where these elements lie, if that is side by side, and else null.
std::byte* adjacent_elements(const Storage& storage, std::int64_t first, std::int64_t n) {
  std::byte* place = nullptr;
  for_each_run(storage.placement, first, n, [&](const Run& run) {
    if (run.count == n && run.step == 1) place = storage.base + run.offset * size_of(storage.dtype);
  });
  return place;
}

/// Calls `visit(offset, count)` on each gap that ends at one of the elements [begin, end).
template <class Visit>
void for_each_gap(const Placement& placement, std::int64_t begin, std::int64_t end,
                  const Visit& visit) {
  std::int64_t free_from = begin == 0 ? 0 : offset_of(placement, begin - 1) + 1;
  for_each_run(placement, begin, end - begin, [&](const Run& run) {
    visit(free_from, run.offset - free_from);
    for (std::int64_t i = 0; run.step > 1 && i + 1 < run.count; ++i) {
      visit(run.offset + i * run.step + 1, run.step - 1);
    }
    free_from = run.offset + (run.count - 1) * run.step + 1;
  });
}

void make_canary(void* lane, DType dtype, std::uint64_t key, Padding padding) {
  // A real canary is too large to hide in a sum, and small enough that adding 1 changes it.
  if (padding == Padding::poisoned) {
    std::memset(lane, 0xff, size_of(dtype));
  } else if (!has_host_type(dtype)) {
    store_lane(lane, dtype, static_cast<double>(128 + key % 127));
  } else if (is_floating(dtype)) {
    generate({dtype, {}, {Pattern::Spread::even, 1e3, 2e3, 1}, key}, 0, 1, lane);
  } else {
    generate({dtype, {}, {Pattern::Spread::whole, 0, 64, 1}, key}, 0, 1, lane);
  }
}

/// Calls `visit(lanes, first lane, count, canary, tally)` on every gap, with lanes as words.
template <class Visit>
Validation visit_gaps(const Storage& storage, std::uint64_t key, Padding padding,
                      const Visit& visit) {
  const Placement placement = in_storage_order(storage.placement);
  const std::int64_t count = element_count(placement.shape);
  const std::int64_t lanes = lane_count(storage.dtype);
  return visit_word(storage.dtype, [&](auto zero) {
    alignas(8) std::byte lane[8];
    make_canary(lane, lane_type(storage.dtype), key, padding);
    auto canary = zero;
    std::memcpy(&canary, lane, sizeof canary);
    auto* base = reinterpret_cast<decltype(canary)*>(storage.base);
    // Two guards alone are not worth a thread.
    const bool is_dense = count == 0 || offset_of(placement, count - 1) - placement.origin < count;
    // One range beyond the last element stands for the guard behind it.
    return check_ranges(count + 1, is_dense ? count + 1 : task_size, Tally(storage.dtype),
                        [&](std::int64_t begin, std::int64_t end, Tally& tally) {
                          const auto gap = [&](std::int64_t offset, std::int64_t n) {
                            visit(base, offset * lanes, n * lanes, canary, tally);
                          };
                          for_each_gap(placement, begin, std::min(end, count), gap);
                          if (end <= count) return;
                          const auto tail = count == 0 ? 0 : offset_of(placement, count - 1) + 1;
                          gap(tail, placement.span - tail);
                        });
  });
}

template <class Wide>
void read_wide(const Storage& storage, std::int64_t first, std::int64_t n, Wide* out) {
  const std::int64_t lanes = lane_count(storage.dtype);
  Block spare;
  const std::byte* elements = read_elements(storage, first / lanes, n / lanes, spare);
  visit_lane(storage.dtype, [&](auto zero) {
    std::copy_n(reinterpret_cast<const decltype(zero)*>(elements), n, out);
  });
}

}  // namespace

void write_values(const Storage& storage, const Source& source) {
  parallel_ranges(element_count(source.shape), task_size, [&](auto begin, auto end) {
    Block block;
    for_each_block(begin, end, [&](std::int64_t first, std::int64_t n) {
      if (std::byte* place = adjacent_elements(storage, first, n)) {
        return generate(source, first, n, place);
      }
      generate(source, first, n, block.bytes);
      write_block(storage, first, n, block);
    });
  });
}

void write_poison(void* element, DType dtype, int pass) {
  const DType lane = lane_type(dtype);
  for (std::int64_t at = 0; at < size_of(dtype); at += size_of(lane)) {
    void* to = static_cast<std::byte*>(element) + at;
    if (!has_host_type(lane)) {
      std::memcpy(to, &short_poison, sizeof short_poison);
    } else if (is_floating(lane)) {
      store_lane(to, lane, std::bit_cast<double>(real_poison));
    } else {
      visit_word(lane, [&](auto word) {
        word = static_cast<decltype(word)>(pass % 2 == 0 ? integer_poison : ~integer_poison);
        std::memcpy(to, &word, sizeof word);
      });
    }
  }
}

void write_poison(const Storage& storage, int pass) {
  alignas(16) std::byte element[size_of(DType::c128)];
  write_poison(element, storage.dtype, pass);
  write_everywhere(storage, element);
}

void write_everywhere(const Storage& storage, const void* element) {
  Block block;
  std::memcpy(block.bytes, element, size_of(storage.dtype));
  const std::int64_t used = std::min(element_count(storage.placement.shape), block_size);
  for (std::int64_t done = size_of(storage.dtype); done < used * size_of(storage.dtype);
       done *= 2) {
    std::memcpy(block.bytes + done, block.bytes, done);
  }
  const Storage ordered{storage.dtype, in_storage_order(storage.placement), storage.base};
  // Copying is quick, so it takes more to be worth a thread.
  parallel_ranges(element_count(storage.placement.shape), 8 * task_size, [&](auto begin, auto end) {
    for_each_block(begin, end, [&](auto first, auto n) { write_block(ordered, first, n, block); });
  });
}

bool is_poison(double value) { return std::bit_cast<std::uint64_t>(value) == real_poison; }

void write_canaries(const Storage& storage, std::uint64_t key, Padding padding) {
  visit_gaps(storage, key, padding,
             [](auto* lanes, std::int64_t first, std::int64_t n, auto canary, auto&) {
               std::fill_n(lanes + first, n, canary);
             });
}

Validation check_canaries(const Storage& storage, std::uint64_t key, Padding padding) {
  const DType dtype = storage.dtype;
  const std::int64_t origin = storage.placement.origin * lane_count(dtype);
  return visit_gaps(
      storage, key, padding,
      [=](auto* lanes, std::int64_t first, std::int64_t n, auto canary, auto& tally) {
        for (std::int64_t i = first; i < first + n; ++i) {
          if (lanes[i] == canary) continue;
          tally.reject(i - origin, [&] {
            return Mismatch{"canary", 0, lane_text(lanes + i, dtype), lane_text(&canary, dtype)};
          });
        }
      });
}

Validation check_unchanged(const Storage& storage, const Source& source) {
  const DType dtype = storage.dtype;
  const std::int64_t lanes = lane_count(dtype);
  const std::int64_t lane_size = size_of(lane_type(dtype));
  const auto check_range = [&](std::int64_t begin, std::int64_t end, Tally& tally) {
    Block written;
    Block spare;
    for_each_block(begin, end, [&](std::int64_t first, std::int64_t n) {
      generate(source, first, n, written.bytes);
      const std::byte* found = read_elements(storage, first, n, spare);
      if (std::memcmp(found, written.bytes, n * size_of(dtype)) == 0) return;
      for (std::int64_t i = 0; i < n * lanes; ++i) {
        const std::byte* got = found + i * lane_size;
        const std::byte* expected = written.bytes + i * lane_size;
        if (std::memcmp(got, expected, lane_size) == 0) continue;
        tally.reject(first * lanes + i, [&] {
          return Mismatch{"input", 0, lane_text(got, dtype), lane_text(expected, dtype)};
        });
      }
    });
  };
  return check_ranges(element_count(source.shape), task_size, Tally(dtype), check_range);
}

const std::byte* read_elements(const Storage& storage, std::int64_t first, std::int64_t n,
                               Block& spare) {
  const std::int64_t size = size_of(storage.dtype);
  const std::byte* elements = spare.bytes;
  for_each_run(storage.placement, first, n, [&](const Run& run) {
    const std::byte* stored = storage.base + run.offset * size;
    if (run.count == n && run.step == 1) {
      elements = stored;
    } else {
      copy_strided(storage.dtype, spare.bytes + (run.index - first) * size, 1, stored, run.step,
                   run.count);
    }
  });
  return elements;
}

void read_lanes(const Storage& storage, std::int64_t first, std::int64_t n, double* out) {
  read_wide(storage, first, n, out);
}

void read_lanes(const Storage& storage, std::int64_t first, std::int64_t n, std::int64_t* out) {
  read_wide(storage, first, n, out);
}

}  // namespace gpukit::reference
