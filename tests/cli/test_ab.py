"""`ab` on scripted workers, whose times are known, and on the real ones."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

from mock_worker import MockWorker
from support import BUILD, DRIVER, CliTest

FILL = "fill.value/serial/f32/1024/plain"
SUM = "reduce.sum/serial/f32/1024/plain"
CONFIG = {"rounds": 4, "cases": [{"workload": ["fill.value", "reduce.sum"], "dtype": "f32",
                                  "shape": 1024, "variant": "plain"}]}


def verdicts(comparison):
    return {case["id"]: case["verdict"] for case in comparison["cases"]}


class AbTest(CliTest):
    def builds(self, old=None, config=None, **new):
        """Makes two mock builds, and gives the words that name them and the cases."""
        self.old = MockWorker(self.dir / "old/bin", **{"backends": ["serial"], **(old or {})})
        self.new = MockWorker(self.dir / "new/bin", **{"backends": ["serial"], **new})
        return ["old", self.new.path, "--config",
                self.write("cases.json", {**CONFIG, **(config or {})})]

    def ab(self, *flags, expect=0, **script):
        return self.gpukit_json("ab", *self.builds(**script), *flags, expect=expect)

    def test_equal_builds_pass_after_a_check_and_a_fresh_process_for_each_round(self):
        comparison = self.ab()
        self.assertEqual(verdicts(comparison), {FILL: "same", SUM: "same"})
        for worker in (self.old, self.new):
            requests = [event for event in worker.rounds() if event["id"] == SUM]
            self.assertEqual([event["request"]["check"] for event in requests],
                             [True] + [False] * 4)
            self.assertEqual(len({event["pid"] for event in requests}), 5)

    def test_a_slowdown_is_confirmed_named_and_fails(self):
        comparison = self.ab(slowdown={SUM: 1.1}, expect=1)
        self.assertEqual(verdicts(comparison), {FILL: "same", SUM: "slower"})
        self.assertAlmostEqual(comparison["cases"][1]["ratio"], 1.1)
        asked = [event["id"] for event in self.new.rounds()]
        self.assertEqual((asked.count(FILL), asked.count(SUM)), (1 + 4, 1 + 4 + 24))
        self.write("comparison.json", comparison)
        self.assertIn("+10.0%", self.gpukit("report", "comparison.json", expect=None).stdout)

    def test_steal_in_any_round_is_reported_and_the_evidence_is_then_not_strong(self):
        comparison = self.ab(faults={"*": "steal@timed"})
        self.assertIn({"code": "cpu_steal", "message": f"On the new side, {FILL} and 1 more: "
                                                       "The hypervisor took time."},
                      comparison["warnings"])
        self.assertRegex(comparison["evidence"], "^Moderate.*warnings")
        self.write("comparison.json", comparison)
        self.assertIn("cpu_steal", self.gpukit("report", "comparison.json").stdout)

    def test_an_allocation_has_a_process_to_itself_on_each_side(self):
        self.ab(config={"cases": [{"workload": ["reduce.sum", "alloc.zeros"], "shape": 8}]})
        for worker in (self.old, self.new):
            processes = {}
            for event in worker.rounds():
                processes.setdefault(event["pid"], []).append(event["id"].split("/")[0])
            self.assertCountEqual(processes.values(),
                                  [["alloc.zeros"], ["alloc.zeros"], ["reduce.sum"] * 2] * 5)

    def test_an_unchecked_case_is_judged_by_its_time_and_said_to_be_unchecked(self):
        comparison = self.ab(old={"unchecked": [SUM]}, unchecked=[SUM])
        self.assertEqual([(case["verdict"], case["unchecked"]) for case in comparison["cases"]],
                         [("same", False), ("same", True)])
        self.assertIn("1 unchecked", comparison["summary"])

    def test_a_check_that_is_taken_away_passes_only_on_request(self):
        self.ab(unchecked=[SUM], slowdown={SUM: 0.5}, expect=4)
        self.ab("--allow-unchecked", unchecked=[SUM])
        comparison = self.ab("--allow-unchecked", unchecked=[SUM], slowdown={SUM: 2}, expect=1)
        self.assertEqual(verdicts(comparison)[SUM], "slower")
        self.assertIn("check_dropped", [warning["code"] for warning in comparison["warnings"]])

    def test_a_speed_up_passes(self):
        comparison = self.ab("--fail-inconclusive", slowdown={SUM: 0.5})
        self.assertEqual(comparison["verdict"], "faster")

    def test_a_glob_in_the_config_outranks_the_threshold_flag(self):
        comparison = self.ab("--threshold", "20%", slowdown={"*": 1.1},
                             config={"thresholds": {"reduce.*": "8%"}}, expect=1)
        self.assertEqual(verdicts(comparison), {FILL: "same", SUM: "slower"})

    def test_a_failure_of_either_side_in_any_round_costs_its_case_and_fails(self):
        for fault, code in [("wrong", 3), ("segv", 4), ("kill@timed", 4), ("untimed@timed", 4)]:
            for side, script in [("new", {"faults": {FILL: fault}}),
                                 ("old", {"old": {"faults": {FILL: fault}}})]:
                with self.subTest(fault=fault, side=side):
                    comparison = self.ab(expect=code, **script)
                    self.assertEqual(verdicts(comparison), {FILL: "failed", SUM: "same"})
                    self.assertIn(f"{side}/bin/gpukit-worker-mock --case {FILL}",
                                  comparison["cases"][0]["reproduce"])

    def test_a_dropped_workload_is_missing_and_an_added_one_is_new(self):
        only_sum = {"workloads": {"reduce.sum": "read"}}
        self.assertEqual(verdicts(self.ab(expect=4, **only_sum))[FILL], "missing")
        self.ab("--allow-missing", **only_sum)
        self.assertEqual(verdicts(self.ab(old=only_sum))[FILL], "new")
        self.ab(old=only_sum, faults={FILL: "wrong"}, expect=3)

    def test_builds_with_no_backend_in_common_fail_even_if_cases_may_be_missing(self):
        comparison = self.ab("--allow-missing", backends=["openmp"], expect=4)
        self.assertIn("no case could be compared", comparison["summary"])

    def test_a_worker_that_cannot_start_or_ends_badly_fails(self):
        self.assertIn("libmock", self.ab(old={"at_start": "exit"}, expect=4)["summary"])
        self.assertFalse(self.ab(at_exit="segv", expect=4)["complete"])

    def test_a_backend_that_neither_build_has_fails(self):
        self.assertIn("cuda", self.ab("--backend", "serial,cuda", expect=4)["summary"])

    def test_bad_usage_is_refused_before_a_worker_starts(self):
        for flags, cause in [(["--rounds", "2"], "too few rounds"),
                             (["--threshold", "5"], "--threshold"),
                             (["-o", "nowhere/out.json"], "nowhere")]:
            self.assertIn(cause, self.gpukit("ab", *self.builds(), *flags, expect=2).stderr)
        self.assertIn("NEW", self.gpukit("ab", "old", "absent", expect=2).stderr)
        self.assertEqual(self.old.events(), [])

    def test_the_builds_differences_are_given(self):
        comparison = self.ab(debug=True)
        self.assertEqual(comparison["environment"],
                         [{"field": "serial build", "old": "optimised", "new": "debug"}])
        self.assertIn("debug_build", [warning["code"] for warning in comparison["warnings"]])

    def test_the_idle_worker_is_stopped_and_an_interrupt_leaves_a_failing_comparison(self):
        arguments = self.builds(faults={SUM: "hang@timed"})
        with subprocess.Popen([DRIVER, "ab", *arguments, "-o", "out.json"], cwd=self.dir,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
            try:
                while not self.new.events("hang") and driver.poll() is None:
                    time.sleep(0.01)
                idle = Path(f"/proc/{self.old.events('start')[-1]['pid']}")
                self.assertIn("T (stopped)", (idle / "status").read_text())
            finally:
                driver.send_signal(signal.SIGINT)
        self.assertEqual(driver.returncode, 4)
        self.assertFalse(idle.exists())
        comparison = json.loads((self.dir / "out.json").read_text())
        self.assertFalse(comparison["complete"])
        self.assertEqual(verdicts(comparison), {FILL: "missing", SUM: "missing"})

    def test_a_build_trees_workers_are_found_by_any_name_and_nothing_else_there_is_run(self):
        for side in ("old", "new"):
            (self.dir / side / "src/kernels").mkdir(parents=True)
            shutil.copy(min(BUILD.glob("bin/gpukit-worker-*")), self.dir / side / "src/kernels/my")
            shutil.copy(DRIVER, self.dir / side / "src/driver")
            self.write(f"{side}/deploy", f"#!/bin/sh\ntouch {self.dir}/ran\n").chmod(0o755)
        comparison = self.gpukit_json("ab", "old", "new", "--workload", "fill.value", "--shape", 8,
                                      "--rounds", 4, "--threshold", "100000%")
        self.assertTrue(comparison["complete"])
        workers = self.gpukit_json("info", "--worker", "new")["workers"]
        self.assertEqual([Path(worker["path"]).name for worker in workers], ["my"])
        self.assertFalse((self.dir / "ran").exists())

    def test_the_real_build_checks_and_times_every_case_of_the_ci_suite(self):
        # The threshold is one that no load on the machine can pass.
        comparison = self.gpukit_json("ab", BUILD, BUILD, "--rounds", 4, "--time-limit", "1ms",
                                      "--threshold", "100000%", env={"OMP_WAIT_POLICY": "passive"})
        planned = self.gpukit("run", "--suite", "ci", "--dry-run").stdout.split()
        self.assertEqual(sorted(verdicts(comparison)), sorted(planned))
        self.assertTrue(all(case["ci_low"] <= case["ratio"] <= case["ci_high"]
                            for case in comparison["cases"]))
