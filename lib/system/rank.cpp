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
};

// An MPI launcher inside a Slurm job passes on Slurm's variables, which describe its daemons, so
// it comes first. SLURM_PROCID is no marker, since a batch script has it too.
constexpr std::array<LauncherVariables, 5> launchers = {{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"PALS_RANKID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", ""},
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
    return Rank{.rank = *rank,
                .world_size = count_in(environment, launcher.world_size),
                .local_rank = count_in(environment, launcher.local_rank).value_or(*rank),
                .local_size = *launcher.local_size == '\0'
                                  ? slurm_tasks_on_node(environment)
                                  : count_in(environment, launcher.local_size)};
  }
  return std::nullopt;
}

CoreShare share_of_cores(const Rank& rank, const std::vector<Core>& bound,
                         const std::vector<Core>& node) {
  const int cores = static_cast<int>(bound.size());
  const int ranks = std::max(rank.local_size.value_or(1), 1);
  const bool exclusive = ranks <= static_cast<int>(node.size());

  // Launchers bind to equal domains, such as sockets, and by default deal ranks to them in turn.
  // A rank that finds itself in another domain than that would give was placed in blocks.
  const int domains = std::max(static_cast<int>(node.size()) / cores, 1);
  const auto first = std::find_if(node.begin(), node.end(), [&](const Core& core) {
    return std::count(core.cpus.begin(), core.cpus.end(), bound.front().cpus.front()) > 0;
  });
  const int domain = static_cast<int>(first - node.begin()) / cores;
  const int sharers = (ranks + domains - 1) / domains;
  const bool dealt_in_turn = rank.local_rank % domains == domain;
  const int place = (dealt_in_turn ? rank.local_rank / domains : rank.local_rank) % sharers;

  // Equal shares, even if cores are left over, so that the ranks' timings can be compared.
  const int each = std::max(cores / sharers, 1);
  const auto begin = bound.begin() + place * cores / sharers;
  return {{begin, begin + each}, exclusive};
}

}  // namespace gpukit
