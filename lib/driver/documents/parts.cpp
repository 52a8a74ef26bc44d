// The cases of a foreign program, which are parts of its run: their ids, and their names for
// people.
#include "driver/documents/parts.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::string_view kernel_prefix = "kernel/";

/// Only a class or a lambda, or the label `f` would turn into `float`.
std::string demangled_type(const std::string& name) {
  if (name.find_first_of("NZ123456789") != 0) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

/// `A::B<C::D>::f(int)::{lambda(int)#1}` becomes `B<D>::f::{lambda#1}`.
std::string without_qualifiers(std::string_view name) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  std::string text;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '(' && (depth > 0 || !name.substr(i).starts_with("(lambda at"))) {
      ++depth;
    } else if (depth > 0) {
      depth -= name[i] == ')' ? 1 : 0;
    } else if (name.substr(i).starts_with("::") &&
               (i + 2 == name.size() || is_letter(name[i + 2])) &&
               (text.empty() || text.back() != '>')) {
      while (!text.empty() && is_letter(text.back())) text.pop_back();
      ++i;
    } else {
      text += name[i];
    }
  }
  return text;
}

/// The first argument of the template in which Kokkos wraps a reduction's functor.
std::string without_wrapper(const std::string& name) {
  constexpr std::string_view wrapper = "CombinedFunctorReducer<";
  if (!name.starts_with(wrapper)) return name;
  std::size_t end = wrapper.size();
  for (int depth = 0; end < name.size() && (depth > 0 || name[end] != ','); ++end) {
    depth += name[end] == '<' ? 1 : name[end] == '>' ? -1 : 0;
  }
  return name.substr(wrapper.size(), end - wrapper.size());
}

}  // namespace

std::string family_of_case(std::string_view id) { return std::string(id.substr(0, id.find('/'))); }

bool is_exclusive_part(std::string_view id) {
  const std::string family = family_of_case(id);
  return family != total_case && family != "region" && family != kernels_case &&
         family != copies_case;
}

std::string readable_label(std::string_view label) {
  // Later releases of Kokkos give the name as the compiler prints it.
  if (label.find("<lambda(") != std::string::npos || label.starts_with("Kokkos::Impl::")) {
    return without_wrapper(without_qualifiers(label));
  }
  // A functor's tag follows a slash.
  std::vector<std::string> pieces = split(label, '/');
  bool is_type = false;
  for (std::string& piece : pieces) {
    const std::string type = demangled_type(piece);
    if (type == piece) continue;
    piece = without_wrapper(without_qualifiers(type));
    is_type = true;
  }
  return is_type ? joined(pieces, "/") : std::string(label);
}

std::string readable_id(std::string_view id) {
  if (!id.starts_with(kernel_prefix)) return std::string(id);
  return std::string(kernel_prefix) + readable_label(id.substr(kernel_prefix.size()));
}

std::string home_of_lambda(std::string_view id) {
  const std::string name = readable_id(id);
  const std::size_t end = std::min(name.find("::{lambda"), name.find("::<lambda"));
  return name == id || end == std::string::npos ? "" : name.substr(0, end);
}

}  // namespace gpukit
