"""The calibration and the pandas loader, on a scripted worker whose time follows its shape."""

import runpy
import sys

import made_up
from mock_worker import MockWorker
from support import DRIVER, ROOT, CliTest

LOADER = ROOT / "scripts/load_report.py"
CONFIG = {"rounds": 4, "ceilings": False,
          "cases": [{"workload": ["fill.value", "reduce.sum"], "shape": 1000, "variant": "plain"}]}


class GateScriptsTest(CliTest):
    def test_calibration_plants_its_extra_work_in_one_case_and_counts_the_verdicts(self):
        MockWorker(self.dir / "bin", backends=["serial"])
        (self.dir / "bin/gpukit-bench").symlink_to(DRIVER)
        table = self.command(sys.executable, "-B", ROOT / "scripts/calibrate", "noisy", "work3",
                             "compare", "compare50", "--jobs", 1, "--build", self.dir, "--config",
                             self.write("cases.json", CONFIG)).stdout
        self.assertEqual([row.split(" | ")[2:5] for row in table.splitlines()[2:]],
                         [["0 of 1", "", ""],
                          ["0 of 1", "0 of 1", "3.0% (3.0% to 3.0%)"],
                          ["0 of 1", "", ""],
                          ["0 of 1", "1 of 1", "50.0% (50.0% to 50.0%)"]])

    def test_the_loader_gives_a_row_for_each_result_with_its_tags(self):
        worker = MockWorker(self.dir, backends=["serial"], faults={"reduce.*": "wrong"})
        self.gpukit("run", "--worker", worker.path, "--config", self.write("cases.json", CONFIG),
                    "--tag", "commit=abc", "-o", "run.json", expect=3)
        frame = runpy.run_path(str(LOADER))["load_reports"](*[self.dir / "run.json"] * 2)
        self.assertEqual(list(frame["status"]), ["passed", "wrong"] * 2)
        self.assertEqual(set(frame["tags.commit"]), {"abc"})
        self.assertAlmostEqual(frame["timing.median_s"][0] / 4e-7, 1)
        self.assertIn("fill.value/serial", self.command(sys.executable, LOADER, "run.json").stdout)

    def test_the_loader_shows_the_last_state_of_a_killed_runs_cases(self):
        first = [made_up.result(size=1), made_up.result(size=2)]
        later = [made_up.result(size=1, status="crashed"), made_up.result(size=2)]
        killed = {**made_up.report(first, tags={}, date=""), "complete": False, "updates": later}
        frame = runpy.run_path(str(LOADER))["load_report"](self.write("run.json.partial", killed))
        self.assertEqual(list(frame["status"]), ["crashed", "passed"])
        self.assertEqual(len(frame["timing.rounds"][1]), 6)

    def test_the_loader_names_a_file_that_is_no_report(self):
        for content in ('{"schema_version": 1, "r', "[]", '{"schema_version": 2, "results": []}'):
            done = self.command(sys.executable, LOADER, self.write("bad.json", content), expect=1)
            self.assertRegex(done.stderr, r"^load_report.py: .*bad.json: not ")
