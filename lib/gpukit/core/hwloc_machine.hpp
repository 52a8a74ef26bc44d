// Starts hwloc, once for the array library and for `system`. A source that includes this links it.
#pragma once

#include <hwloc.h>
#include <unistd.h>

#include <system_error>
#include <thread>
#include <vector>

namespace gpukit {
namespace detail {

/// hwloc's plugins only find devices, and would load dozens of libraries. Only a variable turns
/// them off, and `setenv` could free the list that another thread of the user's is reading. So a
/// longer list, which is never freed, stands in for a moment. The user's own value comes first.
inline int init_hwloc_without_plugins(hwloc_topology_t* machine) {
  static char no_plugins[] = "HWLOC_PLUGINS_PATH=/dev/null";
  static std::vector<char*>& longer = *new std::vector<char*>;
  char** const own = environ;
  if (longer.empty()) {
    for (char** entry = own; entry != nullptr && *entry != nullptr; ++entry)
      longer.push_back(*entry);
    longer.insert(longer.end(), {no_plugins, nullptr});
  }
  environ = longer.data();
  const int status = hwloc_topology_init(machine);
  environ = own;
  return status;
}

inline hwloc_topology_t load_hwloc(unsigned long flags) {
  hwloc_topology_t machine = nullptr;
  if (init_hwloc_without_plugins(&machine) != 0) return nullptr;
  hwloc_topology_set_flags(machine, flags);
  if (hwloc_topology_load(machine) == 0) return machine;
  hwloc_topology_destroy(machine);
  return nullptr;
}

inline hwloc_topology_t load_machine() {
  // Without this flag hwloc visits every CPU, and disturbs what other ranks are timing there.
  hwloc_topology_t listed = load_hwloc(HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (listed == nullptr || hwloc_get_nbobjs_by_type(listed, HWLOC_OBJ_L1CACHE) != 0) return listed;

  // A sandbox's /sys may list no caches. Only then are the CPUs asked, by a thread of its own, so
  // that none of the program's is moved.
  hwloc_topology_t asked = nullptr;
  try {
    std::thread([&asked] { asked = load_hwloc(0); }).join();
  } catch (const std::system_error&) {
    return listed;
  }
  if (asked == nullptr) return listed;
  hwloc_topology_destroy(listed);
  return asked;
}

}  // namespace detail

/// The part of the machine that the cgroup allows, or null if hwloc cannot describe it.
inline hwloc_topology_t hwloc_machine() {
  static hwloc_topology* const machine = detail::load_machine();
  return machine;
}

}  // namespace gpukit
