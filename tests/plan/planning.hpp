// Plans a config or flags against the sample workers.
#pragma once

#include "../io/support.hpp"
#include "../protocol/catalogues.hpp"
#include "driver/plan/plan.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

inline Plan plan_of(const Flags& flags) {
  return make_plan(load_config(parse_selection(flags)), sample_catalogues());
}

inline Plan plan_of(const std::string& config, Flags flags = {}) {
  const Scratch scratch;
  flags["--config"] = {scratch.save("c.json", config)};
  return plan_of(flags);
}

/// Plans one entry, on Serial and as `tuned` unless it says otherwise.
inline Plan entry_plan(const std::string& members, const Flags& flags = {}) {
  return plan_of(
      R"({"defaults": {"workload": "reduce.sum", "backend": "serial", "variant": "tuned"},
"cases": [{)" +
          members + "}]}",
      flags);
}

inline std::string ids_of(const Plan& plan) {
  std::vector<std::string> ids;
  ids.reserve(plan.cases.size());
  for (const PlannedCase& planned : plan.cases) ids.push_back(planned.spec.id);
  return joined(ids, " ");
}

}  // namespace gpukit
