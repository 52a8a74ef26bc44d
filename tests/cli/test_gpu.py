"""What the driver does differently for a GPU: shapes, limits and processes, on a mock worker."""

import json

import jsonschema

from mock_worker import MockWorker
from support import CliTest

MEMORY = ("--suite", "acceptance", "--workload", "fill.value,reduce.sum", "--rounds", "1")


class GpuTest(CliTest):
    def on_mock(self, *args, backends=("cuda",), **script):
        self.mock = MockWorker(self.dir, backends=list(backends), **script)
        return [*args, "--worker", self.mock.path]


class RatedPeak(GpuTest):
    def accept(self, reached, *flags, expect=0, **script):
        """On a card whose every kernel reaches this bandwidth."""
        script = {"peak": 1e12, "ceilings": {"only": reached}, "bandwidth": reached, **script}
        return self.gpukit_json(*self.on_mock("run", *MEMORY, *flags, **script), expect=expect)

    def test_each_ceiling_has_its_share_of_the_peak(self):
        report = self.accept(9e11)
        self.assertEqual([round(c["peak_fraction"], 6) for c in report["ceilings"]], [0.9] * 2)
        jsonschema.validate(report, json.loads(self.gpukit("schema", "report").stdout))
        table = self.gpukit("report", self.write("run.json", report)).stdout
        self.assertRegex(table, r"cuda +read +512 MiB +memory +900 +90%")

    def test_a_sick_card_fails_though_it_is_at_its_own_ceiling(self):
        report = self.accept(4.5e11, expect=1)
        self.assertEqual([round(r["ceiling_fraction"], 6) for r in report["results"]], [1, 1])
        [miss] = report["missed_expectations"]
        self.assertIn("45.0% of its rated peak of 1000 GB/s", miss["message"])
        fleet = self.gpukit_json("fleet", self.write("run.json", report), expect=1)
        self.assertEqual(fleet["members"][0]["findings"][0]["problem"], "below_floor")

    def test_the_floor_can_be_moved(self):
        self.accept(4.5e11, "--min-peak-fraction", "40%")
        self.accept(9e11, "--min-peak-fraction", "95%", expect=1)

    def test_a_card_that_was_not_measured_beyond_its_cache_does_not_pass(self):
        for flags in (["--no-ceilings"], ["--shape", "1MiB"], ["--memory", "pinned"]):
            self.accept(9e11, *flags, expect=4)
            self.accept(9e11, *flags, "--min-peak-fraction", "0")

    def test_a_card_without_a_peak_is_named_and_a_cpu_is_not(self):
        for backend, warned in (("cuda", True), ("serial", False)):
            report = self.accept(1e9, peak=None, backends=[backend])
            codes = [warning["code"] for warning in report["context"]["warnings"]]
            self.assertEqual("no_rated_peak" in codes, warned)
            self.assertEqual([c["peak_fraction"] for c in report["ceilings"]], [None] * 2)


class ComputeCeiling(GpuTest):
    def rated(self, backend, flops):
        """The ceiling does 1e12 flops a second, and the case `flops` times 2.5e9."""
        return self.gpukit_json(*self.on_mock(
            "run", "--workload", "reduce.sum", "--variant", "tuned", "--rounds", "1",
            backends=[backend], ceilings={"only": 1e11}, compute=1e12, flops=flops))["results"][0]

    def test_a_gpu_kernel_far_above_it_gets_no_share_of_it(self):
        for backend, flops, roof, share, warnings in (
                ("cuda", 200, "compute", 0.5, []),
                ("cuda", 800, "memory", 0.1, ["above_ceiling"]),
                ("serial", 800, "compute", 2, ["above_ceiling"])):
            result = self.rated(backend, flops)
            self.assertEqual((result["roof"], round(result["ceiling_fraction"], 6)), (roof, share))
            self.assertEqual([warning["code"] for warning in result["warnings"]], warnings)


class Shapes(GpuTest):
    def shapes(self, *flags, **script):
        words = self.on_mock("run", "--dry-run", "--variant", "tuned", *flags,
                             backends=["serial", "cuda"], **script)
        ids = [line.split("/") for line in self.gpukit(*words).stdout.split()]
        return [(parts[1], parts[3]) for parts in ids]

    def config(self, entry, defaults=None):
        return "--config", self.write("c.json", {"defaults": defaults or {},
                                                 "cases": [{"workload": "reduce.sum", **entry}]})

    def test_the_gate_takes_larger_arrays_on_a_gpu(self):
        self.assertEqual(self.shapes("--suite", "ci", "--workload", "fill.value"),
                         [("serial", "500000"), ("cuda", str(2**25))])

    def test_a_shape_that_is_given_later_holds_on_a_gpu_too(self):
        seven = [("serial", "7"), ("cuda", "7")]
        self.assertEqual(self.shapes("--suite", "ci", "--workload", "fill.value", "--shape", "7"),
                         seven)
        self.assertEqual(self.shapes(*self.config({"shape": 7}, {"gpu_shape": 9})), seven)
        self.assertEqual(self.shapes(*self.config({"shape": 7}), shapes=([5], [9])), seven)

    def test_an_entry_or_a_workload_may_give_a_shape_for_a_gpu(self):
        wanted = [("serial", "5"), ("cuda", "9")]
        self.assertEqual(self.shapes(*self.config({"gpu_shape": 9}, {"shape": 5})), wanted)
        self.assertEqual(self.shapes(*self.config({}), shapes=([5], [9])), wanted)

    def test_a_bad_one_is_refused_without_a_gpu_too(self):
        words = self.on_mock("run", *self.config({"gpu_shape": "1M"}), backends=["serial"])
        self.assertRegex(self.gpukit(*words, expect=2).stderr, "gpu_shape.*ambiguous")


class Processes(GpuTest):
    def starts(self, command, backend):
        mock = MockWorker(self.dir / command / backend, backends=[backend])
        sides = ["--worker", mock.path] if command == "run" else [mock.path] * 2
        self.gpukit(command, *sides, "--workload", "alloc.zeros,fill.value", "--variant", "tuned",
                    "--rounds", "4")
        return len({event["pid"] for event in mock.events("request")})

    def test_only_in_ab_does_an_allocation_on_a_gpu_share_its_process(self):
        self.assertEqual(self.starts("ab", "cuda"), 2 * 5)
        self.assertEqual(self.starts("ab", "serial"), 2 * 5 * 2)
        self.assertEqual(self.starts("run", "cuda"), 4 * 2)
