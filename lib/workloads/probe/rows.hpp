// A table of operations as a workload, which is checked on many draws and never timed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpukit/harness/registry.hpp"
#include "workloads/probe/probe.hpp"

namespace gpukit::tables {

/// One operation. Kokkos's releases are spelt as `KOKKOS_VERSION` is.
struct Row {
  std::string name;
  int since = 0;  ///< The first release that has it, and can compile it.
  void (*check)(Probe& probe, int which) = nullptr;  ///< Null where it does not exist.
  int which = 0;                                     ///< Tells apart the rows that share a `check`.
};
using Rows = std::vector<Row>;

/// A row's check for one element type.
struct TypedCheck {
  const char* type;
  bool has_row;
  void (*check)(Probe& probe, int which);
};

/// Draws one of the types that have the row. Throws `Unsupported` if none does.
void check_on_a_type(Probe& probe, int which, std::initializer_list<TypedCheck> checks);

struct Table {
  std::string name;
  std::string description;
  int size = 0;  ///< The most elements in a draw, unless the case's shape says otherwise.
  int kokkos_version = 0;
  std::map<std::string, Rows> rows_by_backend = {};  ///< Each has the same names.
};

Workload workload_of(Table table);

/// As Kokkos names its releases: 4.3.00. Inline, since `scripts/calibrate` builds the idioms
/// without this library.
inline std::string release_name(int version) {
  return std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) +
         (version % 100 < 10 ? ".0" : ".") + std::to_string(version % 100);
}

}  // namespace gpukit::tables
