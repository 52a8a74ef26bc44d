// What a worker offers: its build, its backends and its workloads.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpukit/protocol/case.hpp"

namespace gpukit {

enum class ParamKind { boolean, integer, real, choice, path };
constexpr auto enum_names(ParamKind) {
  return names("boolean", "integer", "real", "choice", "path");
}

/// What the driver and the harness may take a parameter for. Its name tells them nothing.
enum class ParamMeaning {
  own,        ///< Only the workload knows.
  dimension,  ///< As a number, one of the shape's dimensions.
  offset,     ///< The elements by which the operands are misaligned.
  operation,  ///< Which row of a table is checked. Its values have no more in common than
              ///< workloads.
};
constexpr auto enum_names(ParamMeaning) { return names("own", "dimension", "offset", "operation"); }

struct ParamInfo {
  std::string name;
  ParamKind kind = ParamKind::real;
  ParamValue default_value;
  std::string description;
  std::optional<double> min = {};
  std::optional<double> max = {};
  std::vector<std::string> choices = {};  ///< The words accepted, beside any number of `kind`.
  std::vector<ParamValue> sweep =
      {};  ///< What is run if the user gives no value; else the default.
  std::vector<Variant> variants = {};  ///< Those that it affects; empty for all.
  ParamMeaning meaning = ParamMeaning::own;
};

/// A `fault` is broken on purpose, for `selftest`. A `ceiling` measures the hardware's limit. An
/// `idiom` tests Kokkos itself, and so does a `table`, which draws its own arguments and is never
/// timed. None is matched by a glob unless the glob spells out its family.
enum class Role { workload, fault, ceiling, idiom, table };
constexpr auto enum_names(Role) { return names("workload", "fault", "ceiling", "idiom", "table"); }

/// Which ceiling bounds a workload. `transfer` crosses between host and device.
enum class Traffic { none, read, write, mixed, transfer };
constexpr auto enum_names(Traffic) { return names("none", "read", "write", "mixed", "transfer"); }

/// How `mixed` traffic is made up: one array read for one written, two or more read for one
/// written, or the same array read and written.
enum class Mix { copy, triad, update };
constexpr auto enum_names(Mix) { return names("copy", "triad", "update"); }

struct WorkloadInfo {
  std::string name;
  std::string description;
  int revision = 1;
  Role role = Role::workload;
  std::vector<DType> dtypes;  ///< The first is the default.
  std::vector<Variant> variants;
  std::vector<Layout> layouts;
  int min_rank = 1;
  int max_rank = 6;
  std::vector<ParamInfo> params;
  bool fresh_process = false;  ///< Its timing depends on allocator state, so it runs alone.
  std::vector<std::int64_t> default_shape = {};  ///< Empty leaves it to the driver.
  int least_checks = 1;  ///< In one process, for a planted fault that shows only now and then.
  std::vector<std::int64_t> gpu_shape = {};  ///< If given, the default shape on a GPU.
  bool is_searched = false;  ///< No suite lists its edge cases, so `validate` looks for them.
};

struct Cache {
  int level = 0;
  std::int64_t bytes = 0;  ///< One instance.
  int instances = 1;       ///< How many of them the backend's threads can use.
};

struct BackendInfo {
  std::string name;             ///< `serial`, `openmp`, `cuda`, ...
  std::string execution_space;  ///< As Kokkos names it.
  bool is_gpu = false;
  bool takes_threads = false;  ///< Whether the `threads` axis means anything here.
  int concurrency = 1;
  std::vector<Cache> caches;  ///< Data caches, smallest level first.
  int device_count = 0;       ///< Devices that the worker can see; 0 on a host backend.
  std::string device_name;
  std::string device_uuid;  ///< Empty on a CPU.
  std::string driver;
  std::int64_t memory_bytes = 0;
  std::optional<double> peak_bytes_per_second;  ///< From the card's clock and bus width.
  bool is_cpu_device = false;  ///< A CPU behind a device's runtime, as SYCL can have.
  std::vector<std::string> visible_uuids = {};  ///< By device number; empty for a CPU among them.

  /// Whether kernels are queued, and the host cannot reach their memory.
  [[nodiscard]] bool is_device() const { return is_gpu || is_cpu_device; }
};

/// A worker's build and backends, as the report's context holds them.
struct WorkerInfo {
  std::string path;  ///< Filled in by the driver.
  std::string gpukit_version;
  std::string kokkos_version;
  std::string compiler;
  std::string flags;
  bool debug_build = false;
  bool stable_layout = false;  ///< Built so that an unrelated edit does not move a kernel's speed.
  std::vector<std::string> simd_targets;  ///< Compiled and supported by this CPU, best first.
  std::vector<BackendInfo> backends;
  std::string error;  ///< Why the worker could not start; filled in by the driver.
};

struct Catalogue {
  WorkerInfo worker;
  std::vector<WorkloadInfo> workloads;
};

/// `workload/backend/dtype/shape/variant`, then `/key=value` for whatever is not at its default.
std::string case_id(const Case& spec, const WorkloadInfo& workload);

/// The case that an id names, with defaults filled in. Throws `InputError`.
Case parse_case_id(std::string_view id, const std::vector<WorkloadInfo>& workloads);

}  // namespace gpukit
