// Healthy fleets, and ways to change their members.
#pragma once

#include <cmath>
#include <random>

#include "driver/judge/fleet.hpp"
#include "made_up.hpp"

namespace gpukit::made_up {

inline std::string fleet_case(int index) {
  return "reduce.sum/openmp/f32/" + std::to_string(index) + "/tuned";
}

/// Healthy members. Nodes differ by 2%, and each case on a node by 2% more. Rounds differ by
/// `noise` with heavy tails, and one in `struck_every` takes twice as long.
inline std::vector<Report> healthy(int members, int cases, unsigned seed = 1, double noise = 0.02,
                                   unsigned struck_every = 200) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::student_t_distribution<double> heavy(3);
  std::vector<Report> reports;
  for (int member = 0; member < members; ++member) {
    Report& made = reports.emplace_back(report({}, "node" + std::to_string(member)));
    const double node = 0.02 * normal(random);
    for (int index = 0; index < cases; ++index) {
      const double typical = 1e-3 * std::exp(node + 0.02 * normal(random));
      std::vector<double> rounds(5);
      for (double& time : rounds) {
        time = typical * std::exp(noise * heavy(random)) * (random() % struck_every == 0 ? 2 : 1);
      }
      made.results.push_back(timed(fleet_case(index), rounds));
    }
  }
  return reports;
}

inline void slow_down(Result& result, double factor) {
  std::vector<double> rounds = round_medians(result.timing->rounds);
  for (double& time : rounds) time *= factor;
  result = timed(result.spec.id, rounds);
}

inline Fleet surveyed(const std::vector<Report>& reports, const FleetRules& rules = {}) {
  FleetSurvey survey(rules);
  for (const Report& report : reports) survey.add(report.context.host + ".json", report);
  return survey.conclude();
}

/// The members with this problem, as a comma list.
inline std::string named(const Fleet& fleet, Problem problem) {
  std::vector<std::string> names;
  for (const FleetMember& member : fleet.members) {
    if (member.has(problem)) names.push_back(member.name);
  }
  return joined(names);
}

/// Gives the member a backend, on which it runs the cases of its first one just as fast.
inline void add_backend(Report& report, const std::string& name, const std::string& gpu = "") {
  BackendInfo& backend = report.context.workers.emplace_back().backends.emplace_back();
  backend.name = name;
  backend.is_gpu = !gpu.empty();
  backend.device_name = gpu;
  for (Result result : std::vector(report.results)) {
    if (result.spec.backend != "openmp") continue;
    result.spec.id.replace(result.spec.id.find("openmp"), 6, name);
    result.spec.backend = name;
    report.results.push_back(result);
  }
}

inline void drop_backend(Report& report, const std::string& name) {
  std::erase_if(report.results, [&](const Result& result) { return result.spec.backend == name; });
}

inline void drop_timing(Result& result) { result = untimed(result.spec.id, result.status); }

}  // namespace gpukit::made_up
