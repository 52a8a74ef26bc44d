// The hardware's limits for the cases of one backend and thread count.
#include "driver/run/ceilings.hpp"

#include <algorithm>

#include "driver/run/cache_levels.hpp"

namespace gpukit {
namespace {

/// Enough for every thread to take part, and odd, so that the check covers a vector's tail.
constexpr std::int64_t probe_elements = (1 << 17) + 3;

/// One round is too noisy to tell kernels apart that are closer than this.
constexpr double close_fraction = 0.85;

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
std::vector<Measurement> probes_for(const Case& like, std::string_view ceiling, MemoryKind memory,
                                    DType dtype, const std::vector<Catalogue>& catalogues) {
  Case spec;
  spec.workload = "ceiling." + std::string(ceiling);
  spec.backend = like.backend;
  spec.threads = like.threads;
  spec.memory = memory;
  spec.dtype = dtype;
  const auto worker = worker_for(spec, catalogues);
  if (!worker) return {};

  const WorkloadInfo& workload = *workload_in(catalogues[*worker], spec.workload);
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

/// Flops a second for a kernel that declares them, and else bytes.
double speed_of(const Measurement& kernel) {
  return kernel.result.flops_per_second.value_or(kernel.result.bytes_per_second.value_or(0));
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

/// Null until one has been timed.
const Measurement* fastest(const std::vector<Measurement>& kernels) {
  const auto best = std::ranges::max_element(kernels, {}, speed_of);
  return best != kernels.end() && speed_of(*best) > 0 ? &*best : nullptr;
}

void keep_fastest(std::vector<Measurement>& kernels, double fraction_of_best) {
  if (fastest(kernels) == nullptr) return;
  const double best = speed_of(*fastest(kernels));
  std::erase_if(kernels, [&](const Measurement& kernel) {
    return speed_of(kernel) < fraction_of_best * best;
  });
}

}  // namespace

void Ceilings::prepare(const std::vector<Measurement*>& cases, const BackendInfo& backend,
                       const std::vector<Catalogue>& catalogues, const Run& run) {
  backend_ = backend;
  std::map<Kind, std::vector<const Result*>> kinds;
  for (const Measurement* measurement : cases) {
    const Result& result = measurement->result;
    if (!result.execution) continue;
    const Execution& execution = *result.execution;
    // On a CPU every kind is host memory.
    const MemoryKind memory = backend.is_device() ? result.spec.memory : MemoryKind::device;
    if (result.bytes_per_second)
      kinds[{memory, execution.traffic, execution.mix}].push_back(&result);
    if (!result.flops_per_second || !execution.flop_dtype) continue;
    const auto [entry, is_new] = compute_kernels_.try_emplace(*execution.flop_dtype);
    if (!is_new) continue;
    // A CPU's thread works for about a millisecond, on whole blocks of vectors.
    const std::int64_t elements =
        std::int64_t{backend.concurrency} * (backend.is_gpu ? 64 : 384 * 128);
    for (const Measurement& probe :
         checked(probes_for(result.spec, "compute", MemoryKind::device, entry->first, catalogues),
                 run)) {
      entry->second.push_back(ceiling_case(probe.result.spec, elements, probe.worker, catalogues));
    }
  }

  std::map<std::pair<MemoryKind, Traffic>, std::vector<Measurement>> probed;
  for (const auto& [kind, results] : kinds) {
    const auto [entry, is_new] = probed.try_emplace({kind.memory, kind.traffic});
    if (is_new) {
      entry->second = checked(probes_for(results.front()->spec, name_of(kind.traffic), kind.memory,
                                         DType::f64, catalogues),
                              run);
    }
    std::vector<Measurement> probes = entry->second;
    std::erase_if(probes, [mix = kind.mix](const Measurement& probe) {
      return probe.result.execution->mix != mix;
    });
    if (!probes.empty()) add_bandwidths(kind, results, probes, catalogues);
  }
}

std::vector<Measurement> Ceilings::checked(std::vector<Measurement> probes, const Run& run) {
  for (Measurement& probe : probes) run(probe, Step::check);
  remove_closed(probes, failures_);
  std::erase_if(probes, [](const Measurement& probe) {
    return !probe.result.execution || probe.result.execution->working_set_bytes < probe_elements;
  });
  return probes;
}

void Ceilings::add_bandwidths(Kind kind, const std::vector<const Result*>& results,
                              const std::vector<Measurement>& probes,
                              const std::vector<Catalogue>& catalogues) {
  std::vector<std::int64_t> sizes(results.size());
  std::transform(results.begin(), results.end(), sizes.begin(),
                 [](const Result* result) { return result->execution->working_set_bytes; });
  sizes = ceiling_working_sets(sizes, backend_.caches);

  std::map<std::int64_t, std::size_t> index_of_size;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto [entry, is_new] = index_of_size.emplace(sizes[i], bandwidths_.size());
    bandwidth_of_case_[results[i]->spec.id] = entry->second;
    if (!is_new) continue;

    Bandwidth& bandwidth = bandwidths_.emplace_back();
    bandwidth.ceiling = {.backend = backend_.name,
                         .threads = results[i]->spec.threads,
                         .memory = kind.memory,
                         .traffic = kind.traffic,
                         .cache_level = results[i]->cache_level,
                         .working_set_bytes = sizes[i],
                         .case_id = {},
                         .mix = kind.mix};
    for (const Measurement& probe : probes) {
      const std::int64_t element_bytes = probe.result.execution->working_set_bytes / probe_elements;
      // Whole cache lines, so that no kernel is held back by a ragged end.
      const std::int64_t elements = std::max<std::int64_t>(sizes[i] / element_bytes / 64, 1) * 64;
      bandwidth.kernels.push_back(
          ceiling_case(probe.result.spec, elements, probe.worker, catalogues));
    }
  }
}

void Ceilings::run_round(const Run& run) {
  ++rounds_run_;
  const auto time = [&](std::vector<Measurement>& kernels) {
    for (Measurement& kernel : kernels) run(kernel, Step::time);
    remove_closed(kernels, failures_);
    keep_fastest(kernels, rounds_run_ == 1 ? close_fraction : 1.0);
  };
  for (Bandwidth& bandwidth : bandwidths_) time(bandwidth.kernels);
  for (auto& [dtype, kernels] : compute_kernels_) time(kernels);
}

Ceiling Ceilings::ceiling_of(const Bandwidth& bandwidth) const {
  Ceiling ceiling = bandwidth.ceiling;
  if (fastest(bandwidth.kernels) == nullptr) return ceiling;
  // What a larger working set reaches, a smaller one could too, were it not for the launch.
  for (const Bandwidth& other : bandwidths_) {
    const Measurement* kernel = fastest(other.kernels);
    if (other.ceiling.memory == ceiling.memory && other.ceiling.traffic == ceiling.traffic &&
        other.ceiling.mix == ceiling.mix &&
        other.ceiling.working_set_bytes >= ceiling.working_set_bytes && kernel != nullptr &&
        speed_of(*kernel) > ceiling.bytes_per_second) {
      ceiling.bytes_per_second = speed_of(*kernel);
      ceiling.case_id = kernel->result.spec.id;
    }
  }
  const bool is_on_card =
      ceiling.memory == MemoryKind::device && ceiling.traffic != Traffic::transfer;
  if (is_on_card && backend_.peak_bytes_per_second > 0) {
    ceiling.peak_fraction = ceiling.bytes_per_second / *backend_.peak_bytes_per_second;
  }
  return ceiling;
}

std::optional<double> Ceilings::compute_fraction(const Result& result) const {
  if (!result.flops_per_second || !result.execution || !result.execution->flop_dtype) return {};
  const auto kernels = compute_kernels_.find(*result.execution->flop_dtype);
  if (kernels == compute_kernels_.end() || fastest(kernels->second) == nullptr) return {};
  return *result.flops_per_second / speed_of(*fastest(kernels->second));
}

bool Ceilings::outruns_scalar_units(const Result& result) const {
  return backend_.is_gpu && compute_fraction(result) > suspect_ceiling_fraction;
}

void Ceilings::rate(Result& result) const {
  result.roof.reset();
  result.ceiling_fraction.reset();
  // The roof that binds is the one that the case is nearest to.
  const auto hold_to = [&](Roof roof, std::optional<double> fraction) {
    if (!fraction || fraction < result.ceiling_fraction) return;
    result.roof = roof;
    result.ceiling_fraction = fraction;
  };
  const auto found = bandwidth_of_case_.find(result.spec.id);
  if (found != bandwidth_of_case_.end() && result.bytes_per_second) {
    const double limit = ceiling_of(bandwidths_[found->second]).bytes_per_second;
    if (limit > 0) hold_to(Roof::memory, *result.bytes_per_second / limit);
  }
  if (!outruns_scalar_units(result)) hold_to(Roof::compute, compute_fraction(result));
}

std::optional<Warning> Ceilings::doubt_about(const Result& result) const {
  if (result.ceiling_fraction > suspect_ceiling_fraction) {
    return Warning{"above_ceiling",
                   "Marked with `!`. The ceiling was measured too low, or the kernel moves fewer "
                   "bytes than it is credited with."};
  }
  if (!outruns_scalar_units(result)) return std::nullopt;
  return Warning{
      "above_ceiling",
      "It is well above the compute ceiling, and gets no share of it. The kernel does "
      "fewer flops than it declares, or runs on matrix units: then call matrix_flops()."};
}

void Ceilings::add_to(Report& report) const {
  for (const Bandwidth& bandwidth : bandwidths_) {
    Ceiling ceiling = ceiling_of(bandwidth);
    if (ceiling.bytes_per_second > 0) report.ceilings.push_back(std::move(ceiling));
  }
  for (const auto& [dtype, kernels] : compute_kernels_) {
    if (const Measurement* kernel = fastest(kernels)) {
      const Case& spec = kernel->result.spec;
      report.compute_ceilings.push_back(
          {spec.backend, spec.threads, dtype, speed_of(*kernel), spec.id});
    }
  }
}

}  // namespace gpukit
