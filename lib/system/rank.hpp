// This process's place among those that `mpirun` or `srun` started, and its share of the node.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/system/topology.hpp"

namespace gpukit {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

struct Rank {
  int rank = 0;
  std::optional<int> world_size;
  int local_rank = 0;             ///< Among the ranks on this node.
  std::optional<int> local_size;  ///< Absent where the launcher does not tell.
};

/// Reads the variables of Open MPI, MPICH, PALS, Slurm or PMI. Nothing outside a launcher.
std::optional<Rank> launcher_rank(const Environment& environment);

struct CoreShare {
  std::vector<Core> cores;
  bool exclusive = true;  ///< False where the node has more ranks than cores.
};

/// Splits the cores that the launcher bound this rank to, `bound`, among the ranks that it bound
/// to the same ones. `node` is all that the job may use.
CoreShare share_of_cores(const Rank& rank, const std::vector<Core>& bound,
                         const std::vector<Core>& node);

}  // namespace gpukit
