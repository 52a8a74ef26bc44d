"""The checks pass correct kernels, and each planted fault trips the check that is meant for it."""

from support import BUILD, DRIVER, CliTest

# Suites run more threads than a small machine has cores.
YIELDING = {"OMP_WAIT_POLICY": "passive"}

CAUGHT_BY = {
    "canary": ["overrun", "underrun", "padding_write"],
    "input": ["changed_input"],
    "value": ["no_op", "dropped_tail", "duplicated_element", "swapped_elements", "double_visit",
              "ignored_pitch", "nan", "infinity", "last_bit", "flushed_subnormals",
              "lost_zero_sign", "rough_sine", "unset_zeros", "wrong_indices", "max_dropped_tail",
              "max_from_zero", "sum_dropped_element", "sum_duplicated_element", "lost_carry",
              "narrowed_accumulator"],
    "count": ["wrong_count"],
    "repeat": ["repeating_threads", "repeating_calls"],
    "mean": ["biased_random"],
    "distribution": ["misshapen_random"],
}
IN_PASS = {"sum_dropped_element": "exact", "sum_duplicated_element": "exact", "lost_carry": "exact",
           "narrowed_accumulator": "rounding", "max_dropped_tail": "extreme last"}


class Suites(CliTest):
    def test_conformance_passes_and_leaves_no_workload_or_dtype_out(self):
        results = self.gpukit_json("validate", env=YIELDING)["results"]
        passed = [result for result in results if result["status"] == "passed"]
        self.assertGreaterEqual(len(passed), 5000)
        self.assertLessEqual({result["status"] for result in results}, {"passed", "unsupported"})
        offered = self.gpukit("run", "--workload", "*", "--dtype", "all", "--shape", "4x4",
                              "--dry-run").stdout.split()
        covered = {(r["workload"], r["backend"], r["dtype"], r["variant"]) for r in passed}
        for workload, backend, dtype, _, variant in (case.split("/") for case in offered):
            self.assertIn((workload, backend, dtype, variant), covered)

    def test_each_fault_is_caught_by_its_own_check(self):
        caught = {}
        for result in self.gpukit_json("selftest", env=YIELDING)["results"]:
            family, name = result["workload"].split(".")
            if family != "fault":
                self.assertEqual(result["status"], "passed", result["id"])
            elif result["status"] != "unsupported":
                caught.setdefault(name, set()).add(result["validation"]["first_mismatch"]["check"])
                self.assertIn(IN_PASS.get(name, ""), result["message"])
        expected = {name: {check} for check, names in CAUGHT_BY.items() for name in names}
        self.assertEqual(caught, expected)

    def test_a_wrong_result_outranks_a_failure_to_write(self):
        wrong = ["validate", "--workload", "fault.no_op", "--shape", "100000"]
        self.assertIn("/dev/full", self.gpukit(*wrong, "-o", "/dev/full", expect=3).stderr)
        done = self.command("bash", "-c", 'ulimit -f 8; trap "" XFSZ; exec "$@"', "-", DRIVER,
                            *wrong, "--dump", "arrays", expect=3)
        self.assertIn("then:", done.stdout)

    def test_bytes_are_the_distinct_elements_read_and_written(self):
        expected = {"fill.value": 2400, "transform.triad": 7200, "transform.increment": 4800,
                    "transform.broadcast": 4800 + 80 + 120, "reduce.dot": 4800, "copy.h2d": 4800,
                    "alloc.zeros": 2400, "alloc.undef": None, "launch.empty": None}
        report = self.gpukit_json("validate", "--workload", ",".join(expected), "--shape", "20x30",
                                  "--layout", "contiguous,pitched")
        found = {(r["workload"], r["bytes"]) for r in report["results"] if r["status"] == "passed"}
        self.assertEqual(found, set(expected.items()))


class WorkerByItself(CliTest):
    def setUp(self):
        super().setUp()
        self.worker = sorted((BUILD / "bin").glob("gpukit-worker-*"))[-1]
        self.backend = self.worker.name.split("-")[-1]

    def run_case(self, workload, rest, *flags, expect=0):
        done = self.command(self.worker, "--case", f"{workload}/{self.backend}/{rest}", *flags,
                            expect=expect)
        return done.stdout + done.stderr

    def test_a_case_is_checked_and_timed(self):
        self.assertIn("GB/s", self.run_case("reduce.sum", "f32/4096/tuned"))
        self.assertIn("of 1 calls", self.run_case("reduce.sum", "f32/4096/tuned", "--cold"))

    def test_a_wrong_result_gives_its_place_and_is_not_timed(self):
        text = self.run_case("fault.dropped_tail", "f32/100/plain", expect=3)
        self.assertIn("index 99", text)
        self.assertNotIn("GB/s", text)

    def test_a_case_too_big_for_memory_is_an_error(self):
        self.assertIn("GiB is free", self.run_case("fill.value", f"f32/{2**45}/plain", expect=4))

    def test_bad_usage_names_the_cause(self):
        self.assertIn("--threads", self.run_case("fill.value", "f32/1/plain", "--thread", expect=2))
        self.assertIn("reduce.sum", self.run_case("reduce.sun", "f32/1/plain", expect=2))
        self.assertIn("--case", self.command(self.worker, expect=2).stderr)
