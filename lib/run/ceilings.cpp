// The hardware's limits for the cases of one backend and thread count.
#include "gpukit/run/ceilings.hpp"

#include <algorithm>

#include "gpukit/run/cache_levels.hpp"

namespace gpukit {
namespace {

/// Enough for every thread to take part, and odd, so that the check covers a vector's tail.
constexpr std::int64_t probe_elements = (1 << 17) + 3;

/// One round is too noisy to tell kernels apart that are closer than this.
constexpr double contender_fraction = 0.85;

const WorkloadInfo* workload_in(const Catalogue& catalogue, const std::string& name) {
  for (const WorkloadInfo& workload : catalogue.workloads) {
    if (workload.name == name) return &workload;
  }
  return nullptr;
}

Measurement ceiling_case(Case spec, std::int64_t elements, std::size_t worker,
                         const std::vector<Catalogue>& catalogues) {
  const WorkloadInfo& workload = *workload_in(catalogues[worker], spec.workload);
  spec.shape = {elements};
  spec.id = case_id(spec, workload);
  return Measurement({std::move(spec), worker, workload.revision, false, ""});
}

/// A small case for each kernel of the ceiling; none if no worker offers it on this backend.
std::vector<Measurement> probes_for(const Case& like, MemoryKind memory, Traffic traffic,
                                    const std::vector<Catalogue>& catalogues) {
  Case spec;
  spec.workload = "ceiling." + std::string(name_of(traffic));
  spec.backend = like.backend;
  spec.threads = like.threads;
  spec.memory = memory;
  const auto worker = worker_for(spec, catalogues);
  if (!worker) return {};

  const WorkloadInfo& workload = *workload_in(catalogues[*worker], spec.workload);
  spec.dtype = workload.dtypes.front();
  spec.variant = workload.variants.back();
  std::vector<std::string> kernels;
  for (const ParamInfo& param : workload.params) {
    spec.params[param.name] = param.default_value;
    if (param.name == "kernel") kernels = param.choices;
  }
  std::vector<Measurement> probes;
  for (std::size_t i = 0; i < std::max<std::size_t>(kernels.size(), 1); ++i) {
    if (!kernels.empty()) spec.params["kernel"] = kernels[i];
    probes.push_back(ceiling_case(spec, probe_elements, *worker, catalogues));
  }
  return probes;
}

double bandwidth_of(const Measurement& kernel) {
  return kernel.result.bytes_per_second.value_or(0);
}

/// Moves the kernels that have dropped out to `failures`, unless they were only unsupported.
void remove_closed(std::vector<Measurement>& kernels, std::vector<Result>& failures) {
  for (const Measurement& kernel : kernels) {
    if (!kernel.is_open() && kernel.result.status != Status::unsupported) {
      failures.push_back(kernel.result);
    }
  }
  std::erase_if(kernels, [](const Measurement& kernel) { return !kernel.is_open(); });
}

void keep_fastest(std::vector<Measurement>& kernels, double fraction_of_best) {
  double best = 0;
  for (const Measurement& kernel : kernels) best = std::max(best, bandwidth_of(kernel));
  std::erase_if(kernels, [&](const Measurement& kernel) {
    return bandwidth_of(kernel) < fraction_of_best * best;
  });
}

}  // namespace

void Ceilings::prepare(const std::vector<Measurement*>& cases, const BackendInfo& backend,
                       const std::vector<Catalogue>& catalogues, const Run& run) {
  std::map<Kind, std::vector<const Result*>> kinds;
  for (const Measurement* measurement : cases) {
    const Result& result = measurement->result;
    if (!result.bytes_per_second || !result.execution) continue;
    // On a CPU every kind is host memory.
    const MemoryKind memory = backend.is_gpu ? result.spec.memory : MemoryKind::device;
    kinds[{memory, result.execution->traffic}].push_back(&result);
  }
  for (const auto& [kind, results] : kinds) {
    auto probes = probes_for(results.front()->spec, kind.first, kind.second, catalogues);
    for (Measurement& probe : probes) run(probe, Step::check);
    remove_closed(probes, failures_);
    std::erase_if(probes, [](const Measurement& probe) {
      return !probe.result.execution || probe.result.execution->working_set_bytes < probe_elements;
    });
    if (!probes.empty()) add_contests(kind, results, backend, probes, catalogues);
  }
}

void Ceilings::add_contests(Kind kind, const std::vector<const Result*>& results,
                            const BackendInfo& backend, const std::vector<Measurement>& probes,
                            const std::vector<Catalogue>& catalogues) {
  std::vector<std::int64_t> sizes(results.size());
  std::transform(results.begin(), results.end(), sizes.begin(),
                 [](const Result* result) { return result->execution->working_set_bytes; });
  sizes = ceiling_working_sets(sizes, backend.caches);

  std::map<std::int64_t, std::size_t> contest_of_size;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto [entry, is_new] = contest_of_size.emplace(sizes[i], contests_.size());
    contest_of_case_[results[i]->spec.id] = entry->second;
    if (!is_new) continue;

    Contest& contest = contests_.emplace_back();
    contest.ceiling = {.backend = backend.name,
                       .threads = results[i]->spec.threads,
                       .memory = kind.first,
                       .traffic = kind.second,
                       .cache_level = results[i]->cache_level,
                       .working_set_bytes = sizes[i],
                       .case_id = {}};
    for (const Measurement& probe : probes) {
      const std::int64_t element_bytes = probe.result.execution->working_set_bytes / probe_elements;
      // Whole cache lines, so that no kernel is held back by a ragged end.
      const std::int64_t elements = std::max<std::int64_t>(sizes[i] / element_bytes / 64, 1) * 64;
      contest.kernels.push_back(
          ceiling_case(probe.result.spec, elements, probe.worker, catalogues));
    }
  }
}

void Ceilings::run_round(const Run& run) {
  ++rounds_run_;
  for (Contest& contest : contests_) {
    for (Measurement& kernel : contest.kernels) run(kernel, Step::time);
    remove_closed(contest.kernels, failures_);
    keep_fastest(contest.kernels, rounds_run_ == 1 ? contender_fraction : 1.0);
  }
}

Ceiling Ceilings::ceiling_of(const Contest& contest) const {
  // What a larger working set reaches, a smaller one could too, were it not for the launch.
  Ceiling ceiling = contest.ceiling;
  for (const Contest& other : contests_) {
    if (other.ceiling.memory != ceiling.memory || other.ceiling.traffic != ceiling.traffic ||
        other.ceiling.working_set_bytes < ceiling.working_set_bytes) {
      continue;
    }
    for (const Measurement& kernel : other.kernels) {
      if (bandwidth_of(kernel) <= ceiling.bytes_per_second) continue;
      ceiling.bytes_per_second = bandwidth_of(kernel);
      ceiling.case_id = kernel.result.spec.id;
    }
  }
  const auto is_timed = [](const Measurement& kernel) { return bandwidth_of(kernel) > 0; };
  const bool measured = std::any_of(contest.kernels.begin(), contest.kernels.end(), is_timed);
  return measured ? ceiling : contest.ceiling;
}

void Ceilings::rate(Result& result) const {
  const auto found = contest_of_case_.find(result.spec.id);
  if (found == contest_of_case_.end() || !result.bytes_per_second) return;
  const double limit = ceiling_of(contests_[found->second]).bytes_per_second;
  if (limit > 0) result.ceiling_fraction = *result.bytes_per_second / limit;
}

std::vector<Ceiling> Ceilings::measured() const {
  std::vector<Ceiling> ceilings;
  for (const Contest& contest : contests_) {
    Ceiling ceiling = ceiling_of(contest);
    if (ceiling.bytes_per_second > 0) ceilings.push_back(std::move(ceiling));
  }
  return ceilings;
}

std::vector<Result> Ceilings::failures() const { return failures_; }

}  // namespace gpukit
