"""The checks pass correct kernels, and each planted fault trips the check that is meant for it."""

import unittest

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
              "narrowed_accumulator", "halo_short", "second_output", "dirty_scratch",
              "read_past_end", "every_50th_call", "forgotten_atomic", "replayed_answer",
              "read_output", "after_20_calls"],
    "untouched": ["halo_long"],
    "count": ["wrong_count"],
    "repeat": ["repeating_threads", "repeating_calls"],
    "mean": ["biased_random"],
    "distribution": ["misshapen_random"],
}
IN_PASS = {"sum_dropped_element": "exact", "sum_duplicated_element": "exact", "lost_carry": "exact",
           "narrowed_accumulator": "rounding", "max_dropped_tail": "extreme last",
           "halo_short": "out(18, 0, 0): got nan (never written)", "halo_long": "out(19, 0, 0)",
           "second_output": "difference(0)", "dirty_scratch": "sum(0): got nan",
           "read_past_end": "sum(262146): got nan", "replayed_answer": "on new inputs",
           "read_output": "found the outputs of the one before", "after_20_calls": "in check"}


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

    def test_a_search_that_stops_at_a_nan_has_no_bandwidth(self):
        report = self.gpukit_json("validate", "--workload", "reduce.argmax,reduce.min", "--shape",
                                  "4096", "--set", "values=ordinary,nan,special")
        found = {(r["variant"], r["params"]["values"], r["bytes"]) for r in report["results"]}
        self.assertEqual(found, {("plain", "ordinary", 16384), ("plain", "nan", 16384),
                                 ("plain", "special", 16384), ("tuned", "ordinary", 16384),
                                 ("tuned", "nan", None), ("tuned", "special", None)})

    def test_each_case_is_held_to_a_ceiling_with_its_own_mix(self):
        mixes = {"copy.d2d": "copy", "transform.triad": "triad", "transform.increment": "update"}
        report = self.gpukit_json("run", "--workload", ",".join(mixes), "--shape", "2^16",
                                  "--variant", "tuned", "--backend", "serial", "--rounds", "1")
        ceilings = {ceiling["mix"]: ceiling for ceiling in report["ceilings"]}
        for result in report["results"]:
            mix = mixes[result["workload"]]
            self.assertEqual(result["execution"]["mix"], mix)
            self.assertEqual("update" in ceilings[mix]["case_id"], mix == "update")
            self.assertEqual("copy" in ceilings[mix]["case_id"], mix == "copy")
            self.assertAlmostEqual(result["ceiling_fraction"],
                                   result["bytes_per_second"] / ceilings[mix]["bytes_per_second"])


@unittest.skipUnless((BUILD / "bin/gpukit-worker-openmp").exists(), "needs OpenMP")
class SmallerTeams(CliTest):
    def validate(self, *flags, env, expect):
        return self.gpukit_json("validate", "--workload", "reduce.sum,scan.sum", "--shape", "2^18",
                                "--backend", "openmp", *flags, env={**YIELDING, **env},
                                expect=expect)["results"]

    def test_a_variable_that_shrinks_the_team_is_named_and_blames_no_kernel(self):
        for name, value in [("OMP_DYNAMIC", "true"), ("OMP_THREAD_LIMIT", "2"),
                            ("OMP_MAX_ACTIVE_LEVELS", "0")]:
            for result in self.validate("--threads", "3", env={name: value}, expect=4):
                self.assertEqual(result["status"], "error")
                self.assertIn(name, result["message"])

    def test_the_default_team_keeps_to_the_limit_and_is_recorded(self):
        results = self.validate(env={"OMP_THREAD_LIMIT": "1"}, expect=0)
        self.assertEqual({result["execution"]["threads"] for result in results}, {1})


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
