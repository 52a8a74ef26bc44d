// One case: a workload with every axis and parameter fixed.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "gpukit/core/dtype.hpp"
#include "gpukit/core/memory_kind.hpp"

namespace gpukit {

enum class Variant { plain, tuned };
constexpr auto enum_names(Variant) { return names("plain", "tuned"); }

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
