// Tells of a run: the machine, the results, the warnings, the failures and the verdict.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "driver/documents/parts.hpp"
#include "driver/judge/kokkos_versions.hpp"
#include "driver/judge/run_verdict.hpp"
#include "driver/report/application.hpp"
#include "driver/report/description.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/run_tables.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

std::string machine_text(const Context& context) {
  std::string text = context.cpu;
  if (context.cores > 0) add_to_list(text, counted(context.cores, "core"));
  for (const Cache& cache : context.caches) {
    add_to_list(text, fmt::format("L{} {}", cache.level, size_text(cache.bytes)));
  }
  if (context.memory_bytes > 0) add_to_list(text, size_text(context.memory_bytes));
  return text;
}

std::string backend_text(const WorkerInfo& worker, const BackendInfo& backend, Detail detail) {
  std::string text = backend.is_gpu ? backend.device_name : counted(backend.concurrency, "thread");
  add_to_list(text, "Kokkos " + worker.kokkos_version);
  add_to_list(text, worker.compiler);
  if (!backend.is_gpu && !worker.simd_targets.empty() && detail == Detail::full) {
    add_to_list(text, "SIMD up to " + worker.simd_targets.front());
  }
  if (backend.peak_bytes_per_second) {
    add_to_list(text, "peak " + bandwidth_text(*backend.peak_bytes_per_second));
  }
  if (!backend.driver.empty()) add_to_list(text, "driver " + backend.driver);
  if (detail == Detail::full) add_to_list(text, worker.flags);
  return text;
}

void add_run_facts(Description& description, const Context& context, Detail detail) {
  add_fact(description, "machine", machine_text(context));
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& backend : worker.backends) {
      add_fact(description, backend.name, backend_text(worker, backend, detail));
    }
  }
  if (context.rank) add_fact(description, "rank", std::to_string(*context.rank));
  if (context.device) add_fact(description, "device", std::to_string(*context.device));
  if (context.cache == CacheMode::cold) add_fact(description, "caches", "cold");
  add_fact(description, "tags", pairs_text(context.tags));
  add_fact(description, "commit",
           std::string(trimmed(context.commit + ' ' + context.commit_subject)));
  for (const auto& [name, value] : context.properties) {
    constexpr auto chief = names("compiler", "Kokkos Version", "GPU architecture", "device");
    if (detail == Detail::full || std::ranges::count(chief, name) > 0)
      add_fact(description, name, value);
  }
  if (detail == Detail::brief) return;
  add_fact(description, "settings", pairs_text(context.settings));
  add_fact(description, "system", context.os);
  add_fact(description, "date", context.date);
  add_fact(description, "version", context.gpukit_version);
}

const char* why_unchecked(const Report& report) {
  if (report.data) return "It writes no View, or not all that it writes was compared.";
  if (!has_parts(report)) return unchecked_detail;
  return "`run` only times an application. To check its results, use `ab` or `validate`.";
}

std::vector<Remark> run_warnings(const Report& report) {
  const std::vector<Warning>& general = report.context.warnings;
  std::vector<Remark> remarks = mapped(general, [](const Warning& w) {
    return Remark{w.code, "", w.message};
  });
  const std::vector<std::string> general_codes = mapped(general, &Warning::code);
  // One remark of each kind, however many cases it was made about.
  std::map<std::string, std::pair<Remark, std::size_t>> kinds;
  for (const Result& result : report.results) {
    const bool skipped = result.status == Status::unsupported;
    const auto add = [&](const std::string& label, const std::string& detail) {
      // A warning's message may hold each case's own figures, but a skip's is its reason.
      auto& [remark, cases] = kinds[skipped ? label + detail : label];
      if (cases++ == 0) remark = {label, readable_id(result.spec.id), detail};
    };
    for (const Warning& warning : result.warnings) {
      if (!holds(general_codes, warning.code)) add(warning.code, warning.message);
    }
    if (skipped) add("unsupported", result.message);
    if (result.status == Status::unchecked) add("unchecked", why_unchecked(report));
  }
  for (const auto& [kind, tally] : kinds) {
    const auto& [remark, cases] = tally;
    remarks.push_back(remark);
    if (cases > 1) remarks.back().subject += " and " + counted(cases - 1, "other case");
  }
  return remarks;
}

/// Every workload's first failure comes before any one's second, so that a short list shows all.
/// Known defects come last, so that they hide nothing new.
std::vector<Remark> failed_cases(const Report& report) {
  std::map<std::pair<bool, std::string>, std::size_t> failures_of;
  std::multimap<std::pair<bool, std::size_t>, const Result*> by_turn;
  for (const Result& result : report.results) {
    if (exit_code_of(result, report.context) == ExitCode::ok) continue;
    const bool is_known = result.known_defect.has_value();
    by_turn.emplace(std::pair(is_known, failures_of[{is_known, result.spec.workload}]++), &result);
  }
  return mapped(by_turn, [](const auto& turn) {
    Remark failure = case_failure(*turn.second);
    failure.subject = readable_id(failure.subject);
    return failure;
  });
}

std::string soak_summary(const Soak& soak) {
  SoakTally all;
  for (const SoakTally& tally : soak.tallies) {
    all.cases += tally.cases;
    all.checks += tally.checks;
    all.failed += tally.failed;
  }
  return fmt::format("{} of {} in {}: {} failed", counted(all.checks, "check"),
                     counted(all.cases, "drawn case"), duration_text(soak.duration_s),
                     all.failed > 0 ? std::to_string(all.failed) : "none");
}

/// Tells a tolerance that is a little too tight from a real fault.
std::string worst_error_text(const Result& result) {
  const std::optional<Validation>& seen = result.validation;
  if (!seen || seen->unit != "ulp" || !seen->tolerance || seen->max_error <= seen->tolerance)
    return {};
  return fmt::format("\nThe largest error is {:.4g} ulp, and the limit is {:.4g}.",
                     seen->max_error.value_or(0), *seen->tolerance);
}

/// Every Kokkos has some, so its users need to know whether anything else failed.
std::string known_defects_summary(const Report& report) {
  std::size_t known = 0;
  std::size_t others = 0;
  for (const Result& result : report.results) {
    if (exit_code_of(result, report.context) != ExitCode::ok)
      ++(result.known_defect ? known : others);
  }
  if (known == 0) return {};
  if (others == 0) return " Every failure is a known defect of Kokkos.";
  return fmt::format(" Known defects of Kokkos explain {}, and not the other {}.",
                     counted(known, "failure"), others);
}

std::string run_summary(const Report& report) {
  std::map<Status, std::size_t> cases;
  std::size_t faults = 0;
  std::size_t caught = 0;
  for (const Result& result : report.results) {
    if (is_planted_fault(result, report.context) && result.status != Status::unsupported) {
      ++faults;
      if (result.status == Status::wrong) ++caught;
    } else {
      ++cases[result.status];
    }
  }
  std::string text;
  if (faults > 0) text = fmt::format("{} of {} caught", caught, counted(faults, "planted fault"));
  constexpr auto endings = names("passed", "gave a wrong result", "had an error", "crashed",
                                 "timed out", "unsupported", "unchecked");
  static_assert(endings.size() == enum_names(Status{}).size());
  for (const auto& [status, count] : cases) {
    const std::string_view ending = endings.at(static_cast<std::size_t>(status));
    add_to_list(text, fmt::format("{} {}", counted(count, "case"), ending));
  }
  if (report.soak && report.context.command != CommandKind::soak) {
    text += "; the search made " + soak_summary(*report.soak);
  } else if (report.soak) {
    text = soak_summary(*report.soak);
    const std::size_t unchecked = cases[Status::unchecked];
    if (unchecked > 0) add_to_list(text, counted(unchecked, "workload") + " unchecked");
  }
  if (report.results.empty()) text = "No case ran";
  const std::size_t floors = report.missed_expectations.size();
  if (floors > 0) add_to_list(text, counted(floors, "floor") + " not met");
  for (const WorkerInfo& worker : report.context.workers) {
    if (!worker.error.empty()) add_to_list(text, "a worker could not start");
  }
  return text + (report.complete ? "." : "; the run is not complete.") +
         known_defects_summary(report);
}

}  // namespace

Remark case_failure(const Result& result) {
  if (result.status == Status::passed) {
    return {"not caught", result.spec.id, "This kernel is broken on purpose, yet it passed.",
            result.reproduce};
  }
  const bool unchecked = result.status == Status::unchecked;
  return {std::string(name_of(result.status)), result.spec.id,
          unchecked ? unchecked_detail : result.message + worst_error_text(result),
          result.reproduce};
}

Description describe(const Report& report, Detail detail) {
  const Context& context = report.context;
  Description description{"gpukit-bench " + context.command.name(), exit_code_of(report),
                          run_summary(report)};
  if (!context.host.empty()) description.title += " on " + context.host;
  add_run_facts(description, context, detail);
  add_program_facts(description, report);
  KokkosVersions versions;
  versions.add(report);
  description.caveats = versions.caveats();

  const auto is_timed = [](const Result& result) { return result.timing.has_value(); };
  add_table(description, fault_table(report));
  if (report.soak && context.command == CommandKind::soak) {
    add_table(description, soak_table(*report.soak));
  } else if (std::none_of(report.results.begin(), report.results.end(), is_timed)) {
    add_table(description, workload_table(report));
  }
  const std::vector<Rivals> rivals = in_reading_order(find_rivals(report));
  // A terminal is read from its end, and a page from its top.
  if (detail == Detail::full) add_table(description, fastest_table(rivals, detail));
  add_table(description,
            has_parts(report) ? parts_table(report, detail) : case_table(rivals, context, detail));
  add_table(description, peak_table(report.ceilings));
  if (detail == Detail::brief) add_table(description, fastest_table(rivals, detail));
  description.has_unchecked =
      std::ranges::count(report.results, Status::unchecked, &Result::status) > 0;

  description.warnings = run_warnings(report);
  for (const WorkerInfo& worker : context.workers) {
    if (!worker.error.empty()) description.failures.push_back(worker_failure(worker));
  }
  for (Remark& remark : failed_cases(report)) description.failures.push_back(std::move(remark));
  for (const MissedExpectation& miss : report.missed_expectations) {
    description.failures.push_back(floor_failure(miss));
  }
  return description;
}

Remark worker_failure(const WorkerInfo& worker) {
  return {"did not start", worker.path, worker.error};
}

Remark floor_failure(const MissedExpectation& miss) {
  return {miss.measured ? "below floor" : "floor not checked",
          miss.case_id.empty() ? miss.cases : miss.case_id, miss.message};
}

}  // namespace gpukit
