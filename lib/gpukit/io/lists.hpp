// What is done with lists everywhere, and what the standard library has no one call for.
#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

namespace gpukit {

/// `function` of each item. It may be a pointer to a member.
auto mapped(const auto& items, const auto& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

/// Pointers to the items, by ascending `key`, and else in their own order.
auto sorted_by(const auto& items, const auto& key) {
  auto order = mapped(items, [](const auto& item) { return &item; });
  std::ranges::stable_sort(order, {}, [&](const auto* item) { return key(*item); });
  return order;
}

bool holds(const auto& items, const auto& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

void add_once(auto& items, const auto& item) {
  if (!holds(items, item)) items.emplace_back(item);
}

}  // namespace gpukit
