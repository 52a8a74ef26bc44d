// One entry of a config: lists of values, whose cross product is its cases.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/plan/given.hpp"
#include "driver/plan/shapes.hpp"
#include "gpukit/io/glob.hpp"
#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

struct GivenShape {
  ShapePattern pattern;
  Given given;
};

struct GivenParam {
  Given name;
  std::vector<Given> values;  ///< Only the workload can tell what they mean.
  std::string folder = {};    ///< Where a relative path starts; empty for the working directory.
  bool is_escaped = false;    ///< As a path is in a case id.
};

/// Counts that double from `first`, and `last` itself.
struct ThreadRange {
  static constexpr int backend_default = 0;
  static constexpr int backend_max = -1;

  int first = backend_default;
  int last = backend_default;
};

/// An element without a value stands for `all`.
template <class E>
using Choices = std::vector<std::optional<E>>;

/// An empty list is an axis that was not given.
struct Entry {
  std::vector<Given> workloads;
  std::vector<Given> backends;
  Choices<DType> dtypes;
  std::vector<GivenShape> shapes;
  std::vector<GivenShape> gpu_shapes;
  std::vector<Given> variants;  ///< Only the workers know their names.
  Choices<Layout> layouts;
  Choices<MemoryKind> memories;
  std::vector<ThreadRange> threads;
  std::map<std::string, GivenParam> params;
  std::vector<std::shared_ptr<const GlobSet>> excludes;  ///< Shared, as many entries may get them.

  bool is_one_case = false;  ///< From a case id, which leaves nothing to a config's defaults.
  bool is_built_in = false;
  bool is_optional = false;  ///< Workers may lack its workloads.

  [[nodiscard]] const std::vector<GivenShape>& shapes_on(const BackendInfo& backend) const {
    return backend.is_gpu && !gpu_shapes.empty() ? gpu_shapes : shapes;
  }
};

/// `folder` is the config's own.
Entry entry_from_json(const JsonValue& json, const std::string& folder);
Entry entry_from_id(const Given& id);
/// Without the workloads, which filter and do not replace, and the parameters.
Entry entry_from_flags(const Flags& flags);

/// Adds one use of `--set`: `KEY=VALUE`, `KEY=A,B`, or several of those joined by commas. The value
/// of a key among `path_names` is all the rest, commas included.
void add_assignments(Entry& entry, const Given& use, const std::set<std::string>& path_names);

/// `base`, with each axis and parameter that `top` gives replaced. A shape replaces the shape for
/// a GPU too. Exclusions add up.
Entry overlaid(Entry base, const Entry& top);

/// What a `Config` selects.
struct CaseSet {
  std::vector<std::shared_ptr<const JsonDocument>> documents;  ///< That the values point into.
  std::vector<Entry> entries;
  Entry defaults;
  Entry flags;
  std::vector<Given> assignments;  ///< The uses of `--set`.
  std::vector<Given> workload_filter;
  bool is_default_suite = false;
  bool is_timed = true;  ///< A built-in suite then leaves out its tables.
};

}  // namespace gpukit
