// Collects what a workload states about one case.
#include "gpukit/harness/declaration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "gpukit/harness/layout.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

template <class T>
const T& param_as(const Declaration& declaration, const std::string& name, const char* kind) {
  if (const T* value = std::get_if<T>(&declaration.param(name))) return *value;
  throw Error(fmt::format("the parameter '{}' is not {}", name, kind));
}

/// Its name is also that of its file in a dump.
void require_new_name(const std::string& name, const std::vector<Operand>& operands) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_plain)) {
    throw Error("its name must be made of letters, digits, '_' and '-'");
  }
  for (const Operand& other : operands) {
    if (other.name == name) throw Error("another operand has this name");
  }
}

/// Structs become a last dimension of bytes, so that guards and gaps need to know nothing of them.
reference::Storage storage_of(const ElementType& element, reference::Placement placement,
                              std::byte* base) {
  if (element.dtype) return {*element.dtype, placement, base};
  for (std::int64_t& stride : placement.strides) stride *= element.bytes;
  placement.shape.push_back(element.bytes);
  placement.strides.push_back(1);
  placement.origin *= element.bytes;
  placement.span *= element.bytes;
  return {DType::u8, placement, base};
}

/// With the numbers to compare spelt out, unless those of a struct cannot be known.
Accuracy applied_to(const ElementType& element, Accuracy accuracy) {
  if (!accuracy.members.empty()) {
    if (!element.dtype && accuracy.struct_bytes == element.bytes) return accuracy;
    throw Error("its tolerance names the members of another type");
  }
  if (element.dtype) {
    accuracy.members = {{0, *element.dtype, 1}};
  } else if (element.is_all_value && accuracy.absolute + accuracy.relative == 0) {
    accuracy.members = {{0, DType::u8, element.bytes}};
    accuracy.struct_bytes = element.bytes;
  }
  return accuracy;
}

}  // namespace

Declaration::Declaration(const Request& request, const BackendInfo& backend, std::int64_t offset,
                         std::vector<std::byte*> memory)
    : request_(request),
      backend_(backend),
      offset_(offset),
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
  bool fits = false;
  if (reference::is_floating(dtype)) {
    fits = !std::isfinite(value) || std::abs(value) <= reference::largest_of(dtype);
  } else if (whole != nullptr) {
    reference::visit_lane(dtype, [&](auto zero) {
      if constexpr (std::is_integral_v<decltype(zero)>)
        fits = std::in_range<decltype(zero)>(*whole);
    });
  }
  if (!fits) {
    throw Unsupported(
        fmt::format("{} cannot hold {}={}", name_of(dtype), name, to_text(param(name))));
  }
}

const Operand& Declaration::add_operand(OperandSpec operand) {
  const auto named = [&](const Error& error) {
    return operand.name ? fmt::format("operand {}: {}", in_quotes(*operand.name), error.what())
                        : std::string(error.what());
  };
  const ViewForm& form = operand.form;
  try {
    if (operand.name) require_new_name(*operand.name, operands);
    reference::Storage storage = storage_for(operand);
    if (operand.contents.admit) operand.contents.admit(form);
    follows_layout_ |= form.order == StorageOrder::strided && form.strides.empty();
    operands.push_back({.access = operand.access,
                        .residence = operand.residence,
                        .storage = std::move(storage),
                        .is_traffic = operand.access != Access::scratch && !form.shape.empty(),
                        .name = operand.name.value_or(""),
                        .element = form.element,
                        .contents = std::move(operand.contents),
                        .accuracy = applied_to(form.element, std::move(operand.accuracy)),
                        .lender = std::move(operand.borrowed)});
  } catch (const Unsupported& reason) {
    throw Unsupported(named(reason));
  } catch (const Error& error) {
    throw Error(named(error));
  }
  return operands.back();
}

const Operand& Declaration::add_operand(Access access, DType dtype, const Extents& shape,
                                        Residence residence) {
  return add_operand({access, {{dtype, size_of(dtype)}, shape, StorageOrder::strided}, residence});
}

const Operand& Declaration::add_operand(Access access, const std::string& name,
                                        const ViewForm& form, Contents contents,
                                        Accuracy accuracy) {
  return add_operand({access, form, spec().memory, name, std::move(contents), std::move(accuracy)});
}

reference::Storage Declaration::storage_for(const OperandSpec& operand) const {
  const ViewForm& form = operand.form;
  const std::size_t number = operands.size();
  if (!operand.borrowed) {
    return storage_of(form.element, place(form, spec().layout, number, offset_),
                      number < memory_.size() ? memory_[number] : nullptr);
  }
  if (spec().memory != MemoryKind::device) throw Unsupported("its owner chooses its memory");
  auto* base = static_cast<std::byte*>(operand.borrowed.get());
  reference::Storage storage = storage_of(form.element, place_without_guards(form), base);
  for (const Operand& other : operands) {
    if (other.storage.base != nullptr &&
        std::less()(base, other.storage.base + storage_bytes(other.storage)) &&
        std::less()(other.storage.base, base + storage_bytes(storage))) {
      throw Error("it shares its memory with another operand");
    }
  }
  return storage;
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
  const auto require = [this](bool holds, const std::string& what) {
    if (!holds) throw Error(fmt::format("{} must declare {}", spec().workload, what));
  };
  const auto outputs = std::count_if(operands.begin(), operands.end(),
                                     [](const Operand& operand) { return operand.is_output(); });
  require(!expectation.empty() + (host_reference != nullptr) + is_unchecked == 1,
          "how it is checked, with one of reference(), expect() and unchecked()");
  require(kernel != nullptr, fmt::format("a {} kernel", name_of(spec().variant)));
  require(spec().layout == Layout::contiguous || follows_layout_ || operands.empty(),
          fmt::format("a LayoutStride operand to offer the {} layout", name_of(spec().layout)));
  require(!host_reference || (outputs > 0 && !product), "an output() or a state() for reference()");
  require(keeps_copies() || outputs + (product ? 1 : 0) == 1,
          "exactly one output for expect(), or else a reference()");
  for (const Operand& operand : operands) {
    const bool is_own = host_fill || operand.contents.write;
    require(keeps_copies() || (!is_own && operand.element.dtype && !operand.accepts),
            "a reference() to use structs, accept() or contents of its own");
    require(is_own || operand.element.dtype || operand.starts_poisoned(),
            fmt::format("the contents of '{}', or a fill()", operand.name));
  }
}

}  // namespace gpukit
