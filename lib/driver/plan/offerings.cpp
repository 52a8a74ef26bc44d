// What the workers offer between them, by the names and globs that users give.
#include "driver/plan/offerings.hpp"

#include <set>

#include "driver/plan/plan.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr auto kokkos_backends = names("serial", "openmp", "threads", "cuda", "hip", "sycl");

/// Faults, ceilings and idioms answer only to a pattern that spells out their family.
bool answers_to(const WorkloadInfo& workload, const std::string& pattern) {
  const std::string family = workload.name.substr(0, workload.name.find('.'));
  return workload.role == Role::workload || folded(pattern).starts_with(family);
}

std::optional<Offer> first_offer(const std::vector<Catalogue>& catalogues,
                                 const std::string& workload_name,
                                 const std::string& backend_name) {
  for (std::size_t worker = 0; worker < catalogues.size(); ++worker) {
    for (const BackendInfo& backend : catalogues[worker].worker.backends) {
      if (backend.name != backend_name) continue;
      for (const WorkloadInfo& workload : catalogues[worker].workloads) {
        if (workload.name == workload_name) return Offer{{&workload, false}, &backend, worker};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Offerings::Offerings(const std::vector<Catalogue>& catalogues) : catalogues_(catalogues) {
  std::set<std::string_view> seen;
  for (const Catalogue& catalogue : catalogues) {
    if (catalogue.worker.backends.empty()) continue;
    for (const BackendInfo& backend : catalogue.worker.backends) add_once(backends_, backend.name);
    for (const WorkloadInfo& workload : catalogue.workloads) {
      if (seen.insert(workload.name).second) workloads_.push_back(&workload);
      for (const Variant variant : workload.variants) add_once(variants_, variant);
      for (const ParamInfo& param : workload.params) {
        if (param.kind == ParamKind::path) path_params_.insert(param.name);
      }
    }
  }
}

std::string Offerings::backend_named(const Given& name) const {
  std::vector<std::string> accepted = backends_;
  for (const std::string_view known : kokkos_backends) add_once(accepted, known);
  return name.one_of("backend", accepted);
}

std::vector<Match> Offerings::matches_of(const Given& pattern) const {
  const std::string& text = pattern.text();
  const bool is_named = !is_glob(text);
  std::vector<Match> matches;
  for (const WorkloadInfo* workload : workloads_) {
    if (is_named ? same_name(text, workload->name)
                 : glob_matches(text, workload->name) && answers_to(*workload, text)) {
      matches.push_back({workload, is_named});
    }
  }
  return matches;
}

std::string Offerings::unknown_workload(const Given& pattern) const {
  const std::string& text = pattern.text();
  const Given family = pattern.part(folded(text) + ".*");
  if (!matches_of(family).empty()) {
    return "unknown workload " + in_quotes(text) + "; did you mean " + in_quotes(family.text()) +
           "?";
  }
  std::vector<std::string> accepted;
  for (const WorkloadInfo* workload : workloads_) {
    if (answers_to(*workload, text)) accepted.push_back(workload->name);
  }
  return unknown_name("workload", text, accepted);
}

void Offerings::refuse_unknown_workload(const Given& pattern) const {
  if (is_glob(pattern.text()) || !matches_of(pattern).empty()) return;
  pattern.fail(unknown_workload(pattern));
}

std::optional<Offer> Offerings::offer_of(const Match& match, const std::string& backend) const {
  std::optional<Offer> offer = first_offer(catalogues_, match.workload->name, backend);
  if (offer) offer->is_named = match.is_named;
  return offer;
}

std::optional<std::size_t> worker_for(const Case& spec, const std::vector<Catalogue>& catalogues) {
  const std::optional<Offer> offer = first_offer(catalogues, spec.workload, spec.backend);
  return offer ? std::optional(offer->worker) : std::nullopt;
}

}  // namespace gpukit
