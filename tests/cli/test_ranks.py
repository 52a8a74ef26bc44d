"""Under a launcher, each rank takes its own cores, GPU and file. The worker is a mock."""

import json
import os
import platform
import shutil
import socket
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mock_worker import MockWorker
from support import DRIVER, CliTest

CASE = ["--workload", "reduce.sum", "--variant", "tuned", "--rounds", "1"]
HOST = socket.gethostname()
CPUS = sorted(os.sched_getaffinity(0))


def has_open_mpi():
    return shutil.which("mpirun") and b"Open" in subprocess.run(
        ["mpirun", "--version"], capture_output=True).stdout


def slurm_node(tasks, per_node):
    """The variables of each rank on a job's last node."""
    return [{"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(tasks),
             "SLURM_LOCALID": str(rank % per_node), "SLURM_NODEID": str(rank // per_node),
             "SLURM_STEP_TASKS_PER_NODE": f"{per_node}(x{tasks // per_node})",
             "SLURM_JOB_ID": str(os.getpid())} for rank in range(tasks - per_node, tasks)]


def flux_node(tasks, nodes, here):
    return [{"FLUX_TASK_RANK": str(rank), "FLUX_TASK_LOCAL_ID": str(rank), "PMI_RANK": str(rank),
             "FLUX_JOB_SIZE": str(tasks), "FLUX_JOB_NNODES": str(nodes),
             "FLUX_JOB_ID": f"{os.getpid()}-{nodes}"} for rank in range(here)]


def placement_warnings(context):
    codes = {warning["code"] for warning in context["warnings"]}
    return codes & {"shared_cores", "shared_device", "assumed_placement"}


class Ranks(CliTest):
    def together(self, ranks, *args, masks=None, scripts=None):
        """Runs the ranks side by side. Gives each one's context, and its worker's last start."""
        def run(index):
            script = scripts[index] if scripts else {}
            mock = MockWorker(self.dir / "mocks" / str(index), **script)
            bind = ["taskset", "-c", ",".join(map(str, masks[index]))] if masks else []
            done = self.command(*bind, DRIVER, *(args or ["info", "--json"]), "--worker", mock.path,
                                env=ranks[index])
            return None if args else json.loads(done.stdout), mock.events("start")[-1]
        with ThreadPoolExecutor(len(ranks)) as pool:
            return list(pool.map(run, range(len(ranks))))

    def with_cards(self, *seen, **variables):
        """The card and the warnings of each rank, given the cards that each sees."""
        ranks = [{**rank, **variables} for rank in slurm_node(len(seen), len(seen))]
        scripts = [{"backends": ["cuda"], "cards": list(cards)} for cards in seen]
        return [(context["workers"][0]["backends"][0]["device_uuid"],
                 placement_warnings(context) - {"shared_cores"})
                for context, _ in self.together(ranks, scripts=scripts)]

    def need_two_cores(self):
        if self.gpukit_json("info", "--worker", MockWorker(self.dir).path)["cores"] < 2:
            self.skipTest("needs two cores")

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
        self.need_two_cores()
        hydra = [{"PMI_ID": rank, "MPI_LOCALRANKID": rank, "MPI_LOCALNRANKS": "2",
                  "PMI_PORT": f"node:{os.getpid()}"} for rank in "01"]
        for ranks in slurm_node(2, 2), flux_node(2, 1, 2), flux_node(5, 2, 2), hydra:
            (context, first), (_, second) = self.together(ranks)
            self.assertEqual(set(first["cpus"]) & set(second["cpus"]), set())
            self.assertEqual(placement_warnings(context), set())

    def test_ranks_that_cannot_write_to_each_other_still_take_only_their_share(self):
        self.need_two_cores()

        def cores(*file_sizes):
            def run(rank, size):
                done = self.command("prlimit", f"--fsize={size}", DRIVER, "run", "--program",
                                    "command", "true", "-o", "-", env=rank)
                return json.loads(done.stdout)["context"]["cores"]
            with ThreadPoolExecutor(2) as pool:
                return list(pool.map(run, slurm_node(2, 2), file_sizes))
        fair = max(cores("unlimited", "unlimited"))
        for sizes in (0, 0), (0, "unlimited"):
            self.assertLessEqual(max(cores(*sizes)), fair)

    def test_a_rank_leaves_another_the_only_core_that_it_is_bound_to(self):
        self.need_two_cores()
        (_, first), (_, second) = self.together(slurm_node(2, 2), masks=[CPUS, CPUS[:1]])
        self.assertEqual(second["cpus"], CPUS[:1])
        self.assertNotIn(CPUS[0], first["cpus"])

    def test_ranks_that_are_bound_to_one_core_both_warn(self):
        for context, _ in self.together(slurm_node(2, 2), masks=[CPUS[:1]] * 2):
            self.assertEqual(placement_warnings(context), {"shared_cores"})

    def test_a_rank_that_finds_no_other_goes_by_its_number_and_says_so(self):
        (context, start), = self.together(slurm_node(8, 4)[3:],
                                          scripts=[{"backends": ["cuda"], "gpus": 2}])
        self.assertEqual(start["flags"]["--device"], "1")
        self.assertLessEqual({"assumed_placement", "shared_device"}, placement_warnings(context))

    def test_each_rank_takes_its_own_gpu(self):
        ranks = self.together(slurm_node(8, 4), "run", *CASE, "-o", "{host}-{device}.json",
                              scripts=[{"backends": ["cuda"], "gpus": 4}] * 4)
        for device, (_, start) in enumerate(ranks):
            context = self.reports()[f"{HOST}-{device}.json"]["context"]
            self.assertEqual(context["workers"][0]["backends"][0]["device_uuid"], f"GPU-{device}")
            self.assertEqual((context["device"], start["flags"]["--device"]), (device, str(device)))

    def test_ranks_that_see_different_cards_share_none(self):
        self.assertEqual(self.with_cards("ab", "cd", "ab", "cd"),
                         [(card, set()) for card in "acbd"])

    def test_only_the_ranks_that_must_share_a_card_warn(self):
        self.assertEqual(self.with_cards("a", "b", "a"),
                         [("a", {"shared_device"}), ("b", set()), ("a", {"shared_device"})])

    def test_a_rank_without_a_card_keeps_its_report_beside_those_with_one(self):
        with_cards = {"backends": ["cuda"], "gpus": 2}
        self.together(slurm_node(3, 3), "run", *CASE, "-o", "{device}.json",
                      scripts=[with_cards, {}, with_cards])
        self.assertEqual(len(self.reports()), 3)

    def test_validate_warns_too_and_so_do_far_fewer_flux_ranks_than_is_likely(self):
        self.together(flux_node(8, 2, 2), "validate", *CASE[:4], "--shape", 8, "-o", "{rank}.json")
        for rank in range(2):
            context = self.reports()[f"{rank}.json"]["context"]
            self.assertIn("assumed_placement", placement_warnings(context))

    def test_what_a_killed_rank_left_long_ago_is_removed(self):
        left = Path(f"/dev/shm/gpukit-rank-{os.geteuid()}-test{os.getpid()}-0")
        self.addCleanup(left.unlink, missing_ok=True)
        left.touch()
        os.utime(left, (0, 0))
        self.together(slurm_node(1, 1))
        self.assertFalse(left.exists())

    def test_kokkos_device_id_is_obeyed_and_checked(self):
        self.assertEqual(self.with_cards("ab", "ab", KOKKOS_DEVICE_ID="1"),
                         [("b", {"shared_device"})] * 2)
        mock = MockWorker(self.dir, backends=["cuda"], gpus=2)
        done = self.gpukit("info", "--worker", mock.path, env={"KOKKOS_DEVICE_ID": "2"}, expect=2)
        self.assertIn("KOKKOS_DEVICE_ID: there is no device 2", done.stderr)

    def test_a_name_that_other_ranks_could_have_gets_the_rank(self):
        for gpus, per_node, pattern, name in (
                (1, 2, "{host}-{device}.json", f"{HOST}-0.rank7.json"),
                (2, 2, "{device}.json", "1.rank7.json"),
                (2, 2, "a-{host}.json", f"a-{HOST}.rank7.json"),
                (2, 1, "b-{host}.json", f"b-{HOST}.json")):
            self.together(slurm_node(8, per_node), "run", *CASE, "-o", pattern,
                          scripts=[{"backends": ["cuda"], "gpus": gpus}] * per_node)
            self.assertIn(name, self.reports())


class Topology(CliTest):
    def host_with(self, infos, l2_bytes):
        """What `info` makes of a machine with one core, and one L2 cache, for each size."""
        def node(kind, cpus, more="", inside=""):
            sets = "".join(f' {name}cpuset="{cpus:#x}" {name}nodeset="0x1"'
                           for name in ("", "complete_"))
            return f'<object type="{kind}"{sets} {more}>\n{inside}</object>\n'

        every = 2 ** len(l2_bytes) - 1
        inside = "".join(f'<info name="{key}" value="{text}"/>\n' for key, text in infos.items())
        inside += node("NUMANode", every, 'os_index="0"')
        for cpu, size in enumerate(l2_bytes):
            core = node("Core", 1 << cpu, "", node("PU", 1 << cpu, f'os_index="{cpu}"'))
            inside += node("L2Cache", 1 << cpu, f'cache_size="{size}" depth="2"', core)
        machine = node("Machine", every, "", node("Package", every, "", inside))
        path = self.write("machine.xml", f'<topology version="2.0">\n{machine}</topology>\n')
        return self.gpukit_json("info", "--worker", MockWorker(self.dir).path,
                                env={"HWLOC_XMLFILE": str(path)})

    def test_arm_cpus_are_told_apart(self):
        names = [self.host_with({"CPUImplementer": "0x41", "CPUPart": part}, [1024])["cpu"]
                 for part in ("0xd4f", "0xd08")]
        self.assertEqual(names, ["Neoverse V2 (implementer 0x41, part 0xd4f)",
                                 "Arm (implementer 0x41, part 0xd08)"])

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 CPUs tell their caches")
    def test_the_cpus_are_asked_where_the_kernel_lists_no_caches(self):
        info = ["info", "--worker", MockWorker(self.dir).path]
        sandbox = {"HWLOC_COMPONENTS": "-linux"}
        caches = self.gpukit_json(*info, env=sandbox)["caches"]
        self.assertEqual([cache["level"] for cache in caches[:2]], [1, 2])

    def test_unequal_caches_add_up_to_what_there_is(self):
        host = self.host_with({}, [1 << 20, 3 << 20])
        if host["cores"] < 2:
            self.skipTest("needs CPUs 0 and 1")
        self.assertEqual(host["caches"], [{"level": 2, "bytes": 2 << 20, "instances": 2}])
