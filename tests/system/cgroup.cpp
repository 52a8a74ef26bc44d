// Limits are read from cgroup trees laid out as containers and batch systems do.
#include "gpukit/system/cgroup.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace gpukit {
namespace {

CgroupLimits limits_of(const std::string& memberships,
                       const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("gpukit-cgroup-" + std::to_string(getpid()));
  const auto save = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  save(root / "proc/self/cgroup", memberships);
  for (const auto& [name, text] : files) save(root / "sys/fs/cgroup" / name, text);
  const CgroupLimits limits = cgroup_limits(root);
  fs::remove_all(root);
  return limits;
}

TEST_CASE("the tightest limit of a cgroup and its ancestors holds") {
  const CgroupLimits limits = limits_of("0::/job/step", {{"job/cpu.max", "150000 100000"},
                                                         {"job/memory.max", "1000"},
                                                         {"job/memory.current", "900"},
                                                         {"job/step/cpu.max", "max 100000"},
                                                         {"job/step/memory.max", "800"},
                                                         {"job/step/memory.current", "50"}});
  CHECK(limits.cpus == 1.5);
  CHECK(limits.memory_bytes == 800);
  CHECK(limits.free_memory_bytes == 100);
}

TEST_CASE("page cache counts as free memory") {
  const CgroupLimits limits =
      limits_of("0::/", {{"memory.max", "1000"},
                         {"memory.current", "900"},
                         {"memory.stat", "anon 400\ninactive_file 300\nactive_file 200"}});
  CHECK(limits.free_memory_bytes == 600);
}

TEST_CASE("a version 1 container finds its limits at the mount point") {
  const CgroupLimits limits = limits_of("5:cpuset:/\n4:memory:/docker/a\n2:cpu,cpuacct:/docker/a",
                                        {{"memory/memory.limit_in_bytes", "4096"},
                                         {"memory/memory.usage_in_bytes", "5000"},
                                         {"cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                                         {"cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  CHECK(limits.cpus == 2.0);
  CHECK(limits.memory_bytes == 4096);
  CHECK(limits.free_memory_bytes == 0);
}

TEST_CASE("the values that mean unlimited set no limit") {
  const CgroupLimits limits = limits_of("4:memory:/\n2:cpu:/\n0::/",
                                        {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                                         {"cpu/cpu.cfs_quota_us", "-1"},
                                         {"cpu/cpu.cfs_period_us", "100000"},
                                         {"memory.max", "max"}});
  CHECK(!limits.cpus);
  CHECK(!limits.memory_bytes);
}

}  // namespace
}  // namespace gpukit
