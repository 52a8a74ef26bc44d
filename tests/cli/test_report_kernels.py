"""What the renderings say of users' kernels: variants, flops, unchecked cases and mismatches."""

import csv
import io
import json
from xml.etree import ElementTree

import made_up
from made_up import stencil, tuned_report
from support import CliTest

SWEEP = tuned_report([stencil("flat", 8e-6), stencil("tiled", 4e-6, tile=4), stencil("tiled", 2e-6),
                      stencil("teams", 8.01e-6)])
UNCHECKED = {**made_up.result(size=8), "status": "unchecked"}


class KernelReportTest(CliTest):
    def rendered(self, document, form):
        return self.gpukit("report", self.write("in.json", document), "--format", form).stdout

    def lines(self, document):
        """Of the table, with single spaces."""
        return [" ".join(line.split()) for line in self.rendered(document, "table").splitlines()]

    def rows(self, document):
        return list(csv.DictReader(io.StringIO(self.rendered(document, "csv"))))

    def assert_says_unchecked(self, document, endings):
        self.assertRegex(self.lines(document)[-1], "^UNCHECKED ")
        for form in ("table", "markdown", "html", "csv", "junit"):
            text = self.rendered(document, form)
            self.assertIn("unchecked", text, form)
            self.assertNotIn("PASSED", text, form)
        cases = ElementTree.fromstring(self.rendered(document, "junit")).iter("testcase")
        self.assertEqual([case[0].tag if len(case) else "passed" for case in cases], endings)

    def test_the_fastest_variant_and_value_is_named_and_speedups_are_over_the_first(self):
        lines = self.lines(SWEEP)
        self.assertIn("openmp my.stencil f32 2^12 tiled tile=8", lines)
        self.assertIn("tiled tile=4 4.00 us 1.0% 4.10 8.19 50% memory 2.00x L2", lines)
        self.assertIn("teams 8.01 us 1.0% 2.05 4.09 50% memory ~1.00x L2", lines)
        self.assertIn("| f32 2^12 | tiled tile=8 |", self.rendered(SWEEP, "markdown"))
        self.assertEqual([(row["speedup"][:4], row["fastest"]) for row in self.rows(SWEEP)],
                         [("", "no"), ("2", "no"), ("4", "yes"), ("0.99", "no")])

    def test_rivals_within_the_noise_have_no_winner(self):
        close = tuned_report([stencil("flat", 8e-6), stencil("tiled", 2.01e-6),
                              stencil("teams", 2e-6)])
        self.assertIn("openmp my.stencil f32 2^12 no winner: teams, tiled", self.lines(close))
        self.assertEqual([row["fastest"] for row in self.rows(close)], ["no", "tied", "tied"])

    def test_plain_and_tuned_without_flops_get_no_more_columns_or_tables(self):
        pair = made_up.report([made_up.result(variant="plain", seconds=2e-6), made_up.result()])
        self.assertNotRegex(self.rendered(pair, "table"), "fastest|GFLOP|roof|~")

    def test_a_parameter_that_is_not_known_to_tune_gives_no_winner_among_its_values(self):
        text = self.rendered(made_up.report(SWEEP["results"][1:3]), "table")
        self.assertNotRegex(text, "fastest|speedup ")

    def test_flops_are_shown_without_bytes_and_reach_the_trackers(self):
        report = tuned_report([stencil("flat", 1e-6, bytes=None, bytes_per_second=None,
                                       roof="compute", ceiling_fraction=0.328)])
        self.assertIn("my.stencil f32 2^12 flat 1.00 us 1.0% 32.8 33% compute",
                      "\n".join(self.lines(report)))
        [row] = self.rows(report)
        self.assertEqual((row["flops"], row["roof"], row["bytes"]), ("32768", "compute", ""))
        gbench, bmf, action = (json.loads(self.rendered(report, form))
                               for form in ("gbench", "bmf", "github-action"))
        self.assertAlmostEqual(gbench["benchmarks"][1]["flops_per_second"] / 32.768e9, 1)
        self.assertAlmostEqual(bmf[row["id"]]["flops-per-second"]["value"] / 32.768e9, 1)
        self.assertEqual(action[0]["extra"], "3 rounds, 32.8 GFLOP/s")

    def test_an_unchecked_case_is_never_shown_as_passed(self):
        report = made_up.report([made_up.result(), UNCHECKED])
        self.assert_says_unchecked(report, ["passed", "skipped"])
        self.assertEqual(self.lines(report)[-1], "UNCHECKED 1 case passed, 1 case unchecked.")
        for form in ("gbench", "bmf", "github-action"):
            done = self.gpukit("report", self.write("in.json", report), "--format", form)
            self.assertIn("unchecked", done.stdout)
            self.assertIn("1 unchecked case", done.stderr)

    def test_an_untimed_unchecked_case_is_counted_apart(self):
        lines = self.lines(made_up.report([{**result, "timing": None}
                                           for result in (made_up.result(), UNCHECKED)]))
        self.assertIn("workload passed unchecked", lines)
        self.assertIn("reduce.sum 1 1", lines)

    def test_a_comparison_marks_its_unchecked_cases(self):
        comparison = made_up.comparison({"a": 1.0, "b": 1.0})
        comparison["cases"][1]["unchecked"] = True
        self.assert_says_unchecked(comparison, ["passed", "skipped"])
        self.assertEqual([row["unchecked"] for row in self.rows(comparison)], ["false", "true"])

    def test_a_fleet_judges_only_the_time_of_an_unchecked_case(self):
        def fleet(times, expect):
            files = [self.write(f"{i}.json", made_up.report(
                [{**made_up.result(seconds=time), "status": "unchecked"}], host=f"n{i}"))
                for i, time in enumerate(times)]
            return self.gpukit_json("fleet", *files, expect=expect)

        healthy = fleet([1, 1, 1], 0)
        self.assert_says_unchecked(healthy, ["skipped"] * 3)
        self.assertIn("only their time", healthy["summary"])
        self.assertEqual([row["status"] for row in self.rows(fleet([1, 3, 1], 1))],
                         ["unchecked", "slow", "unchecked"])

    def test_a_mismatch_has_its_operand_and_position(self):
        mismatch = {"check": "value", "index": 217, "got": "1", "expected": "2", "operand": "next",
                    "position": [3, 0, 7]}
        wrong = {**made_up.result("fault.halo", status="wrong"),
                 "validation": {"checked": 9, "mismatches": 1, "first_mismatch": mismatch}}
        report = made_up.report([wrong], command="selftest")
        self.assertIn("fault.halo 1/1 value next(3, 0, 7) is 1, not 2", self.lines(report))
        [row] = self.rows(report)
        self.assertEqual((row["mismatch_operand"], row["mismatch_position"]), ("next", "3 0 7"))
