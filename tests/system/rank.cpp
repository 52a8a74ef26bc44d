// Each launcher's variables give the rank.
#include "gpukit/system/rank.hpp"

#include <doctest/doctest.h>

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

TEST_CASE("Flux gives the rank, and the tasks on this node only where they must be so") {
  Environment flux = {{"FLUX_TASK_RANK", "3"},  {"FLUX_TASK_LOCAL_ID", "3"}, {"FLUX_JOB_SIZE", "5"},
                      {"FLUX_JOB_NNODES", "1"}, {"PMI_RANK", "3"},           {"PMI_SIZE", "5"}};
  check_rank(flux, 3, 5, 3, 5);
  flux["FLUX_TASK_LOCAL_ID"] = "0";
  flux["FLUX_JOB_NNODES"] = "5";
  check_rank(flux, 3, 5, 0, 1);
  flux["FLUX_JOB_NNODES"] = "2";
  CHECK(!launcher_rank(flux)->local_size);
  CHECK(launcher_rank(flux)->likely_local_size == 3);
}

TEST_CASE("Hydra's port mode gives the rank, even inside a Slurm job") {
  Environment hydra = slurm_step;
  hydra.insert({{"PMI_ID", "5"}, {"MPI_LOCALRANKID", "1"}, {"MPI_LOCALNRANKS", "2"}});
  const Rank rank = *launcher_rank(hydra);
  CHECK(rank.rank == 5);
  CHECK(rank.local_rank == 1);
  CHECK(rank.local_size == 2);
}

TEST_CASE("the PALS variables of Cray's plugins do not hide Slurm's or Flux's sizes") {
  Environment slurm = slurm_step;
  slurm.insert({{"PALS_RANKID", "9"}, {"PALS_LOCAL_RANKID", "1"}, {"PALS_APID", "7"}});
  check_rank(slurm, 9, 11, 1, 3);

  const Environment flux = {{"FLUX_TASK_RANK", "3"},
                            {"FLUX_TASK_LOCAL_ID", "0"},
                            {"FLUX_JOB_SIZE", "4"},
                            {"FLUX_JOB_NNODES", "4"},
                            {"PALS_RANKID", "3"}};
  check_rank(flux, 3, 4, 0, 1);
}

TEST_CASE("PALS's own launcher gives the rank, even inside a Slurm job") {
  Environment pals = slurm_step;
  pals.insert({{"PALS_RANKID", "5"},
               {"PALS_LOCAL_RANKID", "0"},
               {"PALS_LOCAL_SIZE", "2"},
               {"PMI_SIZE", "8"}});
  check_rank(pals, 5, 8, 0, 2);
  CHECK(launcher_rank({{"PALS_RANKID", "5"}})->rank == 5);
}

TEST_CASE("two steps of one job are told apart") {
  Environment next = slurm_step;
  next["SLURM_STEP_ID"] = "1";
  CHECK(launcher_rank(next)->job != launcher_rank(slurm_step)->job);
}

}  // namespace
}  // namespace gpukit
