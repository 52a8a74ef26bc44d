// Each launcher's variables give the rank, and ranks on one node get cores of their own.
#include "gpukit/system/rank.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <set>

namespace gpukit {
namespace {

const Environment slurm_step = {{"SLURM_PROCID", "9"},  {"SLURM_STEP_NUM_TASKS", "11"},
                                {"SLURM_LOCALID", "1"}, {"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"},
                                {"SLURM_NODEID", "2"},  {"PMI_RANK", "9"}};

void check_rank(const Environment& environment, int rank, int world, int local, int local_size) {
  const auto found = launcher_rank(environment);
  REQUIRE(found);
  CHECK(found->rank == rank);
  CHECK(found->world_size == world);
  CHECK(found->local_rank == local);
  CHECK(found->local_size == local_size);
}

std::vector<Core> cores_from(int first, int count) {
  std::vector<Core> cores(count);
  for (int i = 0; i < count; ++i) cores[i].cpus = {first + i};
  return cores;
}

/// On 16 cores, with each rank bound to `width` of them from `first_of(rank)`.
void check_disjoint_shares(int ranks, int width, const std::function<int(int)>& first_of,
                           std::size_t each) {
  std::set<int> taken;
  for (int rank = 0; rank < ranks; ++rank) {
    const CoreShare share = share_of_cores({rank, ranks, rank, ranks},
                                           cores_from(first_of(rank), width), cores_from(0, 16));
    CHECK(share.exclusive);
    CHECK(share.cores.size() == each);
    for (const Core& core : share.cores) CHECK(taken.insert(core.cpus.front()).second);
  }
}

TEST_CASE("srun's variables give the rank and the tasks on this node") {
  check_rank(slurm_step, 9, 11, 1, 3);
}

TEST_CASE("an MPI launcher inside a Slurm job outranks Slurm") {
  Environment open_mpi = slurm_step;
  open_mpi.insert({{"OMPI_COMM_WORLD_RANK", "5"},
                   {"OMPI_COMM_WORLD_SIZE", "8"},
                   {"OMPI_COMM_WORLD_LOCAL_RANK", "1"},
                   {"OMPI_COMM_WORLD_LOCAL_SIZE", "4"}});
  check_rank(open_mpi, 5, 8, 1, 4);

  Environment mpich = slurm_step;
  mpich.insert({{"PMI_SIZE", "16"}, {"MPI_LOCALRANKID", "0"}, {"MPI_LOCALNRANKS", "2"}});
  check_rank(mpich, 9, 16, 0, 2);
}

TEST_CASE("a batch script is no rank") {
  CHECK(!launcher_rank({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}, {"SLURM_LOCALID", "0"}}));
  CHECK(!launcher_rank({{"OMPI_COMM_WORLD_RANK", "-1"}}));
}

TEST_CASE("ranks get equal, disjoint cores however the launcher bound them") {
  SUBCASE("not at all") {
    check_disjoint_shares(
        3, 16, [](int) { return 0; }, 5);
  }
  SUBCASE("each to its own") {
    check_disjoint_shares(
        4, 2, [](int rank) { return 2 * rank; }, 2);
  }
  SUBCASE("to sockets in turn") {
    check_disjoint_shares(
        8, 8, [](int rank) { return rank % 2 * 8; }, 2);
  }
  SUBCASE("to sockets in blocks") {
    check_disjoint_shares(
        4, 8, [](int rank) { return rank / 2 * 8; }, 4);
  }
}

TEST_CASE("more ranks than cores get one each, and know that they share it") {
  const CoreShare share = share_of_cores({3, 4, 3, 4}, cores_from(0, 2), cores_from(0, 2));
  CHECK(!share.exclusive);
  CHECK(share.cores.size() == 1);
}

}  // namespace
}  // namespace gpukit
