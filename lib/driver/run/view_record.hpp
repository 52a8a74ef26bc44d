// A record of one program's Views, and the runs that follow it.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "driver/judge/data_verdict.hpp"
#include "driver/judge/writes.hpp"
#include "driver/launch/kokkos_program.hpp"

namespace gpukit {

struct DataRules {
  std::optional<double> tolerance = {};
  std::vector<std::string> ignored_views = {};
  std::function<void(std::string_view step)> before_run = [](std::string_view) {};
};

/// One run that followed the record.
struct Following {
  Inspected run;
  const KokkosProgram* program = nullptr;
};

class ViewRecord {
 public:
  ViewRecord(const KokkosProgram& program, DataRules rules);

  /// Runs the program, and forgets any earlier record. Throws `NoAnswer`.
  void record(std::uint64_t first_watched = 0);

  /// It takes the tolerance, and all about the record, from here and not from `orders`.
  Following follow(const KokkosProgram& program, Orders orders);

  /// Runs the recorded program again, and notes what it does not reproduce.
  void learn_steadiness();
  void learn_steadiness(const Following& rerun);

  /// Notes how far rounding moves each write. A coarse jitter flips a higher bit, and scales its
  /// effect down. That tells rounding from a race, whose effect would not have grown.
  void learn_noise(bool is_coarse);

  /// The follower gets this write's values, however far its own are from them.
  Following follow_with_imposed(const LogEntry& write, const KokkosProgram& program,
                                const Orders& orders);

  /// Whether any kernel reads this write of the record, or any other View depends on it.
  bool is_write_used(const LogEntry& write);

  /// Whether kernels come in no fixed order, so that only the Views' last states are compared.
  bool watches_no_call = false;
  /// The default tolerance is multiplied by this.
  double leeway = 1;

  /// They point into this record and that run.
  [[nodiscard]] std::vector<JudgedWrite> judge(const Following& following) const;
  [[nodiscard]] bool is_clean(const Following& following) const;

  /// The label of a View whose poison alone spoils a run, as all the poison did in this one.
  std::optional<std::string> find_poisoner(const Following& poisoned);

  [[nodiscard]] const std::vector<LogEntry>& entries() const { return entries_; }
  [[nodiscard]] std::size_t reruns() const { return reruns_; }

  /// See `WriteRules`.
  bool knows_steadiness = false;

 private:
  [[nodiscard]] WriteRules rules_for(const KokkosProgram& follower) const;

  const KokkosProgram& program_;
  DataRules rules_;
  std::uint64_t value_bytes_;
  std::unique_ptr<ResultFile> values_;
  std::vector<LogEntry> entries_;
  double seconds_ = 0;
  std::size_t reruns_ = 0;
};

bool has_rival_launchers(const KokkosProgram& program);

/// Of all ranks together.
KernelCalls kernel_calls_of(const KokkosProgram& program);

}  // namespace gpukit
