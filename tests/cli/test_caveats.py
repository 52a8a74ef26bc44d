"""What a view must say so that its figures are not mistaken."""

from made_up import comparison, report, result, two_versions
from support import CliTest

VERSIONS = "The Kokkos versions differ: openmp has 5.2.1, serial has 3.4.1."


def both_backends():
    return [result(backend="serial"), result(backend="openmp", seconds=2.6e-6)]


def with_rounds(made, *seconds):
    return {**made, "timing": {**made["timing"], "rounds": [{"samples_s": [s]} for s in seconds]}}


class CaveatTest(CliTest):
    def view(self, document, *flags, form="table"):
        done = self.gpukit("report", self.write("in.json", document), *flags, "--format", form)
        return " ".join(done.stdout.split())

    def test_every_view_of_two_backends_names_their_versions_of_kokkos(self):
        run = two_versions(both_backends())
        nodes = [self.write(f"{host}.json", two_versions(both_backends(), host=host))
                 for host in "ab"]
        fleet = self.gpukit_json("fleet", *nodes)
        for document, *flags in ([run], [run, "--versus", "backend=serial"], [fleet]):
            for form in ("table", "markdown", "html"):
                self.assertIn(VERSIONS, self.view(document, *flags, form=form).replace("\\", ""))

    def test_one_version_or_one_timed_backend_needs_no_caveat(self):
        alike = two_versions(both_backends())
        alike["context"]["workers"][0]["kokkos_version"] = "5.2.1"
        alone = two_versions([result(), result(backend="serial", status="unsupported")])
        for document, *flags in ([alike], [alike, "--versus", "backend=serial"], [alone]):
            self.assertNotIn("versions differ", self.view(document, *flags))

    def test_a_ratio_between_tags_says_which_has_which_version(self):
        clang = two_versions([result(seconds=2)], tags={"cc": "clang"})
        clang["context"]["workers"][1]["kokkos_version"] = "4.6.1"
        gcc = self.write("gcc.json", two_versions([result()], tags={"cc": "gcc"}))
        self.assertIn("openmp with cc=clang has 4.6.1, openmp with cc=gcc has 5.2.1",
                      self.view(clang, gcc, "--versus", "cc=gcc"))

    def test_the_headline_of_ratios_has_the_direction_the_interval_and_the_runs_warnings(self):
        results = both_backends()
        results[0]["warnings"] = [{"code": "cpu_steal", "message": "Stolen."}]
        run = report(results, warnings=[{"code": "debug_build", "message": "Slow."}])
        self.assertIn("openmp is slower, with 2.60x the time over 1 case (95% interval: 2.54 to "
                      "2.66). See the warnings: debug_build, cpu_steal.",
                      self.view(run, "--versus", "backend=serial"))
        self.assertIn("serial is faster, with 0.385x", self.view(run, "--versus", "backend=openmp"))
        results[1] = with_rounds(results[1], 1e-8, 1e-4)
        text = self.view(report(results), "--versus", "backend=serial")
        self.assertRegex(text, r"not shown to differ, .*\(95% interval: too wide to tell\)")

    def test_a_speedup_from_two_rounds_is_untested_and_not_put_down_to_noise(self):
        text = self.view(report([with_rounds(result(variant="plain", seconds=35.6), 35.5, 35.7),
                                 with_rounds(result(seconds=1), 0.99, 1.01)]))
        self.assertIn("?35.6x", text)
        self.assertIn("?: untested, since that takes 3 rounds", text)
        self.assertNotIn("noise", text)

    def test_the_legend_explains_no_column_or_mark_that_the_table_lacks(self):
        text = self.view(report([result()]))
        self.assertIn("time: the median over rounds", text)
        for absent in ("speedup:", "!:", "~:", "?:", "roof"):
            self.assertNotIn(absent, text)

    def test_a_wrong_case_with_right_values_names_the_check_that_failed(self):
        mismatch = {"check": "canary", "index": 8, "got": "1", "expected": "0", "tolerance": 0}
        validation = {"checked": 8, "mismatches": 1, "max_error": 0, "tolerance": 0,
                      "unit": "exact", "first_mismatch": mismatch}
        page = self.view(report([{**result(status="wrong"), "validation": validation}]),
                         form="html")
        self.assertIn('"failed: canary"', page)
        self.assertNotIn('"exact"', page)

    def test_a_change_that_is_not_new_over_old_is_marked_and_explained(self):
        document = comparison({"steady": 0.61})
        document["cases"][0].update(old_median_s=9.52e-3, new_median_s=5.8e-3)
        self.assertNotIn("^", self.view(document))
        document["cases"][0]["new_median_s"] = 1.05e-3
        self.assertRegex(self.view(document), r"1\.05 ms \^-39\.0% .* \^: the times varied")

    def test_inconclusive_cases_stand_together_above_those_that_stayed_the_same(self):
        document = comparison({f"case{i}": 1.01 for i in range(4)})
        for case in document["cases"][1::2]:
            case["verdict"] = "inconclusive"
        self.assertRegex(self.view(document), "case1 .* case3 .* case0 .* case2 ")

    def test_a_duplicate_is_held_to_its_peers_but_is_none_of_them(self):
        def fleet(expect, *nodes):
            files = [self.write(f"{i}.json", report([result(seconds=seconds)], host=host))
                     for i, (host, seconds) in enumerate(nodes)]
            return self.gpukit_json("fleet", *files, expect=expect)

        outvoted = fleet(1, ("a", 1), ("b", 1), *[("c", 1.5)] * 3)
        self.assertEqual(outvoted["groups"][0]["members"], 3)
        self.assertEqual([member["relative_time"] for member in outvoted["members"]],
                         [1, 1, 1.5, 1.5, 1.5])
        self.assertIn("1 slow", fleet(1, ("a", 1), ("b", 1), ("c", 1), ("c", 3))["summary"])
        self.assertIn("Speeds were not compared", fleet(4, ("a", 1), ("a", 1))["summary"])
