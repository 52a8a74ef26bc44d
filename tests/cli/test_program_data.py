"""Whether a Kokkos application is right, and what it moves: on each Kokkos, and on scripts."""

import json
import platform
import unittest

from mock_programs import kokkos_caller, script
from program_support import ProgramTest
from support import BUILD

APPLICATIONS = sorted(BUILD.glob("tests/application-*"))
UNTIMED = ["--rounds", 4, "--time-limit", "1ms", "--threshold", "1000000%", "-q"]
QUIET_THREADS = {"OMP_PROC_BIND": "false", "OMP_WAIT_POLICY": "passive"}


class DataTest(ProgramTest):
    def check(self, *words, expect):
        """Gives the first finding, and keeps the Views that were not compared, by reason."""
        self.table = self.gpukit(*words, "-o", "out.json", expect=expect, env=QUIET_THREADS).stdout
        self.document = json.loads((self.dir / "out.json").read_text())
        self.skipped = {entry["reason"]: set(entry["views"])
                        for entry in (self.document["data"] or {}).get("not_compared", [])}
        return next(iter(self.document["data_findings"]), None)

    def compare(self, old, new, *words, expect):
        return self.check("ab", "--program", "kokkos", old, new, *UNTIMED, *words, expect=expect)


@unittest.skipUnless(APPLICATIONS, "no Kokkos for the host")
class Application(DataTest):
    def change(self, application, changes, *words, expect=0):
        flags = [f"--new-arg={change}" for change in changes.split()]
        return self.compare(application, application, "--threads", 2, *flags, *words, expect=expect)

    def test_a_fault_is_named_by_kernel_call_view_and_index(self):
        faults = {"float": ("rate", 1, "rate", 0), "short": ("map", 1, "y", 2999),
                  "index": ("map", 1, "y", 77), "late": ("map", 31, "y", 2999),
                  "integer": ("bin", 1, "bin", 5), "floats": ("light", 1, "light", 123),
                  "struct": ("particles", 1, "particles", 9), "unmanaged": ("keep", 1, "kept", 0),
                  "late rounding": ("map", 31, "y", 2999), "short fused": ("both", 1, "y", 2999),
                  "index renamed": ("logistic", 1, "y", 77), "fewer": ("rate", 40, "rate", None),
                  "more": ("rate", 41, "rate", 0),
                  "reordered integer_last": ("count", 1, "counts", 1500)}
        for application in APPLICATIONS:
            for changes, place in faults.items():
                with self.subTest(application=application.name, changes=changes):
                    finding = self.change(application, changes, expect=3)
                    self.assertEqual(
                        tuple(finding[key] for key in ("kernel", "call", "view", "index")), place)
                    self.assertEqual(finding["kind"], "differs")
        self.assert_fits_schema(self.document, "comparison")

    def test_both_values_are_given_and_the_flags_excuse_the_fault(self):
        application = APPLICATIONS[0]
        finding = self.change(application, "floats", expect=3)
        self.assertAlmostEqual(finding["old"], 124 / 7, places=5)
        self.assertAlmostEqual(finding["relative_error"], 0.001, places=6)
        self.assertIn("element 123 of the View 'light'", " ".join(self.table.split()))
        self.assertIn("--ignore-view", self.table)
        self.change(application, "floats", "--tolerance", "0.01")
        self.change(application, "integer", "--ignore-view", "b?n")
        self.assertEqual(self.skipped["ignored"], {"bin"})
        self.change(application, "integer", "--no-check")
        self.assertIn("UNCHECKED", self.table)
        self.change(application, "rounding", "--tolerance", "0", expect=3)

    def test_a_harmless_change_passes_and_what_was_not_compared_is_named(self):
        for application in APPLICATIONS:
            for changes, skipped in {"": {}, "rounding": {"sensitive": {"residual"}}, "renamed": {},
                                     "fused": {"no_counterpart": {"rate"}},
                                     "absorbed rounding": {"no_counterpart": {"rate"},
                                                           "sensitive": {"residual"}},
                                     "reordered": {"reordered": {"order"}}, "swap": None,
                                     "edge_first": {"no_counterpart": {"field"}}}.items():
                with self.subTest(application=application.name, changes=changes):
                    self.change(application, changes)
                    self.assertGreater(self.document["data"]["agreeing_writes"], 120)
                    self.skipped.pop("addresses", None)
                    if skipped is not None:
                        self.assertEqual(self.skipped, skipped)
            self.change(application, "unsteady", "--old-arg=unsteady")
            self.assertEqual(self.skipped["unsteady"], {"noise"})
            self.assertEqual({case["id"] for case in self.document["cases"]
                              if case["unchecked"]} & {"kernel/noise", "kernel/map"},
                             {"kernel/noise"})

    def test_one_source_passes_on_another_kokkos(self):
        self.compare(APPLICATIONS[0], APPLICATIONS[-1], "--threads", 1, expect=0)
        self.assertEqual([case["id"] for case in self.document["cases"]
                          if case["verdict"] in ("new", "missing")], [])

    def test_a_dropped_result_and_a_dropped_initialisation_do_not_pass(self):
        for changes in ("dropped", "dropped renamed", "idle renamed", "no_copy"):
            finding = self.change(APPLICATIONS[0], changes, expect=3)
            self.assertEqual(finding["view"], "result" if changes == "no_copy" else "kept")
        finding = self.change(APPLICATIONS[0], "unwritten", expect=3)
        self.assertEqual((finding["kind"], finding["view"]), ("uninitialised", "bias"))

    def test_validate_finds_unwritten_reads_and_unrepeatable_results(self):
        faults = {"unwritten": ("uninitialised", "bias", "bias"),
                  "unsteady": ("unrepeatable", "noise", "noise")}
        if platform.machine() == "x86_64":
            faults["unwritten_sum"] = ("uninitialised", "sum", "padded")
        for application in APPLICATIONS:
            words = ["validate", "-q", "--threads", 2, "--program", "kokkos", application]
            self.assertIsNone(self.check(*words, expect=0))
            for change, place in faults.items():
                self.gpukit(*words, "-o", "out.json", "--", change, expect=3, env=QUIET_THREADS)
                report = json.loads((self.dir / "out.json").read_text())
                finding = report["data_findings"][0]
                self.assertEqual((finding["kind"], finding["kernel"], finding["view"]), place)
        self.assert_fits_schema(report, "report")

    def test_the_parts_add_up_and_kokkos_own_kernels_are_none_of_them(self):
        for application in APPLICATIONS:
            for within in ([], ["--within", "steps"]):
                results = self.run_program("kokkos", application, "--threads", 2, "--no-ceilings",
                                           *within, env=QUIET_THREADS)
                parts = [result for id, result in results.items()
                         if id != "total" and not id.startswith("region/")]
                self.assertAlmostEqual(sum(part["timing"]["median_s"] for part in parts),
                                       results["total"]["timing"]["median_s"], places=7)
                self.assertAlmostEqual(sum(part["share"] for part in parts), 1)
                self.assertEqual(results["copy/x<-y"]["counters"], {"calls": 40})
                self.assertEqual([id for id in results if id.startswith("kernel/Kokkos::")], [])
                self.assertEqual({"startup", "region/inner"} <= set(results), not within)
                self.assertGreater(results["total"]["peak_bytes"], 2**20)
        self.assert_fits_schema(self.report, "report")
        results = self.run_program("kokkos", application, "--within", "step", expect=4)
        self.assertIn("Its regions: steps, inner", results["total"]["message"])

    def test_threads_are_swept(self):
        results = self.run_program("kokkos", APPLICATIONS[0], "--threads", "1,2", "--case", "total")
        self.assertEqual({id: result["threads"] for id, result in results.items()},
                         {"total/threads=1": 1, "total/threads=2": 2})

    @unittest.skipUnless(platform.machine() == "x86_64", "pages are watched only on x86-64")
    def test_bytes_are_counted_where_pages_can_tell(self):
        array = 8 << 18
        for application in APPLICATIONS:
            results = self.run_program("kokkos", application, "--threads", 2,
                                       "--", "streams", env=QUIET_THREADS)
            self.assertAlmostEqual(results["kernel/triad"]["bytes"] / (30 * 3 * array), 1,
                                   delta=0.01)
            self.assertAlmostEqual(results["kernel/update"]["bytes"] / (2 * array), 1, delta=0.01)
            self.assertEqual(results["kernel/triad"]["execution"]["mix"], "triad")
            self.assertGreater(results["kernel/triad"]["ceiling_fraction"], 0)
            for kernel in ("strided", "sparse", "outside", "map", "guarded"):
                self.assertIsNone(results[f"kernel/{kernel}"]["bytes"], kernel)


class Scripted(DataTest):
    def sides(self, python):
        for name in ("old", "new"):
            kokkos_caller(self.dir / name, f"NEW = {name == 'new'}\n{python}\nfinalize()")
        return "old", "new"

    def test_device_memory_is_never_touched_and_is_not_called_passed(self):
        sides = self.sides(
            'allocate(b"d", 1 << 30, 1 << 20, b"Cuda"); kernel(b"k", device=2 << 24)')
        self.compare(*sides, expect=0)
        self.assertEqual(self.skipped, {"device_memory": {"d"}})
        self.assertIn("UNCHECKED", self.table)
        self.gpukit("validate", "--program", "kokkos", "old", expect=4)
        self.assertIsNone(self.run_program("kokkos", "old")["kernel/k"]["bytes"])

    def test_a_difference_that_a_device_may_have_grown_is_neither_wrong_nor_passed(self):
        sides = self.sides(
            'h = view(b"h", 9); kernel(b"k", device=2 << 24); h[0] = 0.3 + NEW / 1e6')
        self.compare(*sides, expect=4)
        self.compare(*sides, "--tolerance", "1e-9", expect=3)

    def test_a_fault_is_found_long_after_the_snapshots_are_full(self):
        sides = self.sides('''a = view(b"a", 1 << 21)
for call in range(1, 500):
    kernel(b"k", body=lambda: a.__setitem__(call, 0.1 * call + (NEW and call == 430)))''')
        finding = self.compare(*sides, "--case", "kernel/k", expect=3)
        self.assertEqual((finding["call"], finding["index"]), (430, 430))

    def test_kernels_of_two_threads_are_judged_by_what_they_leave_in_the_end(self):
        sides = self.sides('''import random, threading, time
def work(data, last):
    for step in range(20):
        time.sleep(random.random() / 2000)
        kernel(b"k", body=lambda: data.__setitem__(step, step + last))
views = [view(b"a", 20, ctypes.c_int), view(b"b", 20, ctypes.c_int)]
threads = [threading.Thread(target=work, args=(views[i], i * NEW)) for i in (0, 1)]
[thread.start() for thread in threads]; [thread.join() for thread in threads]''')
        self.check("validate", "--program", "kokkos", "old", expect=0)
        self.assertEqual(self.compare(*sides, expect=3)["view"], "b")

    def test_a_difference_that_only_the_new_side_shows_now_and_then_does_not_pass(self):
        sides = self.sides('''a = view(b"a", 9)
runs = open(f"runs{NEW}", "a"); runs.write("x")
kernel(b"k", body=lambda: a.__setitem__(3, 0.1 + (NEW and runs.tell() == 2)))''')
        self.compare(*sides, expect=4)
        self.assertIn("now and then", self.table)

    def test_each_rank_is_held_to_its_own_record(self):
        for name in ("old", "new"):
            kokkos_caller(self.dir / f"{name}.py", f'''a = view(b"a", 9)
rank = int(os.environ["PMI_RANK"])
kernel(b"k", body=lambda: a.__setitem__(3, 0.1 + rank + ({name == "new"} and rank == 2)))''')
            launcher = "#!/bin/sh\nfor r in 0 1 2; do PMI_RANK=$r $0.py & done; wait\n"
            self.write(name, launcher).chmod(0o755)
        self.compare("old", "old", expect=0)
        self.assertIn("on rank 2", self.compare("old", "new", expect=3)["message"])


class Output(DataTest):
    def test_the_output_vouches_for_no_kernel_if_a_line_that_is_left_out_differs(self):
        def unchecked(peak):
            for name, value in ("old", 2), ("new", peak):
                script(self.dir / name, '[ -z "$KOKKOS_TOOLS_LIBS" ] || ./inner\n'
                       f"echo steps 3; echo peak {value}")
            self.compare("old", "new", "--check-output", "steps", expect=0)
            return {case["id"] for case in self.document["cases"] if case["unchecked"]}
        kokkos_caller(self.dir / "inner", 'kernel(b"sum"); finalize()')
        self.assertEqual(unchecked(2), set())
        self.assertEqual(unchecked(7), {"kernel/sum"})
        self.assertIn("line 2 of the output is 7, and was 2", " ".join(self.table.split()))
