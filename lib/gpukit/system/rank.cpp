// This process's place among those that `mpirun` or `srun` started, and its share of the node.
#include "gpukit/system/rank.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>
#include <sstream>

#include "gpukit/system/kernel_files.hpp"

namespace gpukit {
namespace {

struct LauncherVariables {
  const char* marker;  ///< Set only by this launcher.
  const char* rank;
  const char* world_size;
  const char* local_rank;
  const char* local_size;
  const char* nodes = "";
};

// A launcher inside another's job passes on that one's variables, which describe its own daemons,
// so the inner one comes first. SLURM_PROCID is no marker, since a batch script has it too.
constexpr std::array<LauncherVariables, 8> launchers = {{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    // Hydra with -pmi-port.
    {"MPI_LOCALRANKID", "PMI_ID", "", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    // Cray's plugins for Flux and Slurm set PALS_RANKID too, but never PALS_LOCAL_SIZE.
    {"PALS_LOCAL_SIZE", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"FLUX_TASK_LOCAL_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", "",
     "FLUX_JOB_NNODES"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "",
     "SLURM_STEP_NUM_NODES"},
    {"PALS_RANKID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PMI_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
}};

std::optional<int> count_in(const Environment& environment, const char* name) {
  const auto found = environment.find(name);
  const auto value = found == environment.end() ? std::nullopt : leading_integer(found->second);
  if (!value || *value < 0 || *value > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*value);
}

/// Slurm lists the tasks of each node in runs: `4(x2),3` is 4, 4 and 3.
std::optional<int> slurm_tasks_on_node(const Environment& environment) {
  const auto list = environment.find("SLURM_STEP_TASKS_PER_NODE");
  if (list == environment.end()) return std::nullopt;
  std::int64_t node = count_in(environment, "SLURM_NODEID").value_or(0);
  std::istringstream runs(list->second);
  for (std::string run; std::getline(runs, run, ',');) {
    const std::size_t times = run.find('x');
    node -= times == std::string::npos ? 1 : leading_integer(run.substr(times + 1)).value_or(1);
    if (node < 0) return static_cast<int>(leading_integer(run).value_or(1));
  }
  return std::nullopt;
}

std::string job_of(const Environment& environment, const Rank& rank) {
  std::string job = std::to_string(rank.world_size.value_or(0));
  for (const char* name : {"PMIX_NAMESPACE", "PMI_PORT", "PALS_APID", "FLUX_JOB_ID", "SLURM_JOB_ID",
                           "SLURM_STEP_ID", "SLURM_NODEID"}) {
    if (const auto found = environment.find(name); found != environment.end()) {
      job += ' ' + found->second;
    }
  }
  return job;
}

/// A rank's place among those in its domain, whether they were dealt in turn or in blocks. It
/// cannot tell which if both would put it there, so such ranks come first, and the others follow.
int place_in_domain(int rank, int ranks, int domain, int domains) {
  const auto block_start = [&](int d) {
    return d * (ranks / domains) + std::min(d, ranks % domains);
  };
  const auto ways = [&](int r) {
    return std::pair(r % domains == domain,
                     r >= block_start(domain) && r < block_start(domain + 1));
  };
  const std::pair both(true, true);
  if (ways(rank) == std::pair(false, false)) return rank;
  int place = 0;
  for (int other = 0; other < ranks; ++other) {
    if (ways(other) == ways(rank) ? other < rank : ways(other) == both) ++place;
  }
  return place;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

std::optional<Rank> launcher_rank(const Environment& environment) {
  for (const LauncherVariables& launcher : launchers) {
    const auto rank = count_in(environment, launcher.rank);
    if (!rank || !environment.contains(launcher.marker)) continue;
    Rank found{.rank = *rank,
               .world_size = count_in(environment, launcher.world_size),
               .local_rank = count_in(environment, launcher.local_rank).value_or(*rank),
               .local_size = std::string_view(launcher.marker).starts_with("SLURM")
                                 ? slurm_tasks_on_node(environment)
                                 : count_in(environment, launcher.local_size)};
    const int nodes = count_in(environment, launcher.nodes).value_or(0);
    if (!found.local_size && nodes > 0 && found.world_size > 0) {
      found.likely_local_size = std::max((*found.world_size - 1) / nodes, found.local_rank) + 1;
      if (nodes == 1 || nodes == found.world_size) found.local_size = found.likely_local_size;
    }
    found.job = job_of(environment, found);
    return found;
  }
  return std::nullopt;
}

CoreShare share_of_cores(const Rank& rank, const std::vector<Core>& bound,
                         const std::vector<Core>& node) {
  const int cores = static_cast<int>(bound.size());
  const int ranks = std::clamp(rank.local_size.value_or(rank.likely_local_size), 1, 1 << 16);
  const bool exclusive = ranks <= static_cast<int>(node.size());

  const int domains = std::max(static_cast<int>(node.size()) / cores, 1);
  const auto first = std::find_if(node.begin(), node.end(), [&](const Core& core) {
    return std::count(core.cpus.begin(), core.cpus.end(), bound.front().cpus.front()) > 0;
  });
  const int domain = static_cast<int>(first - node.begin()) / cores;
  const int sharers = (ranks - 1) / domains + 1;
  const int place = place_in_domain(rank.local_rank, ranks, domain, domains) % sharers;

  // Equal shares, even if cores are left over, so that the ranks' timings can be compared.
  const int each = std::max(cores / sharers, 1);
  const auto begin = bound.begin() + std::int64_t{place} * cores / sharers;
  return {{begin, begin + each}, exclusive};
}

}  // namespace gpukit
