"""A real CUDA build on the pretend card. That tests its host side, and no value or speed."""

import json
import os
import shutil
from collections import Counter
from unittest import mock

from support import BUILD, DRIVER, ROOT, CliTest
from trusting_worker import write_trusting_worker

CARD = BUILD / "tests/pretend-cuda"
WORKER = BUILD / "bin/gpukit-worker-cuda"
SIDE_WORKERS = BUILD / "tests/.workers"
BRIEFLY = ("--budget", "1ms", "--min-samples", "1")


class OnPretendCard(CliTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(
            os.environ, LD_PRELOAD=str(CARD / "libcuda.so.1"), LD_LIBRARY_PATH=str(CARD)))

    def trusting(self, real=WORKER, folder="bin"):
        return write_trusting_worker(self.dir / "build" / folder / real.name, real)

    def report(self, command, worker, *flags, **options):
        return self.gpukit_json(command, "--worker", worker, "--backend", "cuda", *flags, **options)

    def traced(self, action):
        """The lines of the card's trace, in words."""
        with mock.patch.dict(os.environ, PRETEND_CUDA_TRACE=str(self.dir / "trace")):
            action()
        return [line.split() for line in (self.dir / "trace").read_text().splitlines()]


class PlantedFaults(OnPretendCard):
    def result(self, variant, memory="device", expect=4):
        [result] = self.report("run", SIDE_WORKERS / "planted-cuda", "--workload", "planted.host",
                               "--variant", variant, "--memory", memory, "--no-ceilings",
                               expect=expect)["results"]
        return result

    def test_a_host_read_of_device_memory_is_caught(self):
        self.assertIn("the host touched device memory", self.result("read")["message"])
        self.result("read", "pinned", expect=0)

    def test_a_missing_fence_is_caught(self):
        for memory in ("pinned", "shared"):
            self.assertIn("before a fence", self.result("launch_and_read", memory)["message"])
            self.result("launch_fence_and_read", memory, expect=0)

    def test_a_refused_launch_is_an_error_and_gets_no_time(self):
        result = self.result("refused")
        self.assertEqual((result["status"], result["timing"]), ("error", None))
        self.assertIn("cannot launch the kernel: invalid configuration", result["message"])

    def test_only_a_call_that_does_not_wait_gets_a_time_on_the_device(self):
        timing = self.result("launch", expect=0)["timing"]
        self.assertAlmostEqual(timing["device_median_s"] / 2e-6, 1, places=3)
        self.assertEqual({each["gpu_clock_hz"] for each in timing["rounds"]}, {1980e6})
        waiting = self.result("launch_fence_and_read", "pinned", expect=0)["timing"]
        self.assertIsNone(waiting["device_median_s"])

    def test_no_compute_ceiling_bounds_matrix_units_or_16_bit_reals(self):
        results = self.report("run", SIDE_WORKERS / "planted-cuda", "--workload", "planted.flops",
                              "--dtype", "all", "--no-ceilings", "--rounds", "1")["results"]
        self.assertEqual(
            {(r["dtype"], r["variant"]): (r["flops"], r["execution"]["flop_dtype"])
             for r in results},
            {("f32", "scalar"): (1, "f32"), ("f32", "matrix"): (1, None),
             ("f16", "scalar"): (1, None), ("f16", "matrix"): (1, None)})


class RealWorkers(OnPretendCard):
    def assert_all_ran(self, report, at_least):
        statuses = Counter(result["status"] for result in report["results"])
        self.assertLessEqual(statuses.keys(), {"passed", "unsupported"})
        self.assertGreaterEqual(statuses["passed"], at_least)

    def test_the_product_itself_trusts_nothing(self):
        report = self.report("validate", WORKER, "--workload", "fill.value,copy.h2d", "--shape",
                             "100", "--dtype", "f32", "--variant", "tuned", expect=3)
        self.assertEqual({result["workload"]: result["status"] for result in report["results"]},
                         {"fill.value": "wrong", "copy.h2d": "passed"})

    def test_every_edge_case_keeps_to_the_rules(self):
        self.assert_all_ran(self.report("validate", self.trusting()), 10_000)

    def test_so_do_drawn_cases(self):
        self.assert_all_ran(self.report("soak", self.trusting(), "--duration", "20s"), 10)

    def test_so_does_the_timing_of_the_kokkos_suite(self):
        self.assert_all_ran(
            self.report("run", self.trusting(), "--suite", "kokkos", "--rounds", "1", *BRIEFLY), 60)

    def test_so_do_the_examples_and_the_ceilings(self):
        report = self.report("run", self.trusting(SIDE_WORKERS / "examples-cuda"), "--rounds", "1",
                             *BRIEFLY)
        self.assert_all_ran(report, 12)
        self.assertTrue(report["compute_ceilings"])
        for ceiling in report["ceilings"]:
            self.assertAlmostEqual(ceiling["bytes_per_second"] / ceiling["peak_fraction"] / 1e9,
                                   3352.32)

    def test_a_tile_that_no_block_holds_is_an_error_and_not_wrong(self):
        report = self.report("validate", SIDE_WORKERS / "examples-cuda", "--case",
                             "example.stencil/cuda/f64/40x40x40/tiled/tile=33", expect=4)
        self.assertEqual(report["results"][0]["status"], "error")

    def test_a_scan_over_a_team_has_one_lane_in_each_thread(self):
        trace = self.traced(lambda: self.report("validate", self.trusting(), "--workload",
                                                "team.scan", "--set", "members=0,2"))
        self.assertEqual({line[1] for line in trace if "TeamScan" in line[-1]}, {"1"})

    def test_a_loop_of_retries_that_would_take_minutes_is_unsupported(self):
        report = self.report("validate", self.trusting(), "--workload", "atomic.compare_exchange",
                             "--shape", "16384", "--variant", "plain")
        self.assertEqual({r["params"]["slots"]: r["status"] for r in report["results"]},
                         {4096: "passed", 1: "unsupported"})

    def test_ab_makes_one_context_for_each_side_in_a_round(self):
        worker = self.trusting()
        trace = self.traced(lambda: self.gpukit(
            "ab", worker, worker, "--backend", "cuda", "--shape", "1000", "--rounds", "12",
            "--workload", "find.all,alloc.zeros,fill.value", "--threshold", "1000%"))
        self.assertEqual(trace.count(["context"]), 2 * (1 + 1 + 12))

    def test_each_card_is_told_apart(self):
        os.environ["PRETEND_CUDA_CARDS"] = "2"
        cards = set()
        for device in "01":
            report = self.report("validate", self.trusting(), "--device", device, "--workload",
                                 "alloc.zeros", "--shape", "1000")
            cards.add(report["context"]["workers"][0]["backends"][-1]["device_uuid"])
        self.assertEqual(len(cards), 2)

    def test_the_benchmark_keeps_each_parts_results_and_goes_on_after_a_failure(self):
        self.trusting()
        shutil.copy(DRIVER, self.dir / "build/bin")
        # This build has no application, so the first part fails.
        self.command(ROOT / "scripts/benchmark", "--build", "build", "--backend", "cuda",
                     "program", "cards", expect=1)
        results = self.dir / "build/benchmark"
        self.assertIn("**no**", (results / "program.md").read_text())
        self.assertIn("card 0", (results / "cards.md").read_text())
        self.assertTrue(json.loads((results / "card-0.json").read_text())["complete"])
