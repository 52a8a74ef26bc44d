// Results and reports with chosen figures, for the tests of fleets, floors and renderings.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "driver/documents/report.hpp"
#include "driver/stats/timing.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit::made_up {

inline Result untimed(const std::string& id, Status status, const std::string& message = "") {
  const std::vector<std::string> parts = split(id, '/');
  Result result;
  result.spec.id = id;
  result.spec.workload = parts.at(0);
  result.spec.backend = parts.at(1);
  result.spec.shape = {std::stoll(parts.at(3))};
  result.spec.variant = variant_named(parts.at(4));
  for (std::size_t i = 5; i < parts.size(); ++i) {
    const std::vector<std::string> sides = split(parts[i], '=');
    if (sides[0] == "layout") {
      result.spec.layout = parse_name<Layout>("layout", sides.at(1));
    } else {
      result.spec.params[sides[0]] = sides.at(1);
    }
  }
  result.status = status;
  result.message = message;
  result.reproduce = "worker --case " + id;
  return result;
}

/// A case that moves a million bytes, with one time for each round.
inline Result timed(const std::string& id, const std::vector<double>& seconds) {
  Result result = untimed(id, Status::passed);
  std::vector<Round> rounds(seconds.size());
  for (std::size_t i = 0; i < rounds.size(); ++i) rounds[i].samples_s = {seconds[i]};
  result.timing = summarize_rounds(std::move(rounds));
  result.bytes = 1'000'000;
  result.bytes_per_second = 1e6 / result.timing->median_s;
  return result;
}

inline Report report(std::vector<Result> results, const std::string& host = "node") {
  Report report;
  report.complete = true;
  report.context.command = CommandKind::run;
  report.context.host = host;
  report.context.cpu = "Some CPU";
  report.results = std::move(results);
  return report;
}

}  // namespace gpukit::made_up
