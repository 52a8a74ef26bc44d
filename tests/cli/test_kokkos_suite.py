"""The `kokkos` suite finds the defects of the Kokkos that it is built with, and no others."""

from collections import Counter

from mock_worker import MockWorker
from support import CliTest

FAMILIES = {"atomic", "sort", "algorithm", "view", "policy", "team", "container"}
YIELDING = {"OMP_WAIT_POLICY": "passive"}


def family(case_id):
    return case_id.split(".")[0]


def releases(report):
    """The Kokkos behind each backend."""
    return {backend["name"]: tuple(map(int, worker["kokkos_version"].split(".")))
            for worker in reversed(report["context"]["workers"]) for backend in worker["backends"]}


class Tables(CliTest):
    # A worker that dies cannot name a defect. These rows kill Kokkos 3.4.
    CRASHES = {"pow.integer", "min.atomic", "max.atomic", "sort.range.i32", "sort.range.i64"}

    def test_a_row_fails_only_where_this_kokkos_has_a_known_defect(self):
        report = self.gpukit_json("validate", "--suite", "kokkos", "--workload", "check.*",
                                  "--set", "draws=16", "--no-search", env=YIELDING, expect=3)
        release = releases(report)
        passed = Counter(result["backend"] for result in report["results"]
                         if result["status"] == "passed")
        self.assertTrue(all(passed[backend] > 300 for backend in release), passed)
        for result in report["results"]:
            with self.subTest(result["id"], message=result["message"]):
                if result["status"] == "crashed":
                    self.assertLess(release[result["backend"]], (3, 6, 1))
                    self.assertIn(result["params"]["op"], self.CRASHES)
                elif result["status"] == "wrong":
                    self.assertIn(result["known_defect"]["description"], result["message"])
                elif result["status"] != "passed":
                    self.assertRegex(result["message"], "needs Kokkos|has no")

    def test_validate_and_soak_shrink_a_defect_that_every_release_has(self):
        for command in (["validate"], ["soak", "--duration", "0.2s"]):
            report = self.gpukit_json(*command, "--workload", "check.scatter", "--backend",
                                      "serial", "--set", "op=sum.atomic", expect=3)
            [wrong] = [result for result in report["results"] if result["status"] == "wrong"]
            self.assertEqual(wrong["id"], "check.scatter/serial/i32/1/plain/op=sum.atomic")
            self.assertEqual(wrong["known_defect"]["fixed_in"], "")
            self.assertIn("allocates = yes", wrong["message"])

    def test_the_table_tells_other_failures_from_known_defects(self):
        report = self.gpukit_json("validate", "--workload", "check.scatter", "--backend", "serial",
                                  "--set", "op=sum.atomic", "--no-search", expect=3)
        table = self.gpukit("report", self.write("known.json", report)).stdout
        self.assertIn("Every failure is a known defect", " ".join(table.split()))
        known = report["results"][0]
        report["results"].append({**known, "id": known["id"] + "2", "known_defect": None,
                                  "message": "something new"})
        table = " ".join(self.gpukit("report", self.write("both.json", report)).stdout.split())
        self.assertIn("explain 1 failure, and not the other 1.", table)
        self.assertLess(table.index("something new"),
                        table.index(known["known_defect"]["description"]))

    def test_a_known_defect_neither_hides_a_crash_in_its_row_nor_keeps_it_large(self):
        # The first few draws are made however short the time. With these seeds they show both.
        for seed in (1, 2, 5):
            report = self.gpukit_json("soak", "--duration", "1ms", "--workload", "check.scatter",
                                      "--backend", "serial", "--set", "op=max.atomic",
                                      "--seed", seed, expect=3)
            if releases(report)["serial"] >= (3, 6, 1):
                self.skipTest("this Kokkos does not crash")
            [crash] = [result for result in report["results"] if result["status"] == "crashed"]
            self.assertLessEqual(int(crash["id"].split("/")[3]), 4)

    def test_the_defects_of_operators_are_known_on_any_number_of_threads(self):
        rows = ("reduce.op,transform_reduce.op,exclusive_scan.op,inclusive_scan.op,"
                "inclusive_scan.init,transform_exclusive_scan,transform_inclusive_scan.init")
        results = self.gpukit_json("validate", "--workload", "check.*algorithm", "--threads", "1,3",
                                   "--set", f"op={rows},draws=48", "--no-search", env=YIELDING,
                                   expect=None)["results"]
        for result in results:
            with self.subTest(result["id"], message=result["message"]):
                if result["status"] not in ("passed", "unsupported"):
                    self.assertIsNotNone(result["known_defect"])
                    # One thread leaves none idle.
                    self.assertNotRegex(result["id"], "reduce.*threads=1$")

    def test_only_the_commands_that_check_take_the_suites_tables(self):
        for command, has_tables in (("validate", True), ("soak", True), ("run", False)):
            ids = self.gpukit(command, "--suite", "kokkos", "--dry-run").stdout.split()
            self.assertEqual("check" in map(family, ids), has_tables, command)


class KokkosSuite(CliTest):
    def test_it_is_wrong_exactly_where_this_kokkos_has_a_known_defect(self):
        report = self.gpukit_json("validate", "--suite", "kokkos", "--exclude", "check.*",
                                  env=YIELDING, expect=None)
        release = releases(report)
        for result in report["results"]:
            params, version = result["params"], release[result["backend"]]
            fixed_in = None
            if result["workload"] == "view.fill" and params["rank"] == 7 and version < (4, 4):
                fixed_in = "4.4.00"
            if params.get("in_place") and params["exclusive"] and (3, 6) <= version < (4, 3):
                fixed_in = "4.3.00"
            with self.subTest(result["id"]):
                self.assertEqual((result["known_defect"] or {}).get("fixed_in"), fixed_in)
                if fixed_in:
                    self.assertEqual(result["status"], "wrong")
                    self.assertIn(f"fixed in {fixed_in}", result["message"])
                elif result["status"] != "passed":
                    self.assertRegex(result["message"], "came with Kokkos|on a host backend")
        self.assertEqual({family(result["id"]) for result in report["results"]}, FAMILIES)

    def test_a_version_alone_does_not_make_a_defect(self):
        [result] = self.gpukit_json("validate", "--case",
                                    "view.fill/serial/f64/50000/plain/rank=7")["results"]
        self.assertEqual((result["status"], result["known_defect"]), ("passed", None))

    def test_unoptimised_ranks_are_checked_and_not_timed(self):
        results = self.gpukit_json("run", "--workload", "view.copy", "--backend", "serial",
                                   "--set", "rank=2,4", "--rounds", 1, "--no-ceilings")["results"]
        self.assertEqual([result["status"] for result in results], ["passed", "unsupported"])
        self.assertIn("right, but not timed", results[1]["message"])

    def test_a_glob_takes_them_only_by_their_family(self):
        def families(glob):
            ids = self.gpukit("run", "--workload", glob, "--dry-run").stdout.split()
            return set(map(family, ids))
        self.assertFalse(families("*") & (FAMILIES | {"alias", "check"}))
        self.assertEqual(families("s*"), {"scan"})
        self.assertEqual(families("sort.*"), {"sort"})

    def test_the_array_library_is_right_in_place_and_with_overlap(self):
        results = self.gpukit_json("validate", "--workload", "alias.*", "--shape", "0,1,67,2^18+1",
                                   env=YIELDING)["results"]
        self.assertEqual({result["status"] for result in results}, {"passed"})

    def test_workers_may_lack_the_workloads_of_an_optional_entry(self):
        mock = MockWorker(self.dir)
        for optional, code in ((True, 0), (False, 2)):
            config = self.write("c.json", {"cases": [
                {"workload": "fill.value"}, {"workload": "sort.whole", "optional": optional}]})
            self.gpukit("validate", "--worker", mock.path, "--config", config, expect=code)
