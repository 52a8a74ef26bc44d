"""Where the time of a Kokkos application goes, on scripted programs that call our tool."""

import signal
import subprocess
import time
from pathlib import Path

from mock_programs import kokkos_caller, kokkos_with_times, script
from program_support import ProgramTest, warning_codes
from support import DRIVER

ALWAYS = {"total", "startup", "host", "allocate", "fence"}
SECOND = 10**9


class Kokkos(ProgramTest):
    def ab(self, *words, **options):
        """A scripted table says nothing of the wall time."""
        return super().ab("kokkos", "--exclude", "total,startup", *words, **options)

    def test_calls_add_up_over_kinds_and_processes_and_a_recursion_is_timed_once(self):
        kokkos_caller(self.dir / "app", """
pop()
for _ in range(300): push(b"step")
for kind in ("for", "reduce", "scan"): kernel(b"step", kind)
__import__("time").sleep(0.02)
for _ in range(300): pop()
if os.fork() == 0: kernel(b"step"); os._exit(0)
os.wait(); finalize()""")
        results = self.run_program("kokkos", "app")
        self.assertEqual({id: results[id]["counters"] for id in set(results) - ALWAYS},
                         {"kernel/step": {"calls": 4}, "region/step": {"calls": 256}})
        self.assertLess(0.02, results["region/step"]["timing"]["median_s"])
        self.assertLess(results["region/step"]["timing"]["median_s"],
                        results["total"]["timing"]["median_s"])

    def test_a_program_that_never_finalises_keeps_its_kernels_and_a_users_tool_is_set_aside(self):
        kokkos_caller(self.dir / "app", 'push(b"open"); kernel(b"axpy"); os._exit(0)')
        results = self.run_program("kokkos", "app", env={"KOKKOS_TOOLS_LIBS": "/my/tool.so"})
        self.assertEqual(set(results), {"kernel/axpy"} | ALWAYS)
        self.assertEqual(warning_codes(results["total"]), {"not_finalised", "tool_replaced"})

    def test_a_program_that_loads_no_tool_or_has_a_million_labels_fails(self):
        self.assertIn("LIBDL", self.run_program("kokkos", "true", expect=4)["total"]["message"])
        kokkos_caller(self.dir / "app", 'for i in range(10**6): push(b"%d" % i); pop()')
        results = self.run_program("kokkos", "app", expect=4)
        self.assertEqual(list(results), ["total"])
        self.assertIn("more than 2000 labels", results["total"]["message"])

    def test_labels_stay_text_and_apart(self):
        labels = [b"<script>x</script>", b"\x1b[2J\n\xff", b"=1,*|", b"", b"a", b"a ",
                  b"x" * 5000 + b"1", b"x" * 5000 + b"2"]
        kokkos_caller(self.dir / "app", f"for label in {labels}: kernel(label)\nfinalize()")
        results = self.run_program("kokkos", "app")
        self.assertEqual(len(set(results) - ALWAYS), len(labels) - 1)
        self.assertEqual(results["kernel/a"]["counters"], {"calls": 2})
        self.assertIn(r"kernel/\x1b[2J\n\xff", results)
        for form in ("html", "csv", "markdown", "junit"):
            text = self.gpukit("report", "run.json", "--format", form).stdout
            self.assertNotIn("\x1b", text + self.table)
            self.assertTrue(form == "csv" or "<script>x" not in text)
        self.assertEqual(list(self.run_program("kokkos", "app", "--case", "kernel/=1,*|")),
                         ["kernel/=1,*|"])
        others = self.run_program("kokkos", "app", "--exclude", "*=1,*|")
        self.assertEqual(set(results) - set(others), {"kernel/=1,*|"})
        done = self.gpukit("run", "--program", "kokkos", "app", "--dry-run", "--exclude", "kernal")
        self.assertIn("--exclude 'kernal' matches no case", done.stderr)

    def test_more_launches_are_told_from_a_slower_kernel(self):
        kokkos_with_times(self.dir / "old", {"kernel/big": (100, 10 * SECOND),
                                             "kernel/often": (10, SECOND),
                                             "kernel/same": (1, SECOND)})
        kokkos_with_times(self.dir / "new", {"kernel/big": (100, 11 * SECOND),
                                             "kernel/often": (20, 2 * SECOND),
                                             "kernel/same": (1, SECOND)})
        cases = self.ab(expect=1)
        self.assertEqual({id for id, case in cases.items() if case["fails_gate"]},
                         {"kernel/big", "kernel/often", "kernels"})
        self.assertEqual(cases["kernel/big"]["message"], "calls stay at 100")
        self.assertEqual(cases["kernel/often"]["message"],
                         "calls went from 10 to 20, and the time of each by +0.0%")
        self.assertAlmostEqual(cases["kernel/big"]["time_lost_s"], 1)
        self.assertLess(self.table.index("kernel/big"), self.table.index("kernel/often"))
        self.assertRegex(self.table, r"(?s)\nslower +kernel/often.*\nslower +kernels\b")
        self.assertIn("gpukit::stable_layout", self.comparison["evidence"])
        self.assert_fits_schema(self.comparison, "comparison")
        # One run serves all cases of a round, and each two rounds hold both orders.
        runs = [Path(line).name for line in (self.dir / "runs").read_text().split()][2:]
        for start in range(0, len(runs), 4):
            self.assertIn(" ".join(runs[start:start + 4]), ("old new new old", "new old old new"))

    def test_a_trifle_fails_nothing_unless_it_is_asked_for_or_grows_out_of_being_one(self):
        main = {"kernel/main": (1, SECOND)}
        kokkos_with_times(self.dir / "old",
                          {**main, "kernel/tiny": (1, 10**5), "kernel/gone": (1, 9)})
        kokkos_with_times(self.dir / "new", {**main, "kernel/tiny": (1, 5 * 10**5)})
        self.assertTrue(self.ab()["kernel/tiny"]["trifle"])
        self.assertNotIn("kernel/tiny", self.table)
        self.ab("--case", "kernel/tiny", expect=1)
        for run in range(12):
            side = "old" if run < 9 else "new"
            self.run_program("kokkos", side, "--workload", "kernel", rounds=3)
            self.report["context"].update(date=f"2030-01-{run + 1:02}T00:00:00Z", executable="app")
            self.write(f"night{run:02}.json", self.report)
        self.gpukit("compare", "night00.json", "night11.json")
        self.gpukit("history", *sorted(self.dir.glob("night*")))
        kokkos_with_times(self.dir / "new", {**main, "kernel/tiny": (1, 2 * 10**7)})
        self.assertEqual(self.ab(expect=1)["kernel/tiny"]["verdict"], "slower")

    def test_kernels_may_come_and_go_but_their_sum_and_that_of_the_copies_are_judged(self):
        kokkos_with_times(self.dir / "old", {"kernel/a": (1, SECOND), "kernel/b": (1, SECOND)})
        kokkos_with_times(self.dir / "new", {"kernel/ab": (1, 2 * SECOND)})
        cases = self.ab()
        self.assertEqual((cases["kernel/ab"]["new_median_s"], cases["kernel/a"]["old_median_s"]),
                         (2, 1))
        kokkos_with_times(self.dir / "new", {"kernel/ab": (1, 3 * SECOND), "copy/x<-y": (9, 10**8),
                                             "allocate": (40, 10**8)})
        cases = self.ab(expect=1)
        self.assertIn("most of it in kernel/ab (new)", cases["kernels"]["message"])
        self.assertIn("most of it in copy/x<-y (new)", cases["copies"]["message"])
        self.assertEqual(cases["allocate"]["message"], "calls went from 0 to 40")
        self.assertRegex(self.table, r"allocate .*% +0 +100 ms +>1000x")
        # Nothing shows that its work is still done.
        kokkos_with_times(self.dir / "new", {"kernel/a": (1, SECOND)})
        self.ab(expect=4)

    def test_lambdas_are_paired_although_their_numbers_shift(self):
        kokkos_with_times(self.dir / "old", {"kernel/Z4mainEUliE_": (1, 3 * SECOND),
                                             "kernel/Z4mainEUliE0_": (1, SECOND)})
        kokkos_with_times(self.dir / "new", {"kernel/Z4mainEUliE0_": (1, 3 * SECOND),
                                             "kernel/Z4mainEUliE1_": (1, SECOND)})
        self.assertEqual([case["verdict"] for case in self.ab("--workload", "kernel").values()],
                         ["same"] * 2)
        self.assertIn("kernel/main::{lambda#2}", self.table)

    def test_a_part_has_the_time_of_its_slowest_rank(self):
        kokkos_with_times(self.dir / "app", {"kernel/a": (1, 10**5)}, {"kernel/a": (1, 3 * 10**5)})
        results = self.run_program("kokkos", "app", rounds=3)
        self.assertAlmostEqual(results["kernel/a"]["timing"]["median_s"], 3e-4)
        for id in ("kernel/a", "total"):
            self.assertEqual(results[id]["slowest_rank"], 1)
            self.assertAlmostEqual(results[id]["imbalance"], 0.5)

    def test_many_long_names_fit_one_screen(self):
        kernels = {f"kernel/{'long ' * 40}{number}": (1, SECOND) for number in range(60)}
        for name in ("old", "new"):
            kokkos_with_times(self.dir / name, kernels)
        self.ab()
        self.assertLess(len(self.table.splitlines()), 40)
        self.assertLessEqual(max(map(len, self.table.splitlines()[3:])), 120)

    def test_an_interrupt_leaves_the_finished_rounds_judged(self):
        for name in ("old", "new"):
            path = kokkos_with_times(self.dir / name, {"kernel/a": (1, SECOND)})
            path.write_text(path.read_text() +
                            "[ $(cat runs | wc -l) -lt 13 ] || { touch stuck; sleep 600; }\n")
        with subprocess.Popen([DRIVER, "ab", "--program", "kokkos", "old", "new"], cwd=self.dir,
                              stdout=subprocess.PIPE, text=True) as driver:
            while not (self.dir / "stuck").exists() and driver.poll() is None:
                time.sleep(0.01)
            driver.send_signal(signal.SIGTERM)
            self.assertRegex(driver.stdout.read(), r"kernel/a .* same")
        self.assertEqual(driver.returncode, 4)

    def test_stored_runs_compare_only_if_they_were_timed_in_one_way(self):
        kokkos_with_times(self.dir / "app", {"kernel/axpy": (1, 500)})
        self.run_program("kokkos", "app", rounds=3)
        self.assertEqual(self.report["context"]["executable"], str(self.dir.resolve() / "app"))
        self.write("old.json", self.report)
        self.gpukit("compare", "old.json", "run.json")
        self.run_program("command", script(self.dir / "app", ""), rounds=3)
        done = self.gpukit("compare", "old.json", "run.json", "--allow-missing", expect=4)
        self.assertIn("different ways", done.stdout)

    def test_a_side_that_crashes_is_run_once_and_fails_all_cases_of_the_other(self):
        script(self.dir / "old", "echo run >> crashes; kill -SEGV $$")
        kokkos_with_times(self.dir / "new", {"kernel/axpy": (1, 500)})
        self.assertEqual({case["verdict"] for case in self.ab(expect=4).values()}, {"failed"})
        self.assertEqual((self.dir / "crashes").read_text(), "run\n")
        cases = self.ab("--only-new-failures")
        self.assertEqual({case["verdict"] for case in cases.values()}, {"fixed"})

    def test_a_crash_is_listed_before_the_parts_that_it_left_missing(self):
        kokkos_with_times(self.dir / "app", {f"kernel/k{n}": (1, SECOND) for n in range(3)})
        self.run_program("kokkos", "app", rounds=3)
        self.write("old.json", self.report)
        script(self.dir / "app", "exit 3")
        self.run_program("kokkos", "app", rounds=3, expect=4)
        text = self.gpukit("compare", "old.json", "run.json", expect=4).stdout
        self.assertLess(text.index("\nfailed  total"), text.index("\nmissing  kernel/k0"))
