// The limits that a container or a batch job puts on this process, under cgroup v1 or v2.
#include "gpukit/system/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

#include "gpukit/system/kernel_files.hpp"

namespace gpukit {
namespace {

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

/// A container sees its own cgroup at the mount point, so the deeper folders may not exist.
std::vector<std::string> folder_and_ancestors(const std::string& mount, std::string path) {
  std::vector<std::string> folders = {mount + "/"};
  while (path.size() > 1 && path.front() == '/') {
    folders.push_back(mount + path + "/");
    path.erase(path.rfind('/'));
  }
  return folders;
}

void add_cpu_quota(CgroupLimits& limits, const std::string& quota, const std::string& period) {
  const std::int64_t quota_us = leading_integer(quota).value_or(0);
  const std::int64_t period_us = leading_integer(period).value_or(0);
  if (quota_us <= 0 || period_us <= 0) return;
  tighten(limits.cpus, static_cast<double>(quota_us) / static_cast<double>(period_us));
}

void add_memory_limit(CgroupLimits& limits, const std::string& folder, const char* limit_file,
                      const char* usage_file, const std::string& stat_prefix) {
  const auto limit = leading_integer(first_line_of(folder + limit_file));
  const std::int64_t unlimited_in_v1 = std::int64_t{1} << 62;
  if (!limit || *limit >= unlimited_in_v1) return;

  std::int64_t used = leading_integer(first_line_of(folder + usage_file)).value_or(0);
  for (const char* cache : {"active_file", "inactive_file"}) {
    used -= leading_integer(kernel_field(folder + "memory.stat", stat_prefix + cache)).value_or(0);
  }
  tighten(limits.memory_bytes, *limit);
  tighten(limits.free_memory_bytes, *limit - std::clamp<std::int64_t>(used, 0, *limit));
}

void add_controller(CgroupLimits& limits, const std::string& mounts, const std::string& controllers,
                    const std::string& path) {
  const auto has = [&](const std::string& name) {
    return ("," + controllers + ",").find("," + name + ",") != std::string::npos;
  };
  for (const std::string& folder : folder_and_ancestors(mounts + controllers, path)) {
    if (controllers.empty()) {
      const std::string quota = first_line_of(folder + "cpu.max");
      add_cpu_quota(limits, quota, quota.substr(quota.find(' ') + 1));
      add_memory_limit(limits, folder, "memory.max", "memory.current", "");
      add_memory_limit(limits, folder, "memory.high", "memory.current", "");
    }
    if (has("cpu")) {
      add_cpu_quota(limits, first_line_of(folder + "cpu.cfs_quota_us"),
                    first_line_of(folder + "cpu.cfs_period_us"));
    }
    if (has("memory")) {
      add_memory_limit(limits, folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
    }
  }
}

}  // namespace

CgroupLimits cgroup_limits(const std::string& root) {
  CgroupLimits limits;
  std::ifstream memberships(root + "/proc/self/cgroup");
  // Each line is `id:controllers:path`. Version 2 names no controllers.
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    add_controller(limits, root + "/sys/fs/cgroup/", controllers, path);
  }
  return limits;
}

}  // namespace gpukit
