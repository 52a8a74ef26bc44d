// One case: a workload with every axis and parameter fixed.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpukit/core/dtype.hpp"
#include "gpukit/core/memory_kind.hpp"

namespace gpukit {

/// One of a workload's rival kernels. The enum is open: `variant_named` gives any other name a
/// value of its own, which means nothing outside this process. `enum_names` lists only the built-in
/// two.
enum class Variant { plain, tuned };
constexpr auto enum_names(Variant) { return names("plain", "tuned"); }

bool is_variant_name(std::string_view name);

/// Throws `InputError` unless `is_variant_name(name)`.
Variant variant_named(std::string_view name);

std::string_view name_of_named(Variant variant);
constexpr std::string_view name_of(Variant variant) {
  return variant <= Variant::tuned ? name_of<Variant>(variant) : name_of_named(variant);
}

enum class Layout { contiguous, pitched, strided, window };
constexpr auto enum_names(Layout) { return names("contiguous", "pitched", "strided", "window"); }

/// A whole number is always held as an integer, so that `alpha=2` and `alpha=2.0` are one case.
using ParamValue = std::variant<bool, std::int64_t, double, std::string>;
using Params = std::map<std::string, ParamValue>;

struct Case {
  std::string id;
  std::string workload;
  std::string backend;
  DType dtype = DType::f32;
  std::vector<std::int64_t> shape;
  Variant variant = Variant::plain;
  Layout layout = Layout::contiguous;
  MemoryKind memory = MemoryKind::device;
  int threads = 0;  ///< 0 leaves the count to the backend.
  Params params;    ///< Every parameter of the workload, defaults included.

  bool operator==(const Case&) const = default;
};

/// A parameter as it stands in a case id: `2`, `0.5`, `true`, `special`.
std::string to_text(const ParamValue& value);

/// A shape as it stands in a case id: `1000x1001`.
std::string shape_text(const std::vector<std::int64_t>& shape);

}  // namespace gpukit
