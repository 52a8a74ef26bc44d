// Fills operands from distributions, files and functions.
#include "gpukit/harness/contents.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "gpukit/harness/npy_reader.hpp"
#include "gpukit/harness/vocabulary.hpp"
#include "gpukit/reference/expectation.hpp"

namespace gpukit {
namespace {

/// In [0, 1).
double fraction_from(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// Rounds to one lane of an element, and gives what it then holds.
template <class T>
struct HostLane {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  double operator()(void* lane, double value) const {
    const auto rounded = static_cast<T>(value);
    std::memcpy(lane, &rounded, sizeof rounded);
    return static_cast<double>(rounded);
  }
};

struct ShortLane {
  static constexpr bool is_real = true;
  DType dtype;
  double operator()(void* lane, double value) const {
    reference::store_lane(lane, dtype, value);
    return reference::load_lane(lane, dtype);
  }
};

/// Calls `draw(lane, store, random bits)` on every lane, where `store` is one of those.
template <class Draw>
auto drawing(Draw draw) {
  return [draw](const reference::Elements& elements, const ElementType& type, std::uint64_t key) {
    const DType lane = reference::lane_type(*type.dtype);
    const std::int64_t lanes = reference::lane_count(*type.dtype);
    const auto draw_all = [&, lane_bytes = size_of(lane)](auto store) {
      const auto draw_element = [&](std::int64_t index, std::int64_t at) {
        for (std::int64_t part = 0; part < lanes; ++part) {
          draw(elements.base + at + part * lane_bytes, store,
               reference::hash(key, index * lanes + part));
        }
      };
      reference::parallel_ranges(
          reference::element_count(elements.placement.shape), reference::task_size,
          [&](auto begin, auto end) { for_each_element(elements, begin, end, draw_element); });
    };
    if (!reference::has_host_type(lane)) return draw_all(ShortLane{lane});
    reference::visit_lane(lane, [&](auto zero) { draw_all(HostLane<decltype(zero)>{}); });
  };
}

DType drawn_dtype(const ViewForm& form) {
  if (form.element.dtype) return *form.element.dtype;
  throw Error("a distribution cannot fill structs; give a function of the indices, or use fill()");
}

[[noreturn]] void refuse_empty_range(double low, double high, std::string_view what) {
  throw Error(fmt::format("uniform({}, {}) holds no {}", low, high, what));
}

void admit_range(DType dtype, double low, double high) {
  const bool is_real = reference::is_floating(dtype);
  const bool is_signed = !reference::is_unsigned(dtype);
  if (!std::isfinite(high - low) || (is_real ? low : std::ceil(low)) >= high) {
    refuse_empty_range(low, high, name_of(dtype));
  }
  const double top = is_real ? reference::largest_of(dtype)
                             : std::ldexp(1., 8 * size_of(dtype) - (is_signed ? 1 : 0));
  if (high > top || low < (is_signed ? -top : 0)) {
    throw Unsupported(fmt::format("{} cannot hold uniform({}, {})", name_of(dtype), low, high));
  }
}

}  // namespace

Contents uniform(double low, double high) {
  const double first = std::ceil(low);
  const double wholes = std::ceil(high) - first;
  const auto draw = [=](void* lane, auto store, std::uint64_t bits) {
    if (!store.is_real) {
      const double value = first + std::floor(fraction_from(bits) * wholes);
      store(lane, value < high ? value : first);
      return;
    }
    // Rounding may carry a value out of the range, and then another is drawn.
    for (int attempt = 0; attempt < 64; ++attempt, bits = reference::hash(bits, 0)) {
      const double stored = store(lane, low + fraction_from(bits) * (high - low));
      if (stored >= low && stored < high) return;
    }
    refuse_empty_range(low, high, "value of this dtype");
  };
  return {drawing(draw), [=](const ViewForm& form) { admit_range(drawn_dtype(form), low, high); }};
}

Contents normal(double mean, double deviation) {
  const auto draw = [=](void* lane, auto store, std::uint64_t bits) {
    const double radius = std::sqrt(-2 * std::log(1 - fraction_from(bits)));
    const double angle = 2 * std::numbers::pi * fraction_from(reference::hash(bits, 0));
    store(lane, mean + deviation * radius * std::cos(angle));
  };
  return {drawing(draw), [](const ViewForm& form) {
            if (reference::is_floating(drawn_dtype(form))) return;
            throw Unsupported("normal() needs a floating-point dtype");
          }};
}

Contents npy(const std::string& path) {
  return {[path](const reference::Elements& elements, const ElementType& type, std::uint64_t) {
            read_npy(path, type, elements);
          },
          [path](const ViewForm& form) { require_npy_matches(path, form.element, form.shape); }};
}

Contents by_position(std::function<void(const std::int64_t* position, void* element)> write) {
  return {[write = std::move(write)](const reference::Elements& elements, const ElementType&,
                                     std::uint64_t) {
    const reference::Extents& shape = elements.placement.shape;
    reference::Extents position(shape.size(), 0);
    for_each_element(elements, 0, reference::element_count(shape), [&](auto, std::int64_t at) {
      write(position.data(), elements.base + at);
      for (std::size_t d = shape.size(); d-- > 0 && ++position[d] == shape[d];) position[d] = 0;
    });
  }};
}

}  // namespace gpukit
