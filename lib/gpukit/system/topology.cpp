// The machine's cores and caches, as hwloc sees them.
#include "gpukit/system/topology.hpp"

#include <hwloc.h>
#include <sched.h>

#include <array>
#include <map>

#include "gpukit/core/error.hpp"
#include "gpukit/core/hwloc_machine.hpp"

namespace gpukit {
namespace {

std::array<cpu_set_t, 8> starting_mask;  // 8192 CPUs, the most that Linux can be built for.

void remember_starting_mask() { sched_getaffinity(0, sizeof starting_mask, starting_mask.data()); }

// An OpenMP runtime binds the main thread to one core as the loader initialises it, which is before
// any constructor of the program. Only this section runs earlier.
[[gnu::used, gnu::section(".preinit_array")]] void (*before_libraries)() = remember_starting_mask;

Core describe_core(hwloc_obj_t object) {
  Core core;
  core.id = hwloc_bitmap_first(object->complete_cpuset);
  for (int cpu = hwloc_bitmap_first(object->cpuset); cpu >= 0;
       cpu = hwloc_bitmap_next(object->cpuset, cpu)) {
    core.cpus.push_back(cpu);
  }
  for (hwloc_obj_t above = object->parent; above != nullptr; above = above->parent) {
    if (hwloc_obj_type_is_dcache(above->type) == 0 || above->attr->cache.size == 0) continue;
    core.caches.push_back({static_cast<int>(above->attr->cache.depth),
                           static_cast<int>(above->logical_index),
                           static_cast<std::int64_t>(above->attr->cache.size)});
  }
  return core;
}

/// On Arm, Linux gives no name or the same for all, but it numbers the maker and the design.
std::string cpu_name_of(hwloc_obj_t package) {
  const auto fact = [package](const char* name) -> std::string {
    const char* value = hwloc_obj_get_info_by_name(package, name);
    return value == nullptr ? "" : value;
  };
  if (fact("CPUImplementer").empty()) return fact("CPUModel");
  const std::string numbers = "implementer " + fact("CPUImplementer") + ", part " + fact("CPUPart");
  const std::map<std::string, std::string> names = {{"0x41 0xd0c", "Neoverse N1"},
                                                    {"0x41 0xd40", "Neoverse V1"},
                                                    {"0x41 0xd49", "Neoverse N2"},
                                                    {"0x41 0xd4f", "Neoverse V2"},
                                                    {"0x46 0x001", "A64FX"}};
  const auto known = names.find(fact("CPUImplementer") + ' ' + fact("CPUPart"));
  return (known == names.end() ? "Arm" : known->second) + " (" + numbers + ")";
}

Topology load_topology() {
  hwloc_topology_t machine = hwloc_machine();
  if (machine == nullptr) throw Error("hwloc cannot read this machine's topology");

  Topology result;
  const int depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
  for (hwloc_obj_t core = hwloc_get_obj_by_depth(machine, depth, 0); core != nullptr;
       core = core->next_cousin) {
    result.cores.push_back(describe_core(core));
  }
  hwloc_obj_t package = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0);
  if (package == nullptr) package = hwloc_get_root_obj(machine);
  result.cpu_name = cpu_name_of(package);
  return result;
}

}  // namespace

const Topology& topology() {
  static const Topology loaded = load_topology();
  return loaded;
}

std::vector<Core> cores_in_starting_mask() {
  std::vector<Core> cores = topology().cores;
  for (Core& core : cores) {
    std::erase_if(core.cpus, [](int cpu) {
      return !CPU_ISSET_S(cpu, sizeof starting_mask, starting_mask.data());
    });
  }
  std::erase_if(cores, [](const Core& core) { return core.cpus.empty(); });
  // The mask is empty where a sandbox refuses to tell it.
  return cores.empty() ? topology().cores : cores;
}

void confine_to(const std::vector<Core>& cores) {
  CPU_ZERO_S(sizeof starting_mask, starting_mask.data());
  for (const Core& core : cores) {
    for (const int cpu : core.cpus) CPU_SET_S(cpu, sizeof starting_mask, starting_mask.data());
  }
  if (sched_setaffinity(0, sizeof starting_mask, starting_mask.data()) != 0) {
    throw Error("the system refuses to confine this process to its share of the cores");
  }
}

void bind_this_thread(int thread, int threads) {
  const std::vector<Core> cores = cores_in_starting_mask();
  decltype(starting_mask) mask{};
  for (const int cpu : cores[thread * cores.size() / threads].cpus) {
    CPU_SET_S(cpu, sizeof mask, mask.data());
  }
  // A refusal shows as the warning that threads are not bound.
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace gpukit
