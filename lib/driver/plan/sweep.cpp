// An entry's cases for one workload on one backend: the cross product of its axes.
#include "driver/plan/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/plan/param_sweep.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

using Extents = std::vector<std::int64_t>;

constexpr int default_elements_log2 = 20;

template <class E>
std::vector<E> chosen(const Choices<E>& choices, const std::vector<E>& offered,
                      std::vector<E> by_default, bool keeps_unoffered) {
  if (choices.empty()) return by_default;
  std::vector<E> values;
  for (const std::optional<E>& choice : choices) {
    for (const E value : choice ? std::vector<E>{*choice} : offered) {
      if (keeps_unoffered || holds(offered, value)) add_once(values, value);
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
  return counts_in(entry.threads, backend.concurrency);
}

bool takes_rank(const WorkloadInfo& workload, const Extents& shape) {
  const auto rank = static_cast<int>(shape.size());
  return rank >= workload.min_rank && rank <= workload.max_rank;
}

std::vector<Extents> shapes_of(const Entry& entry, const Offer& offer, DType dtype) {
  const std::vector<GivenShape>& given = entry.shapes_on(*offer.backend);
  if (given.empty()) {
    if (offer.backend->is_gpu && !offer.workload->gpu_shape.empty())
      return {offer.workload->gpu_shape};
    if (!offer.workload->default_shape.empty()) return {offer.workload->default_shape};
    const int rank = std::max(1, offer.workload->min_rank);
    return {Extents(rank, std::int64_t{1} << (default_elements_log2 / rank))};
  }
  const std::int64_t cache_bytes = last_level_cache_bytes(*offer.backend);
  std::vector<Extents> shapes;
  for (const GivenShape& shape : given) {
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
  return fmt::format(" has no {} {}; it has {}", noun, name_of(value), joined(names_of(offered)));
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
  if (const ParamInfo* dim = dimension_beyond_rank(spec, workload)) {
    return fmt::format("{}={} is beyond the shape {}, whose dimensions are 0 to {}", dim->name,
                       to_text(spec.params.at(dim->name)), shape_text(spec.shape),
                       spec.shape.size() - 1);
  }
  return "";
}

void set_param(PlannedCase& planned, const ParamInfo& info, const ParamValue& value) {
  const bool applies = info.variants.empty() || holds(info.variants, planned.spec.variant);
  const ParamValue& held = planned.spec.params[info.name] =
      applies ? value : normalized(info.default_value);
  const std::string path = info.kind == ParamKind::path ? to_text(held) : "";
  if (!path.empty() && !path.starts_with('/')) planned.has_relative_path = true;
}

/// Takes the next digit of `index`, in the base that `values` gives.
template <class T>
const T& pick(const std::vector<T>& values, std::size_t& index) {
  const T& value = values[index % values.size()];
  index /= values.size();
  return value;
}

}  // namespace

std::int64_t last_level_cache_bytes(const BackendInfo& backend) {
  if (backend.caches.empty() || backend.caches.back().bytes == 0) return assumed_cache_bytes;
  return backend.caches.back().bytes * std::max(1, backend.caches.back().instances);
}

const ParamInfo* dimension_beyond_rank(const Case& spec, const WorkloadInfo& workload) {
  for (const ParamInfo& param : workload.params) {
    if (param.meaning != ParamMeaning::dimension) continue;
    const auto* number = std::get_if<std::int64_t>(&spec.params.at(param.name));
    if (number != nullptr && *number >= std::ssize(spec.shape)) return &param;
  }
  return nullptr;
}

std::vector<PlannedCase> sweep_cases(const Entry& entry, const Offer& offer,
                                     const Offerings& offerings, std::size_t room) {
  const WorkloadInfo& workload = *offer.workload;
  constexpr auto memory_kinds = all_values<MemoryKind>();
  const Layout usual_layout =
      holds(workload.layouts, Layout::contiguous) ? Layout::contiguous : workload.layouts.front();
  const auto params = param_sweeps(entry, workload);
  const auto layouts = chosen(entry.layouts, workload.layouts, {usual_layout}, offer.is_named);
  const auto memories = chosen(entry.memories, {memory_kinds.begin(), memory_kinds.end()},
                               {MemoryKind::device}, true);
  const auto threads = thread_counts(entry, *offer.backend);
  const auto variants = chosen(variant_choices(entry, workload, offerings), workload.variants,
                               workload.variants, offer.is_named);
  // A double, since the product can pass 64 bits.
  double per_shape = 1.0 * layouts.size() * memories.size() * threads.size() * variants.size();
  for (const ParamSweep& param : params) per_shape *= param.values.size();

  std::vector<PlannedCase> cases;
  for (const DType dtype :
       chosen(entry.dtypes, workload.dtypes, {workload.dtypes[0]}, offer.is_named)) {
    const std::vector<Extents> shapes = shapes_of(entry, offer, dtype);
    const double count = per_shape * shapes.size();
    if (cases.size() + count > room) {
      entry.workloads.front().fail(
          "too many cases: with these, the count passes the limit of 100,000. Narrow the lists, "
          "or split the run");
    }
    for (std::size_t i = 0; i < count; ++i) {
      PlannedCase planned{{}, offer.worker, workload.revision, workload.fresh_process, {}};
      Case& spec = planned.spec;
      std::size_t index = i;
      spec.workload = workload.name;
      spec.backend = offer.backend->name;
      spec.dtype = dtype;
      spec.variant = pick(variants, index);
      spec.shape = pick(shapes, index);
      spec.threads = pick(threads, index);
      spec.memory = pick(memories, index);
      spec.layout = pick(layouts, index);
      for (auto param = params.rbegin(); param != params.rend(); ++param) {
        set_param(planned, *param->info, pick(param->values, index));
      }
      spec.id = case_id(spec, workload);
      planned.unsupported = why_unsupported(spec, workload);
      cases.push_back(std::move(planned));
    }
  }
  return cases;
}

std::vector<int> counts_in(const std::vector<ThreadRange>& ranges, int most) {
  const auto count_of = [&](int end) {
    return end == ThreadRange::backend_max ? std::clamp(most, 1, max_threads) : end;
  };
  std::vector<int> counts;
  for (const ThreadRange& range : ranges) {
    const int last = count_of(range.last);
    for (int count = count_of(range.first); count < last; count *= 2) counts.push_back(count);
    counts.push_back(last);
    if (counts.size() > max_cases) break;
  }
  return counts;
}

}  // namespace gpukit
