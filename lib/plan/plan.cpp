// Holds a config against the workers' catalogues: matches names, counts, and only then expands.
#include "gpukit/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "gpukit/io/text.hpp"
#include "gpukit/plan/sweep.hpp"

namespace gpukit {
namespace {

using Names = std::vector<std::string>;

/// Backends that a Kokkos can have. To ask for one that is not built is no spelling mistake.
constexpr auto kokkos_backends = names("serial", "openmp", "threads", "cuda", "hip", "sycl");

void add_once(Names& list, std::string_view name) {
  if (std::find(list.begin(), list.end(), name) == list.end()) list.emplace_back(name);
}

const std::string* find_name(const Names& list, std::string_view name) {
  const auto match = std::find_if(list.begin(), list.end(),
                                  [&](const std::string& known) { return same_name(known, name); });
  return match == list.end() ? nullptr : &*match;
}

std::optional<Offer> find_offer(const std::vector<Catalogue>& catalogues,
                                const std::string& workload_name, const std::string& backend_name) {
  for (std::size_t worker = 0; worker < catalogues.size(); ++worker) {
    for (const BackendInfo& backend : catalogues[worker].worker.backends) {
      if (backend.name != backend_name) continue;
      for (const WorkloadInfo& workload : catalogues[worker].workloads) {
        if (workload.name == workload_name) return Offer{&workload, &backend, worker, false};
      }
    }
  }
  return std::nullopt;
}

/// Faults and ceilings answer only to a glob that spells out their family.
bool glob_selects(const std::string& glob, const WorkloadInfo& workload) {
  if (!glob_matches(glob, workload.name)) return false;
  const std::string family = workload.name.substr(0, workload.name.find('.') + 1);
  return workload.role == Role::workload || (!family.empty() && folded(glob).starts_with(family));
}

struct Match {
  const WorkloadInfo* workload;
  bool is_named;
};

class Planner {
 public:
  Planner(const CaseSet& cases, const std::vector<Catalogue>& catalogues)
      : cases_(cases), catalogues_(catalogues) {
    for (const Catalogue& catalogue : catalogues) {
      for (const BackendInfo& backend : catalogue.worker.backends)
        add_once(backends_, backend.name);
      if (catalogue.worker.backends.empty()) continue;
      for (const WorkloadInfo& workload : catalogue.workloads) {
        if (find_name(workload_names_, workload.name) != nullptr) continue;
        workload_names_.push_back(workload.name);
        workloads_.push_back(&workload);
      }
    }
  }

  Plan run() {
    if (backends_.empty()) {
      plan_.unmet.emplace_back("no worker could start, so there is nothing to run");
      return std::move(plan_);
    }
    for (const Given& pattern : cases_.workload_filter) refuse_unknown_workload(pattern);
    add_entries();
    check_params(cases_.defaults, listed_);
    check_params(cases_.flags, selected_);
    for (const Counted& entry : counted_) expand_entry(entry);
    explain_gaps();
    return std::move(plan_);
  }

 private:
  struct Counted {
    std::vector<Sweep> sweeps;
    Names excludes;
    std::optional<Given> dim;
  };

  void add_entries() {
    const bool is_foreign =
        cases_.is_default_suite &&
        std::all_of(cases_.entries.begin(), cases_.entries.end(), [&](const Entry& entry) {
          return std::all_of(entry.workloads.begin(), entry.workloads.end(),
                             [&](const Given& pattern) { return matches_of(pattern).empty(); });
        });
    if (is_foreign) {
      plan_.notes.emplace_back("the workers have no workload of the default suite; taking theirs");
      Entry everything;
      everything.workloads.emplace_back("--workload", "*");
      add_entry(everything);
      return;
    }
    for (const Entry& entry : cases_.entries) add_entry(entry);
  }

  void add_entry(const Entry& own) {
    const Entry entry =
        overlaid(own.is_one_case ? own : overlaid(cases_.defaults, own), cases_.flags);
    const std::vector<Match> matches = workloads_of(entry);
    check_params(own, matches);
    Counted counted{{}, entry.excludes, {}};
    if (entry.params.contains("dim")) counted.dim = entry.params.at("dim").values.front();
    for (const Match& match : matches) {
      remember(listed_, match);
      if (!passes_filter(match.workload->name)) continue;
      remember(selected_, match);
      for (const std::string& backend : backends_of(entry))
        add_offer(counted, entry, match, backend);
    }
    counted_.push_back(std::move(counted));
  }

  void add_offer(Counted& counted, const Entry& entry, const Match& match,
                 const std::string& backend) {
    std::optional<Offer> offer = find_offer(catalogues_, match.workload->name, backend);
    if (!offer) return;
    offer->is_named = match.is_named;
    note_assumptions(entry, *offer->backend);
    for (Sweep& sweep : sweeps_of(entry, *offer)) {
      count_ += sweep.count();
      if (count_ > max_cases) {
        entry.workloads.front().fail(
            "too many cases: with these, the count passes the limit of 100,000. Narrow the lists, "
            "or split the run");
      }
      counted.sweeps.push_back(std::move(sweep));
    }
  }

  [[nodiscard]] std::vector<Match> matches_of(const Given& pattern) const {
    const bool is_named = !is_glob(pattern.text());
    std::vector<Match> matches;
    for (const WorkloadInfo* workload : workloads_) {
      if (is_named ? same_name(pattern.text(), workload->name)
                   : glob_selects(pattern.text(), *workload)) {
        matches.push_back({workload, is_named});
      }
    }
    return matches;
  }

  std::vector<Match> workloads_of(const Entry& entry) {
    std::vector<Match> matches;
    for (const Given& pattern : entry.workloads) {
      if (!entry.is_built_in) refuse_unknown_workload(pattern);
      const std::vector<Match> found = matches_of(pattern);
      if (found.empty() && cases_.workload_filter.empty()) {
        add_unmet("no workload matches " + in_quotes(pattern.text()) +
                  "; `gpukit-bench list` names them all");
      }
      for (const Match& match : found) remember(matches, match);
    }
    return matches;
  }

  void refuse_unknown_workload(const Given& pattern) const {
    if (is_glob(pattern.text()) || find_name(workload_names_, pattern.text()) != nullptr) return;
    const Given family = pattern.part(folded(pattern.text()) + ".*");
    if (!matches_of(family).empty()) {
      pattern.fail("unknown workload " + in_quotes(pattern.text()) + "; did you mean " +
                   in_quotes(family.text()) + "?");
    }
    Names accepted;
    for (const WorkloadInfo* workload : workloads_) {
      const bool in_family = folded(pattern.text()).starts_with(split(workload->name, '.').front());
      if (workload->role == Role::workload || in_family) accepted.push_back(workload->name);
    }
    pattern.fail(unknown_name("workload", pattern.text(), accepted));
  }

  static bool filter_matches(const Given& pattern, const std::string& workload) {
    return glob_matches(pattern.text(), workload) || same_name(pattern.text(), workload);
  }

  [[nodiscard]] bool passes_filter(const std::string& workload) const {
    const std::vector<Given>& filter = cases_.workload_filter;
    return filter.empty() || std::any_of(filter.begin(), filter.end(), [&](const Given& pattern) {
             return filter_matches(pattern, workload);
           });
  }

  Names backends_of(const Entry& entry) {
    if (entry.backends.empty()) return backends_;
    Names known = backends_;
    for (const std::string_view name : kokkos_backends) add_once(known, name);
    Names chosen;
    for (const Given& given : entry.backends) {
      if (same_name(given.text(), "all")) return backends_;
      const std::string& name = known[given.parse(
          [&](std::string_view text) { return index_of_name("backend", text, known); })];
      if (find_name(backends_, name) != nullptr) {
        add_once(chosen, name);
      } else if (!entry.is_built_in || !cases_.flags.backends.empty()) {
        add_unmet(fmt::format("no worker offers the backend '{}'. Available: {}", name,
                              joined(backends_)));
      }
    }
    return chosen;
  }

  /// A parameter goes to the workloads that have it, but at least one must.
  static void check_params(const Entry& entry, const std::vector<Match>& matches) {
    if (matches.empty() || entry.is_built_in) return;
    Names known;
    for (const Match& match : matches) {
      for (const ParamInfo& param : match.workload->params) add_once(known, param.name);
    }
    for (const auto& [name, param] : entry.params) {
      if (find_name(known, name) != nullptr) continue;
      param.name.fail(unknown_name("parameter", param.name.text(), known));
    }
  }

  static void remember(std::vector<Match>& matches, const Match& match) {
    for (Match& known : matches) {
      if (known.workload != match.workload) continue;
      known.is_named = known.is_named || match.is_named;
      return;
    }
    matches.push_back(match);
  }

  void add_unmet(const std::string& message) {
    constexpr std::size_t most_messages = 20;
    if (plan_.unmet.size() < most_messages) add_once(plan_.unmet, message);
  }

  void note_assumptions(const Entry& entry, const BackendInfo& backend) {
    if (!backend.takes_threads && !cases_.flags.threads.empty()) {
      add_once(plan_.notes, "--threads does not apply to the backend " + backend.name);
    }
    const auto needs_cache = [](const GivenShape& shape) {
      return shape.pattern.needs_cache_size();
    };
    if (backend.caches.empty() &&
        std::any_of(entry.shapes.begin(), entry.shapes.end(), needs_cache)) {
      add_once(plan_.notes, fmt::format("the backend {} reports no cache, so llc stands for {} MiB",
                                        backend.name, assumed_cache_bytes >> 20));
    }
  }

  void expand_entry(const Counted& entry) {
    for (const Sweep& sweep : entry.sweeps) {
      for (PlannedCase& planned : expand(sweep)) {
        const auto excludes = [&](const std::string& glob) {
          return glob_matches(glob, planned.spec.id) || glob_matches(glob, planned.spec.workload);
        };
        if (entry.dim && !stray_dim_ && has_dim_beyond_rank(planned.spec)) {
          stray_dim_ = entry.dim->part(planned.unsupported);
        }
        if (!planned.unsupported.empty() && !sweep.offer.is_named) continue;
        offered_.insert(planned.spec.workload);
        if (std::any_of(entry.excludes.begin(), entry.excludes.end(), excludes)) continue;
        if (ids_.insert(planned.spec.id).second) plan_.cases.push_back(std::move(planned));
      }
    }
  }

  void explain_gaps() {
    const bool runs_nothing =
        std::none_of(plan_.cases.begin(), plan_.cases.end(),
                     [](const PlannedCase& planned) { return planned.unsupported.empty(); });
    if (runs_nothing && stray_dim_) stray_dim_->fail(stray_dim_->text());
    for (const Given& pattern : cases_.workload_filter) {
      if (std::none_of(selected_.begin(), selected_.end(), [&](const Match& match) {
            return filter_matches(pattern, match.workload->name);
          })) {
        add_unmet("--workload " + in_quotes(pattern.text()) +
                  " matches no case of the suite or config");
      }
    }
    Names left_out;
    for (const Match& match : selected_) {
      if (!offered_.contains(match.workload->name)) left_out.push_back(match.workload->name);
    }
    if (!left_out.empty() && plan_.unmet.empty()) {
      plan_.notes.push_back("left out, for lack of the dtype, variant, layout or rank asked for: " +
                            joined(left_out));
    }
    if (plan_.cases.empty() && plan_.unmet.empty()) add_unmet("no case matches the selection");
  }

  const CaseSet& cases_;
  const std::vector<Catalogue>& catalogues_;
  Names backends_;
  Names workload_names_;
  std::vector<const WorkloadInfo*> workloads_;

  std::vector<Match> listed_;    ///< By any entry.
  std::vector<Match> selected_;  ///< Those of them that pass `--workload`.
  std::vector<Counted> counted_;
  double count_ = 0;

  std::unordered_set<std::string> ids_;
  std::unordered_set<std::string> offered_;
  std::optional<Given> stray_dim_;  ///< The place of a `dim` beyond its shape, and the complaint.
  Plan plan_;
};

}  // namespace

Plan make_plan(const Config& config, const std::vector<Catalogue>& catalogues) {
  Plan plan = Planner(*config.cases, catalogues).run();
  plan.settings = config.settings;
  return plan;
}

std::optional<std::size_t> worker_for(const Case& spec, const std::vector<Catalogue>& catalogues) {
  const std::optional<Offer> offer = find_offer(catalogues, spec.workload, spec.backend);
  return offer ? std::optional(offer->worker) : std::nullopt;
}

}  // namespace gpukit
