// What the workers offer between them, by the names and globs that users give.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/plan/given.hpp"
#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

struct Match {
  const WorkloadInfo* workload;
  /// Named exactly, so what it lacks is reported as unsupported. A glob passes over that.
  bool is_named;
};

/// A workload on a backend, and the first worker that has both.
struct Offer : Match {
  const BackendInfo* backend;
  std::size_t worker;
};

class Offerings {
 public:
  /// The catalogues must outlive this.
  explicit Offerings(const std::vector<Catalogue>& catalogues);

  [[nodiscard]] const std::vector<std::string>& backends() const { return backends_; }

  /// A backend that is offered, or that another Kokkos could offer. Any other name is refused.
  [[nodiscard]] std::string backend_named(const Given& name) const;

  /// Of all workloads.
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  [[nodiscard]] const std::set<std::string>& path_params() const { return path_params_; }

  [[nodiscard]] std::vector<Match> matches_of(const Given& pattern) const;

  /// The message for a pattern that matches nothing.
  [[nodiscard]] std::string unknown_workload(const Given& pattern) const;
  /// Refuses a name, but not a glob, that matches nothing.
  void refuse_unknown_workload(const Given& pattern) const;

  [[nodiscard]] std::optional<Offer> offer_of(const Match& match, const std::string& backend) const;

 private:
  const std::vector<Catalogue>& catalogues_;
  std::vector<std::string> backends_;
  std::vector<const WorkloadInfo*> workloads_;
  std::vector<Variant> variants_;
  std::set<std::string> path_params_;
};

}  // namespace gpukit
