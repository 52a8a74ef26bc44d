// Collects what a workload states about one case.
#include "gpukit/harness/declaration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpukit/harness/layout.hpp"

namespace gpukit {
namespace {

template <class T>
const T& param_as(const Declaration& declaration, const std::string& name, const char* kind) {
  if (const T* value = std::get_if<T>(&declaration.param(name))) return *value;
  throw Error(fmt::format("the parameter '{}' is not {}", name, kind));
}

}  // namespace

std::byte* Operand::data() const {
  if (storage.base == nullptr) return nullptr;
  return storage.base + storage.placement.origin * size_of(storage.dtype);
}

Declaration::Declaration(const Request& request, const BackendInfo& backend,
                         std::vector<std::byte*> memory)
    : request_(request),
      backend_(backend),
      memory_(std::move(memory)),
      label_(fmt::format("gpukit::{}::{}", name_of(spec().variant), spec().workload)) {}

const ParamValue& Declaration::param(const std::string& name) const {
  const auto found = spec().params.find(name);
  if (found == spec().params.end()) {
    throw Error(fmt::format("{} declares no parameter '{}'", spec().workload, name));
  }
  return found->second;
}

bool Declaration::flag(const std::string& name) const {
  return param_as<bool>(*this, name, "true or false");
}

const std::string& Declaration::choice(const std::string& name) const {
  return param_as<std::string>(*this, name, "a word");
}

double Declaration::real(const std::string& name) const {
  if (const auto* whole = std::get_if<std::int64_t>(&param(name))) return *whole;
  return param_as<double>(*this, name, "a number");
}

void Declaration::require_representable(const std::string& name, DType dtype) const {
  const double value = real(name);
  const auto* whole = std::get_if<std::int64_t>(&param(name));
  const bool fits = reference::visit_lane(dtype, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      return whole != nullptr && std::in_range<T>(*whole);
    } else {
      return !std::isfinite(value) || std::abs(value) <= std::numeric_limits<T>::max();
    }
  });
  if (!fits) {
    throw Unsupported(
        fmt::format("{} cannot hold {}={}", name_of(dtype), name, to_text(param(name))));
  }
}

Operand Declaration::add_operand(Access access, DType dtype, const Extents& shape,
                                 Residence residence) {
  const std::size_t number = operands.size();
  const auto offset = spec().params.contains("offset") ? real("offset") : 0;
  const auto placement = place(shape, dtype, spec().layout, number, offset);
  std::byte* base = number < memory_.size() ? memory_[number] : nullptr;
  operands.push_back({access, residence, {dtype, placement, base}, !shape.empty()});
  return operands.back();
}

Product& Declaration::add_product(Product::Kind kind, DType dtype, const Extents& shape,
                                  MemoryKind memory) {
  require_addressable(shape, dtype);
  product = std::make_unique<Product>();
  product->kind = kind;
  product->dtype = dtype;
  product->shape = shape;
  product->memory = memory;
  return *product;
}

void Declaration::require_complete() const {
  const auto outputs = std::count_if(operands.begin(), operands.end(), [](const Operand& operand) {
    return operand.access != Access::in;
  });
  const auto require = [this](bool holds, const std::string& what) {
    if (!holds) throw Error(fmt::format("{} must declare {}", spec().workload, what));
  };
  require(outputs + (product ? 1 : 0) == 1, "exactly one output");
  require(!expectation.empty(), "what to expect: unchecked kernels are never timed");
  require(kernel != nullptr, fmt::format("a {} kernel", name_of(spec().variant)));
}

}  // namespace gpukit
