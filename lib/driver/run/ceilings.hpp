// The hardware's limits for the cases of one backend and thread count.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "driver/run/measurement.hpp"

namespace gpukit {

/// Each `ceiling.*` workload offers rival kernels. All are tried at first, and the slower ones drop
/// out round by round, so that a ceiling soon costs as much as one case.
class Ceilings {
 public:
  enum class Step { check, time };
  using Run = std::function<void(Measurement&, Step)>;

  /// `cases` have had their first round. Runs each kernel that is needed once, on a small array:
  /// that checks it, and shows its mix of reads and writes and how many bytes an element takes.
  void prepare(const std::vector<Measurement*>& cases, const BackendInfo& backend,
               const std::vector<Catalogue>& catalogues, const Run& run);

  void run_round(const Run& run);

  /// Sets `roof` and `ceiling_fraction`, if there is a ceiling for this result.
  void rate(Result& result) const;

  /// Why a result that has been rated is above a ceiling, if it is.
  [[nodiscard]] std::optional<Warning> doubt_about(const Result& result) const;

  /// Adds those that were measured.
  void add_to(Report& report) const;

  /// The kernels that were wrong or did not finish.
  [[nodiscard]] const std::vector<Result>& failures() const { return failures_; }

 private:
  /// What is held to one bandwidth, at each size.
  struct Kind {
    MemoryKind memory;
    Traffic traffic;
    std::optional<Mix> mix;
    auto operator<=>(const Kind&) const = default;
  };

  struct Bandwidth {
    Ceiling ceiling;  ///< All but the figure.
    std::vector<Measurement> kernels;
  };

  std::vector<Measurement> checked(std::vector<Measurement> probes, const Run& run);
  void add_bandwidths(Kind kind, const std::vector<const Result*>& results,
                      const std::vector<Measurement>& probes,
                      const std::vector<Catalogue>& catalogues);
  [[nodiscard]] Ceiling ceiling_of(const Bandwidth& bandwidth) const;
  [[nodiscard]] std::optional<double> compute_fraction(const Result& result) const;

  /// A GPU's matrix units go far beyond the ceiling, which then says nothing about the kernel.
  [[nodiscard]] bool outruns_scalar_units(const Result& result) const;

  BackendInfo backend_;
  std::vector<Bandwidth> bandwidths_;
  std::map<std::string, std::size_t> bandwidth_of_case_;
  std::map<DType, std::vector<Measurement>> compute_kernels_;
  std::vector<Result> failures_;
  int rounds_run_ = 0;
};

}  // namespace gpukit
