// An entry's cases for one workload, backend and dtype: small enough to count before expanding.
#include "gpukit/plan/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

using Extents = std::vector<std::int64_t>;

constexpr int default_elements_log2 = 20;

template <class T>
bool holds(const std::vector<T>& values, const T& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

template <class E>
std::vector<E> chosen(const Choices<E>& choices, const std::vector<E>& offered,
                      std::vector<E> by_default, bool keeps_unoffered) {
  if (choices.empty()) return by_default;
  std::vector<E> values;
  for (const std::optional<E>& choice : choices) {
    for (const E value : choice ? std::vector<E>{*choice} : offered) {
      if ((keeps_unoffered || holds(offered, value)) && !holds(values, value))
        values.push_back(value);
    }
  }
  return values;
}

/// A name that only other workloads have is no error: this one then lacks it.
Choices<Variant> variant_choices(const Entry& entry, const WorkloadInfo& workload,
                                 const Offerings& offerings) {
  std::vector<Variant> known = workload.variants;
  known.insert(known.end(), offerings.variants().begin(), offerings.variants().end());
  Choices<Variant> choices;
  for (const Given& name : entry.variants) {
    std::optional<Variant>& choice = choices.emplace_back();
    if (same_name(name.text(), "all")) continue;
    choice = name.parse([&](std::string_view text) { return parse_variant(text, known); });
  }
  return choices;
}

std::vector<int> thread_counts(const Entry& entry, const BackendInfo& backend) {
  if (entry.threads.empty() || !backend.takes_threads) return {ThreadRange::backend_default};
  const auto count_of = [&](int end) {
    return end == ThreadRange::backend_max ? std::clamp(backend.concurrency, 1, max_threads) : end;
  };
  std::vector<int> counts;
  for (const ThreadRange& range : entry.threads) {
    const int last = count_of(range.last);
    for (int count = count_of(range.first); count < last; count *= 2) counts.push_back(count);
    counts.push_back(last);
    if (counts.size() > max_cases) break;
  }
  return counts;
}

bool takes_rank(const WorkloadInfo& workload, const Extents& shape) {
  const auto rank = static_cast<int>(shape.size());
  return rank >= workload.min_rank && rank <= workload.max_rank;
}

std::int64_t last_level_cache_bytes(const BackendInfo& backend) {
  if (backend.caches.empty() || backend.caches.back().bytes == 0) return assumed_cache_bytes;
  return backend.caches.back().bytes * std::max(1, backend.caches.back().instances);
}

std::vector<Extents> shapes_of(const Entry& entry, const Offer& offer, DType dtype) {
  if (entry.shapes.empty()) {
    if (!offer.workload->default_shape.empty()) return {offer.workload->default_shape};
    const int rank = std::max(1, offer.workload->min_rank);
    return {Extents(rank, std::int64_t{1} << (default_elements_log2 / rank))};
  }
  const std::int64_t cache_bytes = last_level_cache_bytes(*offer.backend);
  std::vector<Extents> shapes;
  for (const GivenShape& shape : entry.shapes) {
    for (Extents& extents : shape.given.parse(
             [&](std::string_view) { return resolve_shapes(shape.pattern, dtype, cache_bytes); })) {
      if (offer.is_named || takes_rank(*offer.workload, extents))
        shapes.push_back(std::move(extents));
    }
    if (shapes.size() > max_cases) break;
  }
  return shapes;
}

template <NamedEnum E>
std::string lack_of(std::string_view noun, E value, const std::vector<E>& offered) {
  std::vector<std::string> offered_names;
  offered_names.reserve(offered.size());
  for (const E other : offered) offered_names.emplace_back(name_of(other));
  return fmt::format(" has no {} {}; it has {}", noun, name_of(value), joined(offered_names));
}

std::string why_unsupported(const Case& spec, const WorkloadInfo& workload) {
  if (!holds(workload.dtypes, spec.dtype)) {
    return spec.workload + lack_of("dtype", spec.dtype, workload.dtypes);
  }
  if (!holds(workload.variants, spec.variant)) {
    return spec.workload + lack_of("variant", spec.variant, workload.variants);
  }
  if (!holds(workload.layouts, spec.layout)) {
    return spec.workload + lack_of("layout", spec.layout, workload.layouts);
  }
  if (!takes_rank(workload, spec.shape)) {
    const std::string up_to =
        workload.max_rank > workload.min_rank ? fmt::format(" to {}", workload.max_rank) : "";
    return fmt::format("{} takes shapes of rank {}{}, not {}", spec.workload, workload.min_rank,
                       up_to, spec.shape.size());
  }
  if (has_dim_beyond_rank(spec)) {
    return fmt::format("dim={} is beyond the shape {}, whose dimensions are 0 to {}",
                       to_text(spec.params.at("dim")), shape_text(spec.shape),
                       spec.shape.size() - 1);
  }
  return "";
}

/// Takes the next digit of `index`, in the base that `values` gives.
template <class T>
const T& pick(const std::vector<T>& values, std::size_t& index) {
  const T& value = values[index % values.size()];
  index /= values.size();
  return value;
}

}  // namespace

bool has_dim_beyond_rank(const Case& spec) {
  const auto dim = spec.params.find("dim");
  const auto* number = dim == spec.params.end() ? nullptr : std::get_if<std::int64_t>(&dim->second);
  return number != nullptr && *number >= static_cast<std::int64_t>(spec.shape.size());
}

double Sweep::count() const {
  double cases = 1;
  for (const std::size_t size :
       {layouts.size(), memories.size(), threads.size(), shapes.size(), variants.size()}) {
    cases *= static_cast<double>(size);
  }
  for (const ParamSweep& param : params) cases *= static_cast<double>(param.values.size());
  return cases;
}

std::vector<Sweep> sweeps_of(const Entry& entry, const Offer& offer, const Offerings& offerings) {
  const WorkloadInfo& workload = *offer.workload;
  constexpr auto memory_kinds = all_values<MemoryKind>();
  const Layout usual_layout =
      holds(workload.layouts, Layout::contiguous) ? Layout::contiguous : workload.layouts.front();
  Sweep sweep{offer,
              workload.dtypes.front(),
              param_sweeps(entry, workload),
              chosen(entry.layouts, workload.layouts, {usual_layout}, offer.is_named),
              chosen(entry.memories, {memory_kinds.begin(), memory_kinds.end()},
                     {MemoryKind::device}, true),
              thread_counts(entry, *offer.backend),
              {},
              chosen(variant_choices(entry, workload, offerings), workload.variants,
                     workload.variants, offer.is_named)};
  std::vector<Sweep> sweeps;
  for (const DType dtype : chosen(entry.dtypes, workload.dtypes, {sweep.dtype}, offer.is_named)) {
    sweep.dtype = dtype;
    sweep.shapes = shapes_of(entry, offer, dtype);
    if (sweep.count() > 0) sweeps.push_back(sweep);
    if (sweep.count() > max_cases) break;
  }
  return sweeps;
}

std::vector<PlannedCase> expand(const Sweep& sweep) {
  const WorkloadInfo& workload = *sweep.offer.workload;
  std::vector<PlannedCase> cases(static_cast<std::size_t>(sweep.count()));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Case spec;
    std::size_t index = i;
    bool has_relative_path = false;
    spec.workload = workload.name;
    spec.backend = sweep.offer.backend->name;
    spec.dtype = sweep.dtype;
    spec.variant = pick(sweep.variants, index);
    spec.shape = pick(sweep.shapes, index);
    spec.threads = pick(sweep.threads, index);
    spec.memory = pick(sweep.memories, index);
    spec.layout = pick(sweep.layouts, index);
    for (auto param = sweep.params.rbegin(); param != sweep.params.rend(); ++param) {
      const ParamInfo& info = *param->info;
      const ParamValue& value = pick(param->values, index);
      const bool applies = info.variants.empty() || holds(info.variants, spec.variant);
      const ParamValue& held = spec.params[info.name] =
          applies ? value : normalized(info.default_value);
      if (info.kind == ParamKind::path) {
        const std::string path = to_text(held);
        has_relative_path = has_relative_path || (!path.empty() && !path.starts_with('/'));
      }
    }
    spec.id = case_id(spec, workload);
    std::string unsupported = why_unsupported(spec, workload);
    cases[i] = {std::move(spec),        sweep.offer.worker,     workload.revision,
                workload.fresh_process, std::move(unsupported), has_relative_path};
  }
  return cases;
}

}  // namespace gpukit
