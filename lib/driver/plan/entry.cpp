// Reads an entry from a config, a case id or the flags.
#include "driver/plan/entry.hpp"

#include <algorithm>

#include "gpukit/io/lists.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

const std::vector<std::string> entry_keys{
    "workload", "backend", "dtype",   "shape",  "gpu_shape", "axes",     "variant",
    "layout",   "memory",  "threads", "params", "exclude",   "optional", "description"};

template <class E, class Parser>
Choices<E> parse_choices(const std::vector<Given>& values, const Parser& parser) {
  return mapped(listed(values), [&](const Given& value) {
    return same_name(value.text(), "all") ? std::nullopt : std::optional<E>(value.parse(parser));
  });
}

int parse_thread_count(std::string_view text) {
  if (folded(text) == "max") return ThreadRange::backend_max;
  if (split_unit(text).number.empty()) {
    throw InputError(in_quotes(text) + " is not a thread count. Accepted: 4, max, 1..max, default");
  }
  return static_cast<int>(parse_integer(text, 1, max_threads));
}

ThreadRange parse_threads(std::string_view text) {
  if (same_name(text, "default")) return {};
  const auto ends = split_range(text);
  const int first = parse_thread_count(ends ? ends->first : text);
  const int last = ends ? parse_thread_count(ends->second) : first;
  if (last != ThreadRange::backend_max && (first > last || first == ThreadRange::backend_max)) {
    throw InputError("the range " + in_quotes(text) + " runs backwards; put the smaller end first");
  }
  return {first, last};
}

void add_shapes(std::vector<GivenShape>& shapes, const std::vector<Given>& values) {
  for (const Given& value : values) {
    value.parse(check_shape_list);
    for (const Given& shape : value.list()) shapes.push_back({shape.parse(parse_shape), shape});
  }
}

/// Every key of an entry that holds plain values.
void set_axis(Entry& entry, std::string_view key, const std::vector<Given>& values) {
  if (key == "workload") {
    entry.workloads = listed(values);
  } else if (key == "backend") {
    entry.backends = listed(values);
  } else if (key == "dtype") {
    entry.dtypes = parse_choices<DType>(values, parse_dtype);
  } else if (key == "shape") {
    add_shapes(entry.shapes, values);
  } else if (key == "gpu_shape") {
    add_shapes(entry.gpu_shapes, values);
  } else if (key == "axes") {
    for (const Given& axes : values) entry.shapes.push_back({axes.parse(parse_axes), axes});
  } else if (key == "variant") {
    entry.variants = listed(values);
  } else if (key == "layout") {
    entry.layouts = parse_choices<Layout>(values, std::bind_front(parse_name<Layout>, "layout"));
  } else if (key == "memory") {
    entry.memories =
        parse_choices<MemoryKind>(values, std::bind_front(parse_name<MemoryKind>, "memory kind"));
  } else if (key == "threads") {
    for (const Given& range : listed(values)) entry.threads.push_back(range.parse(parse_threads));
  } else if (key == "exclude") {
    entry.excludes.push_back(std::make_shared<GlobSet>(mapped(listed(values), &Given::text)));
  }
}

/// The texts of a list, joined, at the place of the list's first value.
Given joined_items(const JsonValue& list, std::string_view separator) {
  const std::vector<Given> items = given_in_json(list);
  return items[0].part(joined(mapped(items, &Given::text), separator));
}

/// A list inside the list is one shape's extents, as a report writes them.
std::vector<Given> shapes_in_json(const JsonValue& json) {
  if (json.items().empty()) return given_in_json(json);
  return mapped(json.items(), [](const JsonValue& item) { return joined_items(item, "x"); });
}

/// One shape is `"0:4,0:4"`, `[[0, 4], [0, 4]]` or, with one axis, `[0, 4]`. A list holds several.
std::vector<Given> axes_in_json(const JsonValue& json) {
  const auto is_end = [](const JsonValue& value) {
    return !value.is_array() && value.text().find(':') == std::string::npos;
  };
  const std::vector<JsonValue> items = json.items();
  if (items.empty() || !json.is_array()) return given_in_json(json);
  if (is_end(items[0])) return {joined_items(json, ":")};

  const std::vector<JsonValue> inner = items[0].items();
  if (inner.empty() || is_end(inner[0])) {
    const auto axes =
        mapped(items, [](const JsonValue& axis) { return joined_items(axis, ":").text(); });
    return {joined_items(items[0], ":").part(joined(axes, ","))};
  }
  std::vector<Given> shapes;
  for (const JsonValue& item : items) {
    for (Given& shape : axes_in_json(item)) shapes.push_back(std::move(shape));
  }
  return shapes;
}

GivenParam& param_named(Entry& entry, const Given& name) {
  return entry.params.try_emplace(folded(name.text()), GivenParam{name, {}}).first->second;
}

void read_params(Entry& entry, const JsonObject& params, const std::string& folder) {
  for (const JsonObject::Member& member : params.members()) {
    GivenParam& param = param_named(entry, Given(member.key).part(member.name));
    if (!param.values.empty()) {
      member.key.fail("duplicate key " + in_quotes(member.name) + "; keep only one");
    }
    param.values = given_in_json(member.value);
    param.folder = folder;
  }
}

template <class T>
void replace_if_given(std::vector<T>& base, const std::vector<T>& top) {
  if (!top.empty()) base = top;
}

}  // namespace

Entry entry_from_json(const JsonValue& json, const std::string& folder) {
  const JsonObject object(json);
  object.check_keys(entry_keys);
  Entry entry;
  for (const std::string& key : entry_keys) {
    const auto value = object.find(key);
    if (!value || key == "description") continue;
    if (key == "params") {
      read_params(entry, JsonObject(*value), folder);
    } else if (key == "optional") {
      entry.is_optional = Given(*value).parse(parse_boolean);
    } else if (key == "shape" || key == "gpu_shape") {
      set_axis(entry, key, shapes_in_json(*value));
    } else {
      set_axis(entry, key, key == "axes" ? axes_in_json(*value) : given_in_json(*value));
    }
  }
  return entry;
}

Entry entry_from_id(const Given& id) {
  const CaseIdParts parts = id.parse(split_case_id);
  Entry entry;
  entry.is_one_case = true;
  set_axis(entry, "workload", {id.part(parts.workload)});
  set_axis(entry, "backend", {id.part(parts.backend)});
  set_axis(entry, "dtype", {id.part(parts.dtype)});
  set_axis(entry, "shape", {id.part(parts.shape)});
  set_axis(entry, "variant", {id.part(parts.variant)});
  for (const auto& [key, value] : parts.options) {
    if (is_axis_key(key)) {
      set_axis(entry, key, {id.part(value)});
    } else {
      GivenParam& param = param_named(entry, id.part(key));
      param.values.push_back(id.part(value));
      param.is_escaped = true;
    }
  }
  return entry;
}

Entry entry_from_flags(const Flags& flags) {
  Entry entry;
  for (const std::string& key : entry_keys) {
    const std::vector<Given> uses = given_by_flag(flags, "--" + key);
    if (key != "workload" && !uses.empty()) set_axis(entry, key, uses);
  }
  return entry;
}

void add_assignments(Entry& entry, const Given& use, const std::set<std::string>& path_names) {
  for (std::string_view rest = use.text(); !rest.empty();) {
    const std::string name = use.part(std::string(rest)).parse(split_assignment).first;
    rest.remove_prefix(rest.find('=') + 1);
    const bool is_path =
        std::any_of(path_names.begin(), path_names.end(),
                    [&](const std::string& path) { return same_name(path, name); });
    const std::size_t next_equals = is_path ? std::string::npos : rest.find('=');
    const std::size_t end =
        next_equals == std::string::npos ? std::string::npos : rest.rfind(',', next_equals);
    param_named(entry, use.part(name))
        .values.emplace_back("--set " + printable(name), std::string(rest.substr(0, end)));
    rest = end == std::string::npos ? "" : rest.substr(end + 1);
  }
}

Entry overlaid(Entry base, const Entry& top) {
  replace_if_given(base.workloads, top.workloads);
  replace_if_given(base.backends, top.backends);
  replace_if_given(base.dtypes, top.dtypes);
  replace_if_given(base.shapes, top.shapes);
  if (!top.shapes.empty() || !top.gpu_shapes.empty()) base.gpu_shapes = top.gpu_shapes;
  replace_if_given(base.variants, top.variants);
  replace_if_given(base.layouts, top.layouts);
  replace_if_given(base.memories, top.memories);
  replace_if_given(base.threads, top.threads);
  for (const auto& [name, param] : top.params) base.params.insert_or_assign(name, param);
  base.excludes.insert(base.excludes.end(), top.excludes.begin(), top.excludes.end());
  base.is_built_in = base.is_built_in || top.is_built_in;
  base.is_optional = base.is_optional || top.is_optional;
  return base;
}

}  // namespace gpukit
