// A probe's memory and comparisons.
#include "workloads/probe/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "gpukit/core/error.hpp"
#include "gpukit/reference/scalars.hpp"

namespace gpukit::tables {
namespace {

constexpr std::size_t guard_bytes = 256;
constexpr std::byte guard{0x5a};
constexpr std::size_t most_values_shown = 12;

std::string text_of(Number value) {
  const bool is_whole = std::abs(value) <= 0x1p64L && value == std::floor(value);
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{}", static_cast<double>(value));
}

bool is_close(Number got, Number expected, Slack slack) {
  if (got == expected || (std::isnan(got) && std::isnan(expected))) return true;
  return std::isfinite(expected) &&
         std::abs(got - expected) <= slack.absolute + slack.relative * std::abs(expected);
}

}  // namespace

Probe::Probe(Device& device, std::uint64_t seed, int size)
    : n(size), device_(device), seed_(seed) {}

void* Probe::put(DType dtype, const Numbers& values) {
  std::vector<std::byte> bytes(values.size() * size_of(dtype) + 2 * guard_bytes, guard);
  reference::visit_lane(dtype, [&](auto element) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      element = static_cast<decltype(element)>(values[i]);
      std::memcpy(&bytes[guard_bytes + i * sizeof element], &element, sizeof element);
    }
  });
  std::shared_ptr<std::byte> memory;
  if (backend().is_device()) {
    memory = device_.allocate(MemoryKind::device, std::ssize(bytes));
    device_.copy(memory.get(), bytes.data(), std::ssize(bytes));
  } else {
    // The backend would wake all its threads for this.
    const auto copy = std::make_shared<std::vector<std::byte>>(bytes);
    memory = {copy, copy->data()};
  }
  buffers_.push_back({dtype, std::move(bytes), memory});
  return memory.get() + guard_bytes;
}

std::vector<std::byte> Probe::download(const Buffer& buffer) {
  const std::byte* memory = buffer.memory.get();
  if (!backend().is_device()) return {memory, memory + buffer.start.size()};
  std::vector<std::byte> bytes(buffer.start.size());
  device_.copy(bytes.data(), memory, std::ssize(bytes));
  return bytes;
}

Numbers Probe::get(const void* address) {
  const auto buffer = std::ranges::find(
      buffers_, address, [](const Buffer& own) -> void* { return own.memory.get() + guard_bytes; });
  if (buffer == buffers_.end()) throw Error("a table reads memory that is not its probe's");
  buffer->is_output = true;
  device_.fence();
  const std::vector<std::byte> bytes = download(*buffer);
  Numbers values((bytes.size() - 2 * guard_bytes) / size_of(buffer->dtype));
  reference::visit_lane(buffer->dtype, [&](auto element) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&element, &bytes[guard_bytes + i * sizeof element], sizeof element);
      values[i] = element;
    }
  });
  return values;
}

void Probe::reject(Mismatch mismatch) {
  if (found_.mismatches++ == 0) found_.first_mismatch = std::move(mismatch);
}

void Probe::expect(const char* what, const Numbers& got, const Numbers& expected, Slack slack) {
  ++found_.checked;
  if (got.size() != expected.size()) {
    return reject(
        {"count", 0, std::to_string(got.size()), std::to_string(expected.size()), 0, what});
  }
  if (!got.empty()) found_.checked += std::ssize(got) - 1;
  if (slack.absolute > 0 || slack.relative > 0) found_.unit = "relative";
  for (std::int64_t i = 0; i < std::ssize(got); ++i) {
    if (is_close(got[i], expected[i], slack)) continue;
    const Number size = std::isfinite(expected[i]) ? std::abs(expected[i]) : 0;
    const auto tolerance = static_cast<double>(slack.absolute + slack.relative * size);
    reject({"value", i, text_of(got[i]), text_of(expected[i]), tolerance, what,
            std::vector<std::int64_t>(got.size() > 1 ? 1 : 0, i)});
  }
}

void Probe::expect(const char* what, Number got, Number expected) {
  expect(what, Numbers{got}, Numbers{expected});
}

void Probe::blame(KnownDefect defect) {
  if (found_.mismatches > 0) defect_ = std::move(defect);
}

void Probe::finish() {
  device_.fence();
  for (const Buffer& buffer : buffers_) {
    const std::vector<std::byte> now = download(buffer);
    const auto bytes = static_cast<std::int64_t>(now.size() - 2 * guard_bytes);
    const auto compare = [&](const char* check, std::int64_t begin, std::int64_t end) {
      const std::byte* got = now.data() + guard_bytes;
      const std::byte* start = buffer.start.data() + guard_bytes;
      if (std::memcmp(got + begin, start + begin, end - begin) == 0) return;
      const std::int64_t at = std::mismatch(got + begin, got + end, start + begin).first - got;
      const std::int64_t width = size_of(buffer.dtype);
      reject({check, (at < 0 ? at - width + 1 : at) / width,
              fmt::format("byte {:#x}", int(got[at])), fmt::format("{:#x}", int(start[at])), 0,
              fmt::format("an array of {}", bytes / width)});
    };
    compare("canary", -std::int64_t{guard_bytes}, 0);
    compare("canary", bytes, bytes + std::int64_t{guard_bytes});
    if (!buffer.is_output) compare("input", 0, bytes);
  }
}

std::string Probe::arguments() const {
  std::string text = fmt::format("n = {}", n);
  for (const Note& note : notes_) {
    std::string values = note.word != nullptr ? note.word : "";
    for (const Number value : slice(note.values, 0, most_values_shown)) {
      values += (values.empty() ? "" : " ") + text_of(value);
    }
    if (note.values.size() > most_values_shown) values += " ...";
    const bool is_list = note.word == nullptr && note.values.size() != 1;
    text += fmt::format(", {} = {}", note.name, is_list ? '[' + values + ']' : values);
  }
  return text;
}

}  // namespace gpukit::tables
