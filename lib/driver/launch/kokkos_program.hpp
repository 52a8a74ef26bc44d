// Runs a Kokkos application with our Kokkos Tools library: to time it, or to inspect its Views.
#pragma once

#include <set>
#include <vector>

#include "driver/launch/breakdown.hpp"
#include "driver/launch/program_run.hpp"
#include "driver/tool/inspection.hpp"

namespace gpukit {

/// What a run that was not timed left, even if it failed.
struct Inspected {
  std::vector<RankTally> ranks;
  std::vector<LogEntry> log;
  std::optional<NoAnswer> failure;
  double seconds = 0;
};

/// The whole entries among the bytes, made safe to use beside a record of `record_size` entries.
std::vector<LogEntry> entries_from_log(std::string_view bytes, std::size_t record_size);

class KokkosProgram final : public ForeignProgram {
 public:
  /// Throws `InputError` for arguments that would spoil the measuring.
  explicit KokkosProgram(const ProgramOptions& options);

  /// Kernels and copies come in the order of their first calls.
  std::vector<std::string> find_cases() override;
  [[nodiscard]] Outcomes measure(const Request& request) const override;

  [[nodiscard]] bool is_trifle(const std::string& id) const override {
    return trifles_.contains(id);
  }

  /// Call `find_cases` first. It fills in the paths of `orders`. Throws only `Interrupted`.
  [[nodiscard]] Inspected inspect(Orders orders, const ResultFile* values = nullptr,
                                  const std::vector<LogEntry>& record = {},
                                  std::optional<double> timeout_s = {}) const;

  /// What the run of `find_cases` counted.
  [[nodiscard]] const std::vector<RankTally>& survey() const { return survey_; }

 private:
  struct TalliedRun {
    ProgramRun run;
    std::vector<RankTally> ranks;
  };

  [[nodiscard]] TalliedRun run_with_tool(const ProgramOptions& options,
                                         const std::string& orders_path) const;

  std::string library_;
  const char* tool_variable_;
  ResultFile headers_;
  std::vector<RankTally> survey_;
  std::set<std::string> trifles_;
};

}  // namespace gpukit
