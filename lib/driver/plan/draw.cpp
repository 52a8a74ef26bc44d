// Draws cases at random for `soak`, and for the search of `validate`.
#include "driver/plan/draw.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "driver/plan/sweep.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

/// More threads than a small machine has cores, since work splits differently at each count.
constexpr int threads_drawn_at_least = 6;

constexpr int most_checks_of_a_draw = 64;
/// An idiom keeps nothing between calls, so only a race can make a later check differ.
constexpr int checks_of_a_parallel_idiom = 4;
/// Of the draws, where there are other workloads too. Rows are many, and quick.
constexpr double share_of_rows = 0.85;
constexpr std::int64_t most_small_elements = 1 << 12;
constexpr std::int64_t most_medium_elements = 1 << 21;

bool fixes_param(const Entry& fixed, const ParamInfo& param) {
  return std::any_of(fixed.params.begin(), fixed.params.end(),
                     [&](const auto& given) { return same_name(given.first, param.name); });
}

/// A file goes with one shape and dtype.
bool reads_a_file(const Case& spec, const WorkloadInfo& workload) {
  return std::any_of(workload.params.begin(), workload.params.end(), [&](const ParamInfo& param) {
    return param.kind == ParamKind::path && !to_text(spec.params.at(param.name)).empty();
  });
}

std::int64_t prime_up_to(std::int64_t number) {
  const auto is_prime = [](std::int64_t candidate) {
    for (std::int64_t factor = 2; factor * factor <= candidate; ++factor) {
      if (candidate % factor == 0) return false;
    }
    return true;
  };
  while (!is_prime(number)) --number;
  return number;
}

}  // namespace

const WorkloadInfo& workload_of(const PlannedCase& planned,
                                const std::vector<Catalogue>& catalogues) {
  return *std::ranges::find(catalogues[planned.worker].workloads, planned.spec.workload,
                            &WorkloadInfo::name);
}

const BackendInfo& backend_of(const PlannedCase& planned,
                              const std::vector<Catalogue>& catalogues) {
  return *std::ranges::find(catalogues[planned.worker].worker.backends, planned.spec.backend,
                            &BackendInfo::name);
}

CaseDrawer::CaseDrawer(const Plan& plan, const std::vector<Catalogue>& catalogues, DrawScope scope)
    : catalogues_(catalogues), scope_(scope), random_(plan.settings.seed) {
  std::map<std::tuple<std::size_t, std::string, int>, std::map<std::string, Models>> models;
  for (const PlannedCase& planned : plan.cases) {
    if (!planned.unsupported.empty()) continue;
    const BackendInfo& backend = backend_of(planned, catalogues);
    const bool is_fixed = planned.fixed->is_one_case || !planned.fixed->threads.empty();
    const int threads = planned.spec.threads > 0 ? planned.spec.threads : backend.concurrency;
    models[{planned.worker, backend.name, is_fixed ? threads : 0}][planned.spec.workload].push_back(
        &planned);
  }
  for (const auto& [key, by_workload] : models) {
    turns_.push_back(lanes_.size());
    Lane& lane = lanes_.emplace_back();
    lane.threads = std::get<int>(key);
    std::map<std::string, std::vector<std::size_t>> by_family;
    for (const auto& [name, cases] : by_workload) {
      lane.backend = &backend_of(*cases.front(), catalogues);
      if (workload_of(*cases.front(), catalogues).role == Role::table) {
        lane.rows.insert(lane.rows.end(), cases.begin(), cases.end());
        continue;
      }
      by_family[name.substr(0, name.find('.'))].push_back(lane.workloads.size());
      lane.workloads.push_back(cases);
    }
    for (const auto& family : by_family) lane.families.push_back(family.second);
  }
  // A parallel backend has more ways to go wrong.
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    const BackendInfo& backend = *lanes_[lane].backend;
    if (backend.takes_threads || backend.is_device()) turns_.insert(turns_.end(), 2, lane);
  }
}

std::vector<Draw> CaseDrawer::next_batch() {
  // The first batches are short, so that a short soak reaches every backend. A GPU is slow to
  // start.
  Lane& lane = lanes_[turns_[batches_ % turns_.size()]];
  const int usual = scope_ == DrawScope::edges ? 12 : lane.rows.empty() ? 32 : 128;
  const int count = !has_been_round() ? 4 : lane.backend->is_device() ? 512 : usual;
  ++batches_;

  const int threads = draw_threads(lane);
  std::vector<Draw> draws;
  for (int attempt = 0; attempt < 64 * count && std::ssize(draws) < count; ++attempt) {
    const bool is_row = !lane.rows.empty() && (lane.workloads.empty() || chance(share_of_rows));
    Draw draw = is_row ? deal_row(lane, threads) : draw_from(lane, threads);
    if (!is_excluded(draw.planned.spec, *draw.planned.fixed)) draws.push_back(std::move(draw));
  }
  return draws;
}

int CaseDrawer::draw_threads(Lane& lane) {
  if (!lane.backend->takes_threads) return 0;
  if (lane.threads > 0) return lane.threads;
  const int cores = lane.backend->concurrency;
  const auto any = [&] {
    return static_cast<int>(between(1, std::max(cores, threads_drawn_at_least)));
  };
  if (scope_ == DrawScope::all_axes) return chance(0.25) ? cores : any();
  // A search is too short to leave this to chance. Most races need threads that truly run at once.
  const int turn = lane.batches++ % 4;
  return turn == 0 ? cores + 1 : turn == 2 ? any() : std::max(cores, 2);
}

/// Each row has its turn before any has another. A table draws its own arguments from the seed.
Draw CaseDrawer::deal_row(Lane& lane, int threads) {
  const std::size_t next = lane.rows_dealt++ % lane.rows.size();
  std::swap(lane.rows[next], lane.rows[between(next, std::ssize(lane.rows) - 1)]);
  Draw draw{*lane.rows[next], random_() >> 32};
  Case& spec = draw.planned.spec;
  const Entry& fixed = *draw.planned.fixed;
  const WorkloadInfo& workload = workload_of(draw.planned, catalogues_);
  spec.threads = threads;
  if (!fixed.is_one_case) {
    if (fixed.shapes_on(*lane.backend).empty() && chance(0.03)) spec.shape[0] *= between(2, 4);
    for (const ParamInfo& param : workload.params) {
      if (param.meaning == ParamMeaning::operation || fixes_param(fixed, param)) continue;
      spec.params[param.name] = normalized(param.default_value);
    }
  }
  spec.id = case_id(spec, workload);
  return draw;
}

Draw CaseDrawer::draw_from(const Lane& lane, int threads) {
  // Half by family, so that a large family does not crowd out the rest.
  const Models& models =
      chance(0.5) ? one_of(lane.workloads) : lane.workloads[one_of(one_of(lane.families))];
  Draw draw{*one_of(models), random_() >> 32};
  Case& spec = draw.planned.spec;
  const Entry& fixed = *draw.planned.fixed;
  const WorkloadInfo& workload = workload_of(draw.planned, catalogues_);
  spec.threads = threads;
  const bool has_open_shape =
      !fixed.is_one_case && fixed.shapes_on(*lane.backend).empty() && !reads_a_file(spec, workload);
  draw.planned.is_drawn = has_open_shape;

  if (scope_ == DrawScope::edges) {
    if (has_open_shape) spec.shape = draw_edge_shape(spec.shape);
  } else if (!fixed.is_one_case) {
    const Size size = chance(0.02) ? Size::beyond_cache : chance(0.4) ? Size::medium : Size::small;
    draw_axes(spec, fixed, workload, size);
    if (has_open_shape) {
      spec.shape = draw_shape(workload, draw_elements(size, spec.dtype, *lane.backend));
    }
    for (const ParamInfo& param : workload.params) {
      if (!param.variants.empty() && std::ranges::count(param.variants, spec.variant) == 0) {
        spec.params[param.name] = normalized(param.default_value);
      } else if (!fixes_param(fixed, param)) {
        spec.params[param.name] = normalized(draw_param(param, spec));
      }
    }
  }
  spec.id = case_id(spec, workload);
  const double elements =
      std::accumulate(spec.shape.begin(), spec.shape.end(), 1.0, std::multiplies());
  draw.checks = static_cast<int>(std::clamp<double>(
      most_checks_of_a_draw * most_small_elements / (elements + 1), 1, most_checks_of_a_draw));
  if (workload.role == Role::idiom) {
    const bool is_parallel = lane.backend->is_device() || threads > 1;
    draw.checks = std::min(draw.checks, is_parallel ? checks_of_a_parallel_idiom : 1);
  }
  return draw;
}

/// A case beyond the cache is dear. It is there for the paths that tuned kernels keep for such
/// arrays, so it mostly takes those, on elements that are wide and so few.
void CaseDrawer::draw_axes(Case& spec, const Entry& fixed, const WorkloadInfo& workload,
                           Size size) {
  const int tries = size == Size::beyond_cache ? 3 : 1;
  for (int i = 0; i < tries && fixed.dtypes.empty() && !reads_a_file(spec, workload); ++i) {
    spec.dtype = one_of(workload.dtypes);
    if (size_of(spec.dtype) >= 4) break;
  }
  for (int i = 0; i < tries && fixed.variants.empty(); ++i) {
    spec.variant = one_of(workload.variants);
    if (spec.variant != Variant::plain) break;
  }
  if (fixed.layouts.empty()) {
    const bool is_usual = chance(size == Size::beyond_cache ? 0.7 : 0.4);
    spec.layout = is_usual ? workload.layouts.front() : one_of(workload.layouts);
  }
  if (fixed.memories.empty()) {
    constexpr auto kinds = all_values<MemoryKind>();
    spec.memory = chance(0.8) ? MemoryKind::device : kinds[between(0, kinds.size() - 1)];
  }
}

std::int64_t CaseDrawer::draw_elements(Size size, DType dtype, const BackendInfo& backend) {
  if (size == Size::small) return chance(0.02) ? 0 : of_any_magnitude(1, most_small_elements);
  if (size == Size::medium) return of_any_magnitude(most_small_elements, most_medium_elements);
  double bytes = (1.4 + 0.3 * fraction()) * last_level_cache_bytes(backend);
  // Several operands, with gaps and copies, must fit beside those of the node's other ranks.
  if (backend.memory_bytes > 0) bytes = std::min(bytes, backend.memory_bytes / 128.0);
  return static_cast<std::int64_t>(bytes) / size_of(dtype);
}

std::vector<std::int64_t> CaseDrawer::draw_shape(const WorkloadInfo& workload,
                                                 std::int64_t elements) {
  // Only the workload knows how its work grows, so its own shape bounds the draw.
  std::vector<std::int64_t> shape = workload.default_shape;
  for (std::int64_t& extent : shape) {
    const std::int64_t most = extent + extent / 2 + 1;
    extent = chance(0.5) ? between(1, most) : of_any_magnitude(1, most);
  }
  if (!shape.empty()) return shape;

  const int least_rank = std::max(workload.min_rank, 1);
  shape.resize(chance(0.5) ? least_rank
                           : of_any_magnitude(least_rank, std::max(workload.max_rank, least_rank)));
  std::int64_t left = std::max<std::int64_t>(elements, 1);
  for (std::size_t dim = 0; dim + 1 < shape.size(); ++dim) {
    left /= shape[dim] = of_any_magnitude(1, left);
  }
  shape.back() = elements == 0 ? 0 : left;
  for (std::size_t dim = shape.size(); dim > 1; --dim) {
    std::swap(shape[dim - 1], shape[between(0, dim - 1)]);
  }
  return shape;
}

/// No larger than `shape`, but for tiny extents. Few are near it, since those take the longest.
std::vector<std::int64_t> CaseDrawer::draw_edge_shape(std::vector<std::int64_t> shape) {
  const bool is_near = chance(0.03);
  for (std::int64_t& extent : shape) {
    if (!is_near && chance(0.25)) {
      extent = between(1, 9);
      continue;
    }
    const std::int64_t most = std::max<std::int64_t>(extent, 1);
    // The lesser of two, so that most draws are small enough to be checked many times.
    extent = is_near ? most : of_any_magnitude(1, most);
    if (!is_near && extent > most_small_elements)
      extent = std::min(extent, of_any_magnitude(1, most));
    if (chance(0.8)) extent = chance(0.5) ? prime_up_to(extent) : (extent - 1) | 1;
  }
  return shape;
}

ParamValue CaseDrawer::draw_param(const ParamInfo& param, const Case& spec) {
  if (param.kind == ParamKind::boolean) return chance(0.5);
  if (param.meaning == ParamMeaning::offset) {
    return chance(0.25) ? 0 : of_any_magnitude(1, 64);
  }
  if (param.kind == ParamKind::choice) {
    return chance(0.3) ? param.default_value : one_of(param.choices);
  }
  // Without both bounds, nothing says which other numbers make sense.
  const bool is_bounded = param.min && param.max && param.kind != ParamKind::path;
  if (!is_bounded || chance(0.6)) {
    return param.sweep.empty() ? param.default_value : one_of(param.sweep);
  }
  // Nor may a count of steps become a million times its default.
  const auto* whole = std::get_if<std::int64_t>(&param.default_value);
  const auto* real = std::get_if<double>(&param.default_value);
  const double usual = whole != nullptr ? *whole : real != nullptr ? *real : *param.min;
  const double reach = std::abs(usual) + 64;
  const double least = std::max(*param.min, usual - reach);
  double most = std::min(*param.max, usual + reach);
  if (param.meaning == ParamMeaning::dimension)
    most = std::min<double>(most, std::ssize(spec.shape) - 1);
  if (most < least || std::abs(usual) > 0x1p50) return param.default_value;
  if (param.kind == ParamKind::real) return least + (most - least) * between(0, 64) / 64;
  return between(std::llround(std::ceil(least)), std::llround(std::floor(most)));
}

std::int64_t CaseDrawer::between(std::int64_t least, std::int64_t most) {
  if (most <= least) return least;
  return least + static_cast<std::int64_t>(random_() % (most - least + 1));
}

/// Each power of two is as likely as another, and so are its neighbours, where loops have edges.
std::int64_t CaseDrawer::of_any_magnitude(std::int64_t least, std::int64_t most) {
  const double exponent = std::lerp(std::log2(least), std::log2(most + 1.0), fraction());
  const std::int64_t value = chance(0.3)
                                 ? (std::int64_t{1} << std::lround(exponent)) + between(-1, 1)
                                 : static_cast<std::int64_t>(std::exp2(exponent));
  return std::clamp(value, least, most);
}

double CaseDrawer::fraction() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

}  // namespace gpukit
