// All that a stored result can be compared along, by name.
#include "driver/judge/case_traits.hpp"

#include "driver/documents/documents.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// None unless the text is a number or a shape.
std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  try {
    for (const std::string& piece : split(text, 'x')) {
      const bool is_power = piece.find('^') != std::string::npos;
      numbers.push_back(is_power ? static_cast<double>(parse_integer(piece)) : parse_real(piece));
    }
  } catch (const InputError&) {
    numbers.clear();
  }
  return numbers;
}

}  // namespace

Facts case_traits(const Result& result, const Context& context) {
  const Case& spec = result.spec;
  if (is_imported(context) || !context.program.empty()) {
    const std::vector<std::string> parts = split(spec.id, '/');
    Facts traits{{"workload", parts.front()}};
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const std::size_t mark = parts[i].find_first_of(":=");
      if (mark == std::string::npos ||
          !traits.emplace(parts[i].substr(0, mark), parts[i].substr(mark + 1)).second) {
        traits["arg" + std::to_string(i)] = parts[i];
      }
    }
    return traits;
  }
  Facts traits{{"workload", spec.workload},
               {"backend", spec.backend},
               {"dtype", std::string(name_of(spec.dtype))},
               {"shape", shape_text(spec.shape)},
               {"variant", std::string(name_of(spec.variant))},
               {"layout", std::string(name_of(spec.layout))},
               {"memory", std::string(name_of(spec.memory))},
               {"threads", std::to_string(spec.threads)}};
  for (const auto& [name, value] : spec.params) traits.emplace(name, to_text(value));
  return traits;
}

Facts run_traits(const Context& context) {
  Facts traits = context.tags;
  traits.insert(context.properties.begin(), context.properties.end());
  if (!context.commit.empty()) traits.emplace("commit", context.commit);
  if (!is_imported(context)) traits.emplace("cache", name_of(context.cache));
  return traits;
}

bool same_value(const std::string& a, const std::string& b) {
  if (folded(a) == folded(b)) return true;
  const std::vector<double> numbers = numbers_in(a);
  return !numbers.empty() && numbers == numbers_in(b);
}

}  // namespace gpukit
