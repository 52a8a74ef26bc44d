// Holds a config against the workers' catalogues: matches names, and says what is missing.
#include "driver/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "driver/plan/sweep.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t most_unmet_messages = 20;

void add_match(std::vector<Match>& matches, const Match& match) {
  for (Match& known : matches) {
    if (known.workload != match.workload) continue;
    known.is_named = known.is_named || match.is_named;
    return;
  }
  matches.push_back(match);
}

bool filter_takes(const Given& pattern, const Match& match) {
  const std::string& name = match.workload->name;
  return glob_matches(pattern.text(), name) || same_name(pattern.text(), name);
}

/// A parameter goes to the workloads that have it, but at least one must.
void check_params(const Entry& entry, const std::vector<Match>& matches) {
  if (entry.params.empty() || matches.empty() || entry.is_built_in) return;
  Texts known;
  for (const Match& match : matches) {
    for (const ParamInfo& param : match.workload->params) add_once(known, param.name);
  }
  for (const auto& [name, param] : entry.params) param.name.one_of("parameter", known);
}

class Planner {
 public:
  Planner(const CaseSet& cases, const std::vector<Catalogue>& catalogues)
      : cases_(cases), offerings_(catalogues), flags_(cases.flags) {
    for (const Given& use : cases.assignments)
      add_assignments(flags_, use, offerings_.path_params());
  }

  Plan run() {
    if (offerings_.backends().empty()) {
      add_unmet("no worker could start, so there is nothing to run");
      return std::move(plan_);
    }
    for (const Given& pattern : cases_.workload_filter) offerings_.refuse_unknown_workload(pattern);
    if (cases_.is_default_suite && !offers_a_named_workload()) {
      add_own_workloads();
    } else {
      for (const Entry& entry : cases_.entries) add_entry(entry);
    }
    check_params(cases_.defaults, listed_);
    check_params(flags_, selected_);
    explain_gaps();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool offers_a_named_workload() const {
    for (const Entry& entry : cases_.entries) {
      for (const Given& pattern : entry.workloads) {
        if (!is_glob(pattern.text()) && !offerings_.matches_of(pattern).empty()) return true;
      }
    }
    return false;
  }

  /// For workers that have only users' workloads. Each runs at its default shape. The suite's
  /// entries for any workload, or any fault, also go to those that state no shape of their own.
  void add_own_workloads() {
    Entry own;
    own.is_built_in = true;
    for (const Entry& entry : cases_.entries) {
      const std::string& pattern = entry.workloads.front().text();
      if (pattern != "*" && pattern != "fault.*") continue;
      add_entry(entry, true);
      own.workloads = entry.workloads;
    }
    const Given any("--workload", "*");
    if (own.workloads.empty() || !offerings_.matches_of(any).empty()) own.workloads.push_back(any);
    add_entry(own);
  }

  void add_entry(const Entry& own, bool only_without_shape = false) {
    const Entry entry = overlaid(own.is_one_case ? own : overlaid(cases_.defaults, own), flags_);
    const std::vector<Match> matches = workloads_of(entry);
    check_params(own, matches);
    const auto fixed =
        std::make_shared<Entry>(own.is_built_in ? overlaid(cases_.defaults, flags_) : entry);
    fixed->excludes = entry.excludes;
    for (const Match& match : matches) {
      if (own.is_built_in && cases_.is_timed && match.workload->role == Role::table) continue;
      add_match(listed_, match);
      if (!passes_filter(match)) continue;
      if (only_without_shape && !match.workload->default_shape.empty()) continue;
      add_match(selected_, match);
      Entry swept = entry;
      if (is_checked_in_every_dtype(entry, *match.workload)) swept.dtypes = {std::nullopt};
      for (const std::string& backend : backends_of(entry)) {
        if (const auto offer = offerings_.offer_of(match, backend)) add_cases(swept, *offer, fixed);
      }
    }
  }

  /// That is the default for users' own workloads, unless a config decides. A file has one dtype.
  [[nodiscard]] bool is_checked_in_every_dtype(const Entry& entry,
                                               const WorkloadInfo& workload) const {
    const auto names_a_file = [&](const ParamInfo& param) {
      if (param.kind != ParamKind::path) return false;
      const auto given = entry.params.find(param.name);
      if (given == entry.params.end()) return !to_text(param.default_value).empty();
      return std::ranges::any_of(given->second.values,
                                 [](const Given& path) { return !path.text().empty(); });
    };
    return !cases_.is_timed && (cases_.documents.empty() || cases_.is_default_suite) &&
           workload.is_searched && entry.dtypes.empty() &&
           std::ranges::none_of(workload.params, names_a_file);
  }

  void add_cases(const Entry& entry, const Offer& offer, const std::shared_ptr<Entry>& fixed) {
    note_assumptions(entry, *offer.backend);
    for (PlannedCase& planned : sweep_cases(entry, offer, offerings_, room_)) {
      --room_;
      planned.least_checks = offer.workload->least_checks;
      planned.fixed = fixed;
      const ParamInfo* dim = dimension_beyond_rank(planned.spec, *offer.workload);
      if (!stray_dim_ && dim != nullptr && entry.params.contains(dim->name)) {
        stray_dim_ = entry.params.at(dim->name).values.front().part(planned.unsupported);
      }
      if (!planned.unsupported.empty() && !offer.is_named) continue;
      offered_.insert(planned.spec.workload);
      if (!is_excluded(planned.spec, entry) && ids_.insert(planned.spec.id).second) {
        plan_.cases.push_back(std::move(planned));
      }
    }
  }

  std::vector<Match> workloads_of(const Entry& entry) {
    std::vector<Match> matches;
    for (const Given& pattern : entry.workloads) {
      if (!entry.is_built_in && !entry.is_optional) offerings_.refuse_unknown_workload(pattern);
      const std::vector<Match> found = offerings_.matches_of(pattern);
      if (found.empty() && !entry.is_optional && cases_.workload_filter.empty()) {
        add_unmet("no workload matches " + in_quotes(pattern.text()) +
                  "; `gpukit-bench list` names them all");
      }
      for (const Match& match : found) add_match(matches, match);
    }
    return matches;
  }

  [[nodiscard]] bool passes_filter(const Match& match) const {
    const std::vector<Given>& filter = cases_.workload_filter;
    return filter.empty() || std::any_of(filter.begin(), filter.end(), [&](const Given& pattern) {
             return filter_takes(pattern, match);
           });
  }

  /// A built-in suite may name a backend that this machine lacks. The user's own choice may not.
  Texts backends_of(const Entry& entry) {
    Texts chosen;
    for (const Given& given : entry.backends) {
      if (same_name(given.text(), "all")) {
        for (const std::string& name : offerings_.backends()) add_once(chosen, name);
      } else if (const std::string name = offerings_.backend_named(given);
                 holds(offerings_.backends(), name)) {
        add_once(chosen, name);
      } else if (!entry.is_built_in || !flags_.backends.empty()) {
        add_unmet(fmt::format("no worker offers the backend '{}'. Available: {}", name,
                              joined(offerings_.backends())));
      }
    }
    return entry.backends.empty() ? offerings_.backends() : chosen;
  }

  void add_unmet(const std::string& message) {
    if (plan_.unmet.size() < most_unmet_messages) add_once(plan_.unmet, message);
  }

  void note_assumptions(const Entry& entry, const BackendInfo& backend) {
    if (!backend.takes_threads && !flags_.threads.empty()) {
      add_once(plan_.notes, "--threads does not apply to the backend " + backend.name);
    }
    if (backend.caches.empty() &&
        std::ranges::any_of(entry.shapes_on(backend), &ShapePattern::needs_cache_size,
                            &GivenShape::pattern)) {
      add_once(plan_.notes, fmt::format("the backend {} reports no cache, so llc stands for {} MiB",
                                        backend.name, assumed_cache_bytes >> 20));
    }
  }

  void explain_gaps() {
    const auto runs = [](const PlannedCase& planned) { return planned.unsupported.empty(); };
    if (stray_dim_ && std::none_of(plan_.cases.begin(), plan_.cases.end(), runs)) {
      stray_dim_->fail(stray_dim_->text());
    }
    for (const Given& pattern : cases_.workload_filter) {
      const auto is_taken = [&](const Match& match) { return filter_takes(pattern, match); };
      if (std::none_of(selected_.begin(), selected_.end(), is_taken)) {
        add_unmet("--workload " + in_quotes(pattern.text()) +
                  " matches no case of the suite or config");
      }
    }
    if (!plan_.unmet.empty()) return;
    Texts left_out;
    for (const Match& match : selected_) {
      if (!offered_.contains(match.workload->name)) left_out.push_back(match.workload->name);
    }
    if (!left_out.empty()) {
      plan_.notes.push_back("left out, for lack of the backend, dtype, variant, layout or rank: " +
                            joined(left_out));
    }
    if (plan_.cases.empty()) add_unmet("no case matches the selection");
  }

  const CaseSet& cases_;
  const Offerings offerings_;
  Entry flags_;

  std::vector<Match> listed_;    ///< By any entry.
  std::vector<Match> selected_;  ///< Those of them that pass `--workload`.
  std::size_t room_ = max_cases;
  std::unordered_set<std::string> ids_;
  std::unordered_set<std::string> offered_;  ///< Workloads with a case, before exclusions.
  std::optional<Given> stray_dim_;  ///< The place of a `dim` beyond its shape, and the complaint.
  Plan plan_;
};

}  // namespace

bool is_excluded(const Case& spec, const Entry& entry) {
  return std::any_of(entry.excludes.begin(), entry.excludes.end(), [&](const auto& globs) {
    return !globs->matching(spec.id).empty() || !globs->matching(spec.workload).empty();
  });
}

Plan make_plan(const Config& config, const std::vector<Catalogue>& catalogues) {
  Plan plan = Planner(config.cases, catalogues).run();
  plan.settings = config.settings;
  return plan;
}

}  // namespace gpukit
