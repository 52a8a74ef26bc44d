"""The subcommands with the real workers."""

import json
import resource

import jsonschema

from support import CliTest

PASSIVE = {"OMP_WAIT_POLICY": "passive"}
BRIEFLY = ["--rounds", "2", "--budget", "1ms"]


class Commands(CliTest):
    def backends(self):
        workers = json.loads(self.gpukit("info", "--json").stdout)["workers"]
        return {backend["name"]: backend for worker in workers for backend in worker["backends"]}

    def test_a_report_fits_its_schema_and_its_config_gives_the_same_cases(self):
        report = self.gpukit_json("run", "--shape", "50x100", *BRIEFLY, env=PASSIVE)
        jsonschema.validate(report, json.loads(self.gpukit("schema", "report").stdout))
        jsonschema.validate(report["config"], json.loads(self.gpukit("schema", "config").stdout))
        self.assertEqual({result["status"] for result in report["results"]}, {"passed"})
        for result in report["results"]:
            if not result["workload"].startswith("alloc."):
                self.assertGreater(result["ceiling_fraction"], 0, result["id"])
        again = self.gpukit("run", "--config", self.write("c.json", report["config"]), "--dry-run")
        self.assertEqual(again.stdout.split(), [result["id"] for result in report["results"]])

    def test_quick_takes_each_core_family_from_cache_to_memory_on_every_backend(self):
        ids = [line.split("/") for line in self.gpukit("run", "--dry-run").stdout.split()]
        for name, backend in self.backends().items():
            last_cache = backend["caches"][-1]["bytes"] * backend["caches"][-1]["instances"]
            for family in ("alloc.", "fill.", "transform.", "reduce."):
                for variant in ("plain", "tuned"):
                    sizes = [4 * int(id[3]) for id in ids if id[0].startswith(family)
                             and id[1:3] == [name, "f32"] and id[4:] == [variant]]
                    self.assertLess(min(sizes), last_cache)
                    self.assertGreaterEqual(max(sizes), 4 * last_cache)

    def test_every_built_in_suite_can_be_planned(self):
        suites = self.gpukit("--complete", "run", "--suite", "").stdout.split()
        self.assertLessEqual({"quick", "full", "acceptance", "conformance", "ci"}, set(suites))
        for suite in suites:
            self.assertTrue(self.gpukit("run", "--suite", suite, "--dry-run").stdout, suite)

    def test_a_case_too_big_for_memory_is_refused_and_the_rest_run(self):
        report = self.gpukit_json("validate", "--workload", "fill.value", "--variant", "tuned",
                                  "--shape", "2^44,1000", expect=4, env=PASSIVE)
        for result in report["results"]:
            if result["shape"] == [1000]:
                self.assertEqual(result["status"], "passed")
            else:
                self.assertEqual(result["status"], "error")
                self.assertIn("memory", result["message"])
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 4 << 20)

    def test_the_printed_command_reproduces_a_failure(self):
        results = self.gpukit_json("selftest", "--workload", "fault.no_op", env=PASSIVE)["results"]
        self.assertEqual(results[0]["status"], "wrong")
        self.command("sh", "-c", results[0]["reproduce"], expect=3)

    def test_list_shows_workloads_with_their_parameters(self):
        self.assertRegex(self.gpukit("list").stdout, r"transform\.scale .*\n +f32 .* alpha=")
        for flags, shown in (([], False), (["--workload", "fault.*"], True)):
            workloads = json.loads(self.gpukit("list", "--json", *flags).stdout)["workloads"]
            self.assertEqual(any(workload["role"] == "fault" for workload in workloads), shown)
        self.assertIn("did you mean 'reduce.sum'",
                      self.gpukit("list", "--workload", "reduce.smu", expect=4).stderr)

    def test_info_names_every_backend(self):
        text = self.gpukit("info").stdout
        for name in self.backends():
            self.assertRegex(text, f"Backend +{name}: ")
