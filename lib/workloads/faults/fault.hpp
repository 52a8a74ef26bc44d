// What the planted faults share. They are declared and checked exactly as real workloads are, stay
// inside the memory that the harness allocated, and have no races.
#pragma once

#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {

inline WorkloadInfo fault(const std::string& name, const char* description) {
  WorkloadInfo info = describe("fault." + name, description);
  info.role = Role::fault;
  info.is_searched = false;
  return info;
}

/// In a smaller case the broken code would give the right answer.
inline void require_elements(Index count, Index least) {
  if (count >= least) return;
  throw Unsupported("this fault shows only from " + std::to_string(least) + " elements");
}

}  // namespace gpukit::workloads
