// Case ids: written from a case, and read back into one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "gpukit/io/lists.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

void set_option(Case& spec, const WorkloadInfo& workload, const std::string& key,
                const std::string& value) {
  if (key == "layout") {
    spec.layout = parse_name<Layout>("layout", value);
  } else if (key == "memory") {
    spec.memory = parse_name<MemoryKind>("memory kind", value);
  } else if (key == "threads") {
    spec.threads = static_cast<int>(parse_integer(value, 1, max_threads));
  } else if (const ParamInfo* param = find_param(workload, key)) {
    spec.params[param->name] =
        parse_param(param->kind == ParamKind::path ? unescaped_path(value) : value, *param);
  } else {
    std::vector<std::string> keys{"layout", "memory", "threads"};
    for (const ParamInfo& known : workload.params) keys.push_back(known.name);
    throw InputError(unknown_name("key", key, keys));
  }
}

}  // namespace

std::string to_text(const ParamValue& value) {
  if (const bool* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const double* real = std::get_if<double>(&value)) return number_text(*real);
  return std::get<std::string>(value);
}

std::string shape_text(const std::vector<std::int64_t>& shape) {
  return fmt::format("{}", fmt::join(shape, "x"));
}

std::string escaped_path(std::string_view path) {
  std::string text;
  for (const unsigned char c : path) {
    const bool is_plain = std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
    text += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return text;
}

std::string unescaped_path(std::string_view text) {
  std::string path;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const char* digits = text.data() + at + 1;
      at += 2;
      if (at >= text.size() || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        throw InputError(in_quotes(text) + " has a stray %. In a case id, a path has %25 for %");
      }
    }
    path += static_cast<char>(byte);
  }
  return path;
}

std::string case_folder_name(std::string id) {
  constexpr std::size_t longest_name = 255;
  std::replace(id.begin(), id.end(), '/', '_');
  if (id.size() <= longest_name) return id;
  return fmt::format("{}~{:016x}", id.substr(0, longest_name - 17), std::hash<std::string>()(id));
}

std::string case_id(const Case& spec, const WorkloadInfo& workload) {
  std::map<std::string, std::string> options;
  if (spec.layout != Layout::contiguous) options["layout"] = name_of(spec.layout);
  if (spec.memory != MemoryKind::device) options["memory"] = name_of(spec.memory);
  if (spec.threads != 0) options["threads"] = std::to_string(spec.threads);
  for (const auto& [name, value] : spec.params) {
    const ParamInfo* param = find_param(workload, name);
    if (param == nullptr || param->meaning == ParamMeaning::operation ||
        normalized(param->default_value) != normalized(value)) {
      const bool is_path = param != nullptr && param->kind == ParamKind::path;
      options[name] = is_path ? escaped_path(to_text(value)) : to_text(normalized(value));
    }
  }
  std::string id = fmt::format("{}/{}/{}/{}/{}", spec.workload, spec.backend, name_of(spec.dtype),
                               shape_text(spec.shape), name_of(spec.variant));
  for (const auto& [key, value] : options) id.append("/").append(key).append("=").append(value);
  return id;
}

Case parse_case_id(std::string_view id, const std::vector<WorkloadInfo>& workloads) {
  const CaseIdParts parts = split_case_id(id);
  return at_place("case " + in_quotes(id), [&] {
    const WorkloadInfo& workload = workloads[index_of_name("workload", parts.workload,
                                                           mapped(workloads, &WorkloadInfo::name))];
    Case spec;
    spec.workload = workload.name;
    spec.backend = parts.backend;
    spec.dtype = parse_dtype(parts.dtype);
    spec.shape = parse_extents(parts.shape);
    check_byte_size(spec.shape, spec.dtype);
    spec.variant = parse_variant(parts.variant, workload.variants);
    for (const ParamInfo& param : workload.params) {
      spec.params[param.name] = normalized(param.default_value);
    }
    for (const auto& [key, value] : parts.options) set_option(spec, workload, key, value);
    spec.id = case_id(spec, workload);
    return spec;
  });
}

}  // namespace gpukit
