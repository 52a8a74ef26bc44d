// The parts of a case, spelt for tables and plots.
#include "driver/report/case_labels.hpp"

#include <algorithm>

#include "driver/report/figures.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// A report holds no defaults, but an id names only the parameters that are not at theirs.
bool sets_param(const Case& spec, const std::string& name) {
  return spec.id.find('/' + name + '=') != std::string::npos;
}

bool only_tunes(const std::string& name, const Rivals& rivals) {
  return std::count(rivals.tuning_params.begin(), rivals.tuning_params.end(), name) > 0;
}

}  // namespace

bool has_axes(const Case& spec) { return !spec.backend.empty(); }

std::string backend_label(const Case& spec) {
  if (spec.threads <= 0) return spec.backend;
  return spec.backend + ", " + counted(spec.threads, "thread");
}

std::string options_text(const Rivals& rivals) {
  const Case& spec = rivals.all.front().result->spec;
  std::vector<std::string> options;
  if (spec.layout != Layout::contiguous) options.emplace_back(name_of(spec.layout));
  if (spec.memory != MemoryKind::device) options.emplace_back(name_of(spec.memory));
  for (const auto& [name, value] : spec.params) {
    if (sets_param(spec, name) && !only_tunes(name, rivals))
      options.push_back(name + '=' + to_text(value));
  }
  return joined(options, " ");
}

std::string problem_text(const Rivals& rivals) {
  const Case& spec = rivals.all.front().result->spec;
  const std::string options = options_text(rivals);
  return std::string(name_of(spec.dtype)) + ' ' + short_shape_text(spec.shape) +
         (options.empty() ? "" : " ") + options;
}

std::string variant_text(const Case& spec, const Rivals& rivals) {
  std::string text(name_of(spec.variant));
  for (const auto& param : spec.params) {
    // The default value is named too, where it is one of several.
    const auto sets_it = [&](const Rival& rival) {
      return rival.result->spec.variant == spec.variant &&
             sets_param(rival.result->spec, param.first);
    };
    if (only_tunes(param.first, rivals) &&
        std::any_of(rivals.all.begin(), rivals.all.end(), sets_it)) {
      text += ' ' + param.first + '=' + to_text(param.second);
    }
  }
  return text;
}

}  // namespace gpukit
