// The hardware's limits for the cases of one backend and thread count.
#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "gpukit/run/measurement.hpp"

namespace gpukit {

/// Each `ceiling.TRAFFIC` workload offers rival kernels. All are tried at first, and the slower
/// ones drop out round by round, so that a ceiling soon costs as much as one case.
class Ceilings {
 public:
  enum class Step { check, time };
  using Run = std::function<void(Measurement&, Step)>;

  /// `cases` have had their first round. Runs each kernel that is needed once, on a small array:
  /// that checks it, and shows how many bytes an element takes.
  void prepare(const std::vector<Measurement*>& cases, const BackendInfo& backend,
               const std::vector<Catalogue>& catalogues, const Run& run);

  void run_round(const Run& run);

  /// Sets `ceiling_fraction`, if there is a ceiling for this result.
  void rate(Result& result) const;

  [[nodiscard]] std::vector<Ceiling> measured() const;

  /// The kernels that were wrong or did not finish.
  [[nodiscard]] std::vector<Result> failures() const;

 private:
  struct Contest {
    Ceiling ceiling;  ///< All but the figure.
    std::vector<Measurement> kernels;
  };

  using Kind = std::pair<MemoryKind, Traffic>;

  void add_contests(Kind kind, const std::vector<const Result*>& results,
                    const BackendInfo& backend, const std::vector<Measurement>& probes,
                    const std::vector<Catalogue>& catalogues);
  [[nodiscard]] Ceiling ceiling_of(const Contest& contest) const;

  std::vector<Contest> contests_;
  std::map<std::string, std::size_t> contest_of_case_;
  std::vector<Result> failures_;
  int rounds_run_ = 0;
};

}  // namespace gpukit
