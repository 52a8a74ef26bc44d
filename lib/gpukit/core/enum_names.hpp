// Spells enumerators as users and reports do.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace gpukit {

/// An enum takes part by declaring `enum_names(E)` beside itself: its names, in order from 0.
template <class E>
concept NamedEnum = requires(E value) { enum_names(value)[0]; };

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return enum_names(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
constexpr auto all_values() {
  std::array<E, enum_names(E{}).size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<E>(i);
  return values;
}

/// The enumerator with exactly this name.
template <NamedEnum E>
constexpr std::optional<E> from_name(std::string_view name) {
  for (const E value : all_values<E>()) {
    if (name_of(value) == name) return value;
  }
  return std::nullopt;
}

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> names(const Text&... text) {
  return {std::string_view(text)...};
}

}  // namespace gpukit
