// Draws cases at random, from a plan's workloads and along axes that the user left open.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "driver/plan/plan.hpp"

namespace gpukit {

struct Draw {
  PlannedCase planned;
  std::uint64_t seed = 0;  ///< Of the first check's inputs.
  int checks = 1;          ///< Many for a small case, since some faults show only in a later call.
};

enum class DrawScope {
  all_axes,  ///< For `soak`.
  edges,     ///< For `validate`: the plan's cases at awkward shapes and thread counts.
};

/// The same plan, seed and catalogues give the same draws. The plan and catalogues must outlive it.
class CaseDrawer {
 public:
  CaseDrawer(const Plan& plan, const std::vector<Catalogue>& catalogues,
             DrawScope scope = DrawScope::all_axes);

  /// Cases for one process: of one worker, backend and thread count. Exclusions may leave none.
  std::vector<Draw> next_batch();

  /// Whether every worker, backend and fixed thread count has had a batch.
  [[nodiscard]] bool has_been_round() const { return batches_ >= lanes_.size(); }
  [[nodiscard]] bool is_empty() const { return lanes_.empty(); }

 private:
  using Models = std::vector<const PlannedCase*>;

  /// The plan's cases that can share a process.
  struct Lane {
    const BackendInfo* backend = nullptr;
    int threads = 0;  ///< 0 if it is drawn.
    int batches = 0;
    std::vector<Models> workloads;
    std::vector<std::vector<std::size_t>> families;  ///< Indices of `workloads`.
    Models rows;  ///< Of the tables, which are not in `workloads`.
    std::size_t rows_dealt = 0;
  };

  enum class Size { small, medium, beyond_cache };

  int draw_threads(Lane& lane);
  Draw deal_row(Lane& lane, int threads);
  Draw draw_from(const Lane& lane, int threads);
  void draw_axes(Case& spec, const Entry& fixed, const WorkloadInfo& workload, Size size);
  std::vector<std::int64_t> draw_shape(const WorkloadInfo& workload, std::int64_t elements);
  std::vector<std::int64_t> draw_edge_shape(std::vector<std::int64_t> shape);
  std::int64_t draw_elements(Size size, DType dtype, const BackendInfo& backend);
  ParamValue draw_param(const ParamInfo& param, const Case& spec);

  // The standard's distributions differ between libraries, and a seed must mean the same in all.
  std::int64_t between(std::int64_t least, std::int64_t most);
  std::int64_t of_any_magnitude(std::int64_t least, std::int64_t most);
  double fraction();
  bool chance(double probability) { return fraction() < probability; }
  template <class T>
  const T& one_of(const std::vector<T>& values) {
    return values[between(0, std::ssize(values) - 1)];
  }

  const std::vector<Catalogue>& catalogues_;
  DrawScope scope_;
  std::mt19937_64 random_;
  std::vector<Lane> lanes_;
  std::vector<std::size_t> turns_;  ///< Indices of `lanes_`, taken in a cycle.
  std::size_t batches_ = 0;
};

const WorkloadInfo& workload_of(const PlannedCase& planned,
                                const std::vector<Catalogue>& catalogues);
const BackendInfo& backend_of(const PlannedCase& planned, const std::vector<Catalogue>& catalogues);

}  // namespace gpukit
