"""Under a launcher, each rank takes its own cores, GPU and file. The worker is a mock."""

import json
import os
import shutil
import socket
import subprocess
import unittest

from mock_worker import MockWorker
from support import DRIVER, CliTest

CASE = ["--workload", "reduce.sum", "--variant", "tuned", "--rounds", "1"]
HOST = socket.gethostname()


def has_open_mpi():
    return shutil.which("mpirun") and b"Open" in subprocess.run(
        ["mpirun", "--version"], capture_output=True).stdout


def slurm_rank(rank, tasks, per_node):
    return {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(tasks),
            "SLURM_LOCALID": str(rank % per_node), "SLURM_NODEID": str(rank // per_node),
            "SLURM_STEP_TASKS_PER_NODE": f"{per_node}(x{tasks // per_node})"}


class Ranks(CliTest):
    def reports(self):
        return {path.name: json.loads(path.read_text()) for path in self.dir.glob("*.json")}

    @unittest.skipUnless(has_open_mpi(), "needs Open MPI")
    def test_four_real_ranks_write_four_reports_whatever_the_name(self):
        mock = MockWorker(self.dir)
        for pattern, name in (("{host}-{rank}.json", HOST + "-{}.json"),
                              ("{device}.json", "{}.json"), ("all.json", "all.rank{}.json")):
            self.command("mpirun", "--allow-run-as-root", "--oversubscribe", "-np", 4,
                         DRIVER, "run", "--worker", mock.path, *CASE, "-o", pattern)
            for rank in range(4):
                context = self.reports()[name.format(rank)]["context"]
                self.assertEqual((context["rank"], context["world_size"]), (rank, 4))
        self.assertEqual(len(self.reports()), 12)

    def test_ranks_on_one_node_get_disjoint_cores(self):
        if self.gpukit_json("info", "--worker", MockWorker(self.dir).path)["cores"] < 2:
            self.skipTest("needs two cores")
        if len(os.sched_getaffinity(0)) < os.cpu_count():
            self.skipTest("a narrowed mask looks like a launcher's binding")
        masks = []
        for rank in range(2):
            mock = MockWorker(self.dir / str(rank))
            self.gpukit("run", "--worker", mock.path, *CASE, env=slurm_rank(rank, 2, 2))
            masks.append(set(mock.events("start")[-1]["cpus"]))
        self.assertEqual(masks[0] & masks[1], set())

    def test_each_rank_takes_its_own_gpu(self):
        mock = MockWorker(self.dir, backends=["cuda"], gpus=4)
        self.gpukit("run", "--worker", mock.path, *CASE, "-o", "{host}-{device}.json",
                    env=slurm_rank(6, 8, 4))
        context = self.reports()[f"{HOST}-2.json"]["context"]
        self.assertEqual(context["workers"][0]["backends"][0]["device_uuid"], "GPU-2")
        self.assertEqual((context["device"], mock.events("start")[-1]["flags"]["--device"]),
                         (2, "2"))

    def test_a_name_that_other_ranks_could_have_gets_the_rank(self):
        for gpus, per_node, pattern, name in (
                (1, 4, "{host}-{device}.json", f"{HOST}-0.rank6.json"),
                (4, 4, "{device}.json", "2.rank6.json"),
                (4, 4, "a-{host}.json", f"a-{HOST}.rank6.json"),
                (4, 1, "b-{host}.json", f"b-{HOST}.json")):
            mock = MockWorker(self.dir, backends=["cuda"], gpus=gpus)
            self.gpukit("run", "--worker", mock.path, *CASE, "-o", pattern,
                        env=slurm_rank(6, 8, per_node))
            self.assertIn(name, self.reports())
