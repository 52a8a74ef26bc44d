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
  int likely_local_size = 1;      ///< Where it does not: the job's ranks over its nodes.
  std::string job = {};           ///< Equal for the ranks of one job on one node.
};

/// Reads the variables of Open MPI, MPICH, PALS, Flux, Slurm or PMI. Nothing outside one.
std::optional<Rank> launcher_rank(const Environment& environment);

struct CoreShare {
  std::vector<Core> cores;
  bool exclusive = true;  ///< False where the node has more ranks than cores.
};

/// For a rank that cannot ask the others, as `deal_cores` needs. Splits the cores that the launcher
/// bound it to, `bound`, supposing that `node` falls into equal such parts, and that ranks were
/// dealt to them evenly: in turn or in blocks.
CoreShare share_of_cores(const Rank& rank, const std::vector<Core>& bound,
                         const std::vector<Core>& node);

}  // namespace gpukit
