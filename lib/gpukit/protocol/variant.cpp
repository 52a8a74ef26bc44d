// The names of variants beyond `plain` and `tuned`.
#include <deque>
#include <mutex>
#include <unordered_map>

#include "gpukit/core/error.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/case.hpp"

namespace gpukit {
namespace {

struct VariantNames {
  std::mutex mutex;
  std::deque<std::string> names{"plain", "tuned"};  ///< A deque never moves its elements.
  std::unordered_map<std::string_view, Variant> values{{names[0], Variant::plain},
                                                       {names[1], Variant::tuned}};
};

VariantNames& variant_names() {
  static VariantNames table;
  return table;
}

}  // namespace

bool is_variant_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

Variant variant_named(std::string_view name) {
  if (!is_variant_name(name)) {
    throw InputError("the variant " + in_quotes(name) +
                     " must be up to 64 lower-case letters, digits, '_' and '-'");
  }
  VariantNames& table = variant_names();
  const std::lock_guard lock(table.mutex);
  if (const auto known = table.values.find(name); known != table.values.end()) return known->second;
  const auto variant = static_cast<Variant>(table.names.size());
  table.values.emplace(table.names.emplace_back(name), variant);
  return variant;
}

std::string_view name_of_named(Variant variant) {
  VariantNames& table = variant_names();
  const std::lock_guard lock(table.mutex);
  return table.names.at(static_cast<std::size_t>(variant));
}

}  // namespace gpukit
