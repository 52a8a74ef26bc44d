// Compares an output with the one that a reference computed, to a stated accuracy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <vector>

#include "gpukit/protocol/message.hpp"
#include "gpukit/reference/placement.hpp"
#include "gpukit/reference/scalars.hpp"

namespace gpukit {

/// How far an output may be from the reference's. Integers are exact, but for `within`.
struct Accuracy {
  /// Numbers that lie side by side in an element.
  struct Member {
    std::int64_t offset = 0;
    DType dtype = DType::u8;
    std::int64_t count = 1;
  };

  double ulp = 0;
  double scale = 0;  ///< The least magnitude whose ULP is taken.
  double absolute = 0;
  double relative = 0;
  std::vector<Member> members = {};  ///< What is compared in a struct.
  std::int64_t struct_bytes = 0;

  /// For an output of structs: the members to compare, each a number or an array of them.
  template <class Struct, class... Numbers>
  Accuracy of(Numbers Struct::*... chosen) const {
    Accuracy result = *this;
    result.struct_bytes = sizeof(Struct);
    (result.members.push_back(member(chosen)), ...);
    return result;
  }

 private:
  template <class Struct, class Numbers>
  static Member member(Numbers Struct::*chosen) {
    using Number = std::remove_all_extents_t<Numbers>;
    constexpr std::optional<DType> dtype = reference::NumberType<Number>::dtype();
    static_assert(dtype.has_value(), "a member to compare must be a number, or an array of them");
    const Struct sample{};
    const auto offset =
        reinterpret_cast<const char*>(&(sample.*chosen)) - reinterpret_cast<const char*>(&sample);
    return {offset, *dtype, std::int64_t{sizeof(Numbers)} / size_of(*dtype)};
  }
};

}  // namespace gpukit

namespace gpukit::reference {

/// An operand's elements on the host, which may be structs.
struct Elements {
  Placement placement;
  std::int64_t bytes = 0;  ///< Of each.
  std::byte* base = nullptr;
};

/// Calls `visit(index, byte offset from base)` on the elements [begin, end), in row-major order.
template <class Visit>
void for_each_element(const Elements& elements, std::int64_t begin, std::int64_t end,
                      const Visit& visit) {
  for_each_run(elements.placement, begin, end - begin, [&](const Run& run) {
    for (std::int64_t i = 0; i < run.count; ++i) {
      visit(run.index + i, (run.offset + i * run.step) * elements.bytes);
    }
  });
}

/// The element that an output started from, on each side; null if it had contents.
struct Poisons {
  const std::byte* reference = nullptr;
  const std::byte* kernel = nullptr;
};

/// `expected` is laid out as `got` is. Where the reference left its poison, the kernel must have
/// left its own.
Validation compare(const Elements& got, const std::byte* expected, const Accuracy& accuracy,
                   Poisons poisons);

/// Whether an input still is, bit for bit, its copy at `before`. A struct has no `dtype`.
Validation check_unchanged(const Elements& got, const std::byte* before,
                           std::optional<DType> dtype);

/// Whether any compared number is neither NaN nor the poison, so that comparing proves something.
bool holds_a_result(const Elements& expected, const Accuracy& accuracy, const std::byte* poison);

/// Whether `other`, or zeros if that is null, is not what the reference wrote and yet within the
/// tolerance of it. What still holds the `poison` does not count.
bool passes_though_different(const Elements& expected, const std::byte* other,
                             const Accuracy& accuracy, const std::byte* poison);

}  // namespace gpukit::reference
