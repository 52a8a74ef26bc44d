"""How `run` orders its work, and what it makes of the answers. The worker is a mock."""

import json
import os
import pty
import subprocess
import time

from mock_worker import MockWorker
from support import DRIVER, CliTest

NO_OPENMP_SETTINGS = {name: "" for name in os.environ if name.startswith(("OMP_", "KOKKOS_"))}
SUM = ["--workload", "reduce.sum", "--backend", "serial", "--variant", "tuned"]


class Rounds(CliTest):
    def run_mock(self, *args, expect=0, env=None, command="run", **script):
        self.mock = MockWorker(self.dir, **script)
        return self.gpukit_json(command, "--worker", self.mock.path, *args, expect=expect, env=env)

    def requests_by_process(self):
        processes = {}
        for event in self.mock.events("request"):
            processes.setdefault(event["pid"], []).append(event["request"])
        return list(processes.values())

    def test_each_round_is_a_fresh_process_and_only_the_first_checks(self):
        report = self.run_mock("--workload", "reduce.sum,fill.value", "--variant", "tuned",
                               "--rounds", 3)
        processes = self.requests_by_process()
        self.assertEqual([requests[0]["case"]["backend"] for requests in processes],
                         ["serial", "openmp"] * 3)
        self.assertEqual([[request["check"] for request in requests] for requests in processes],
                         [[True, True]] * 2 + [[False, False]] * 4)
        for result in report["results"]:
            self.assertEqual(len(result["timing"]["rounds"]), 3)
            self.assertAlmostEqual(result["bytes_per_second"] / 1e10, 1)
            self.assertEqual(result["validation"]["checked"], 2**20)

    def test_rounds_are_added_until_the_run_has_lasted_long_enough(self):
        start = time.monotonic()
        report = self.run_mock(*SUM, "--rounds", 1, "--min-duration", "2s")
        self.assertGreaterEqual(time.monotonic() - start, 2)
        self.assertEqual(report["config"]["min_duration"], 2)
        self.assertEqual(len(report["results"][0]["timing"]["rounds"]),
                         len(self.requests_by_process()))
        report = self.run_mock(*SUM, "--rounds", 3, "--min-duration", "1us")
        self.assertEqual(len(report["results"][0]["timing"]["rounds"]), 3)

    def test_one_worker_runs_at_a_time(self):
        self.run_mock("--workload", "*", "--rounds", 2)
        pids = [event["pid"] for event in self.mock.events()]
        changes = sum(a != b for a, b in zip(pids, pids[1:]))
        self.assertEqual(changes, len(set(pids)) - 1)

    def test_an_allocation_is_timed_in_a_process_of_its_own(self):
        selection = ["--workload", "reduce.sum,alloc.zeros", "--backend", "serial"]
        self.run_mock(*selection, "--rounds", 1)
        self.assertEqual([len(requests) for requests in self.requests_by_process()], [1, 1, 2])
        self.mock.log.unlink()
        report = self.run_mock(*selection, command="validate")
        self.assertEqual([len(requests) for requests in self.requests_by_process()], [4])
        self.assertEqual({result["timing"] for result in report["results"]}, {None})

    def test_flags_reach_the_worker(self):
        report = self.run_mock("--workload", "reduce.sum", "--backend", "openmp", "--threads", 3,
                               "--simd", "Scalar", "--cold", "--seed", 7, "--budget", "3ms",
                               "--max-samples", 9, "--rounds", 1, "--tag", "rack=7")
        flags = self.mock.events("start")[-1]["flags"]
        self.assertEqual((flags["--threads"], flags["--simd"]), ("3", "scalar"))
        request = self.requests_by_process()[0][0]
        self.assertEqual(request["seed"], 7)
        self.assertEqual([request["sampling"][key] for key in ("cache", "budget_s", "max_samples")],
                         ["cold", 0.003, 9])
        self.assertEqual(report["context"]["tags"], {"rack": "7"})
        self.assertEqual(report["results"][0]["cache_level"], "memory")

    def test_threads_are_bound_unless_the_user_chose(self):
        report = self.run_mock(*SUM, env=NO_OPENMP_SETTINGS)
        self.assertEqual(self.mock.events("start")[-1]["openmp"]["OMP_PLACES"], "cores")
        self.assertEqual(report["context"]["settings"]["OMP_PROC_BIND"], "spread")
        self.run_mock(*SUM, env={**NO_OPENMP_SETTINGS, "OMP_PROC_BIND": "false",
                                 "OMP_NUM_THREADS": "5"})
        settings = self.mock.events("start")[-1]["openmp"]
        self.assertEqual({key: value for key, value in settings.items() if value},
                         {"OMP_PROC_BIND": "false", "OMP_NUM_THREADS": "5"})

    def test_warnings_are_kept_once_and_the_samples_stay(self):
        result = self.run_mock(*SUM, faults={"*": "steal"})["results"][0]
        self.assertEqual([warning["code"] for warning in result["warnings"]], ["cpu_steal"])
        self.assertEqual(len(result["timing"]["rounds"]), 5)

    def test_the_fastest_kernel_at_the_cases_working_set_is_the_ceiling(self):
        report = self.run_mock("--workload", "reduce.sum,transform.scale", "--backend", "serial",
                               "--variant", "tuned", "--shape", "2^16,2^24",
                               ceilings={"slow": 1e10, "fast": 4e10})
        self.assertEqual([round(result["ceiling_fraction"], 6) for result in report["results"]],
                         [0.25] * 4)
        self.assertEqual([result["cache_level"] for result in report["results"]],
                         ["L2", "memory"] * 2)
        self.assertCountEqual(
            [(ceiling["traffic"], ceiling["working_set_bytes"]) for ceiling in report["ceilings"]],
            [("read", 2**18), ("read", 2**26), ("mixed", 2**19), ("mixed", 2**27)])
        timed = [event["request"]["case"] for event in self.mock.events("request")
                 if event["id"].startswith("ceiling.mixed") and not event["request"]["check"]]
        self.assertEqual({(case["dtype"], *case["shape"]) for case in timed},
                         {("f64", 2**15), ("f64", 2**23)})
        kernels = [case["params"]["kernel"] for case in timed]
        self.assertEqual((kernels.count("slow"), kernels.count("fast")), (2, 10))

    def test_a_fraction_well_over_one_is_flagged_and_kept(self):
        result = self.run_mock(*SUM, ceilings={"only": 5e9})["results"][0]
        self.assertAlmostEqual(result["ceiling_fraction"], 2)
        self.assertEqual([warning["code"] for warning in result["warnings"]], ["above_ceiling"])

    def test_a_wrong_ceiling_kernel_fails_the_run_and_sets_no_ceiling(self):
        report = self.run_mock(*SUM, ceilings={"good": 2e10, "bad": 9e10},
                               faults={"*kernel=bad": "wrong"}, expect=3)
        self.assertEqual([result["status"] for result in report["results"]], ["passed", "wrong"])
        self.assertAlmostEqual(report["results"][0]["ceiling_fraction"], 0.5)

    def test_ceilings_can_be_left_out(self):
        report = self.run_mock(*SUM, "--no-ceilings", ceilings={"only": 2e10})
        self.assertIsNone(report["results"][0]["ceiling_fraction"])
        self.assertEqual(len({event["id"] for event in self.mock.events("request")}), 1)

    def test_a_worker_without_ceilings_is_told_where_to_get_them(self):
        done = self.gpukit("run", "--worker", MockWorker(self.dir).path, *SUM)
        self.assertIn("no worker offers ceiling.*", done.stderr)

    def test_a_missed_floor_gives_exit_code_1(self):
        for floor, code in (("9 GB/s", 0), ("11 GB/s", 1)):
            floors = {"floors": [{"cases": "*", "bytes_per_second": floor}]}
            self.run_mock(*SUM, "--expect", self.write("floors.json", floors), expect=code)

    def test_selftest_passes_only_if_every_fault_is_caught(self):
        config = self.write("faults.json", {"cases": [{"workload": ["fault.skip", "reduce.sum"]}]})
        workloads = {"fault.skip": "read", "reduce.sum": "read"}
        self.run_mock("--config", config, command="selftest", workloads=workloads,
                      unchecked=["fault.*"], expect=3)
        for faults, code in (({"fault.*": "wrong"}, 0), ({}, 3), ({"*": "wrong"}, 3),
                             ({"fault.*": "segv"}, 4), ({"fault.*": "unsupported"}, 4)):
            with self.subTest(faults):
                self.run_mock("--config", config, command="selftest", workloads=workloads,
                              faults=faults, expect=code)

    def test_an_unchecked_case_is_timed_and_rated_but_no_later_round_passes_it(self):
        result = self.run_mock(*SUM, unchecked=["reduce.*"], ceilings={"only": 2e10})["results"][0]
        self.assertEqual((result["status"], result["validation"]), ("unchecked", None))
        self.assertEqual(len(result["timing"]["rounds"]), 5)
        self.assertAlmostEqual(result["ceiling_fraction"], 0.5)
        self.run_mock(*SUM, unchecked=["*"], faults={"*": "untimed"}, expect=4)
        floors = self.write("f.json", {"floors": [{"cases": "*", "bytes_per_second": "11 GB/s"}]})
        self.run_mock(*SUM, "--expect", floors, unchecked=["*"], expect=1)
        floors = self.write("f.json", {"floors": [{"cases": "*", "bytes_per_second": "9 GB/s"}]})
        self.run_mock(*SUM, "--expect", floors, unchecked=["*"], expect=4)
        self.run_mock(*SUM, "--expect", floors, "--allow-unchecked", unchecked=["*"])

    def test_validate_is_incomplete_if_it_checked_nothing(self):
        for unchecked, code in (("*/plain", 0), ("*", 4)):
            self.run_mock("--workload", "reduce.sum", command="validate", unchecked=[unchecked],
                          expect=code)

    def test_declared_flops_give_a_rate_unless_the_case_fails(self):
        result = self.run_mock(*SUM, flops=2)["results"][0]
        self.assertEqual(result["flops"], 2**21)
        self.assertAlmostEqual(result["flops_per_second"] / 5e9, 1)
        failed = self.run_mock(*SUM, flops=2, faults={"*": "segv@timed"}, expect=4)["results"][0]
        self.assertIsNone(failed["flops_per_second"])

    def test_with_no_selection_a_worker_without_built_ins_runs_what_it_offers(self):
        own = {"workloads": {"my.stencil": "mixed", "my.sum": "read", "fault.mine": "read"},
               "backends": ["serial"], "faults": {"fault.*": "wrong"}}
        for command, planted in (("run", []), ("validate", []), ("selftest", ["fault.mine"])):
            with self.subTest(command):
                results = self.run_mock(command=command, **own)["results"]
                self.assertEqual(sorted({result["workload"] for result in results}),
                                 planted + ["my.stencil", "my.sum"])
        cases = self.gpukit_json("ab", self.mock.path, self.mock.path, "--rounds", 4)["cases"]
        self.assertEqual({case["id"].split("/")[0] for case in cases}, {"my.stencil", "my.sum"})


class Terminal(CliTest):
    def on_terminal(self, *args, **env):
        ours, theirs = pty.openpty()
        with subprocess.Popen([DRIVER, "run", "--worker", MockWorker(self.dir).path, *SUM, *args],
                              stdout=theirs, stderr=theirs, cwd=self.dir,
                              env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}):
            os.close(theirs)
            shown = b""
            with open(ours, "rb", buffering=0) as terminal:
                try:
                    while chunk := terminal.read(4096):
                        shown += chunk
                except OSError:  # This is how a terminal ends.
                    pass
        return shown.decode()

    def test_a_terminal_gets_a_bar_and_colour(self):
        shown = self.on_terminal()
        self.assertRegex(shown, r"\r\[#+\.+\] \d+%, round 3 of 5")
        self.assertRegex(shown, r"\x1b\[[0-9;]*m")

    def test_no_color_and_quiet_are_obeyed(self):
        self.assertNotIn("\x1b", self.on_terminal("--quiet", NO_COLOR="1"))

    def test_a_pipe_gets_plain_lines(self):
        done = self.gpukit("run", "--worker", MockWorker(self.dir).path, *SUM)
        self.assertIn("reduce.sum", done.stdout)
        self.assertNotRegex(done.stdout + done.stderr, "[\x1b\r]")

    def test_json_on_stdout_moves_the_table_and_the_workers_output_to_stderr(self):
        mock = MockWorker(self.dir, faults={"*": "chatter"})
        done = self.gpukit("run", "--worker", mock.path, *SUM, "--rounds", 1, "-v", "-o", "-")
        self.assertTrue(json.loads(done.stdout)["complete"])
        self.assertEqual(done.stderr.count("chatter"), 200_000)
        self.assertIn("reduce.sum", done.stderr)
