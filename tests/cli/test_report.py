"""`report`: each export, through an independent reader of its syntax."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import made_up
from support import CliTest

FORMATS = ("table", "markdown", "html", "csv", "junit", "gbench", "bmf", "github-action")
TIMED = "reduce.sum/openmp/f32/1000/tuned"
MIXED = made_up.report([
    made_up.result(size=1000, seconds=2e-6),
    made_up.result(size=1, status="wrong", message="index 0: got 1, expected 2"),
    made_up.result(size=2, status="crashed", message="signal 11\nits last words"),
    made_up.result(size=3, status="unsupported", message="no such dtype"),
], tags={"commit": "abc"})


class ReportTest(CliTest):
    def rendered(self, document, form):
        return self.gpukit("report", self.write("in.json", document), "--format", form).stdout

    def junit_endings(self, document):
        cases = ElementTree.fromstring(self.rendered(document, "junit")).iter("testcase")
        return [case[0].tag if len(case) else "passed" for case in cases]

    def test_a_wrong_value_shows_how_far_it_is_past_its_tolerance(self):
        wrong = {**made_up.result(status="wrong", message="got 1, expected 2"),
                 "validation": {"checked": 9, "mismatches": 1, "max_error": 17, "tolerance": 4,
                                "unit": "ulp"}}
        self.assertIn("The largest error is 17 ulp, and the limit is 4.",
                      self.rendered(made_up.report([wrong]), "table"))

    def test_csv_has_a_row_for_each_case_with_figures_in_full(self):
        self.gpukit("report", self.write("in.json", MIXED), "-o", "out.csv")
        data = (self.dir / "out.csv").read_bytes()
        self.assertEqual(data.count(b"\r\n"), 5)
        rows = list(csv.DictReader(io.StringIO(data.decode(), newline=""), strict=True))
        self.assertEqual([row["status"] for row in rows],
                         ["passed", "wrong", "crashed", "unsupported"])
        self.assertEqual(float(rows[0]["median_s"]), 2e-6)
        self.assertEqual((rows[1]["median_s"], rows[1]["tag.commit"]), ("", "abc"))
        self.assertEqual(rows[2]["message"], "signal 11\nits last words")
        self.assertEqual(list(rows[0])[28:30], ["date", "tag.commit"], "as in the first release")

    def test_junit_tells_failures_errors_and_skips_apart(self):
        self.assertEqual(self.junit_endings(MIXED), ["passed", "failure", "error", "skipped"])
        suite = ElementTree.fromstring(self.rendered(MIXED, "junit")).find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")],
                         ["4", "1", "1", "1"])
        self.assertEqual(suite.find("testcase").attrib,
                         {"classname": "gpukit.reduce.sum", "name": TIMED, "time": "0.000002000"})
        self.assertEqual(suite.find("*/error").get("message"), "signal 11")
        self.assertIn("$ worker --case", suite.find("*/failure").text)

    def test_junit_is_red_whenever_the_verdict_is(self):
        interrupted = {**made_up.report([made_up.result()]), "complete": False}
        self.assertEqual(self.junit_endings(interrupted), ["passed", "error"])
        self.assertEqual(self.junit_endings(made_up.report([])), ["error"])
        self.assertEqual(self.junit_endings(made_up.comparison({"a": 1.0, "b": 1.3})),
                         ["passed", "failure"])

    def test_a_compared_case_that_crashed_is_an_error_with_its_command(self):
        crashed = {"id": "a", "verdict": "failed", "fails_gate": True, "reproduce": "worker a"}
        comparison = {**made_up.comparison({}), "exit_code": 4, "cases": [crashed]}
        self.assertEqual(self.junit_endings(comparison), ["error"])
        self.assertIn("    $ worker a\n", self.rendered(comparison, "table"))

    def test_a_comparison_shows_its_warnings(self):
        comparison = {**made_up.comparison({"a": 1.0}),
                      "warnings": [{"code": "cpu_steal", "message": "A neighbour took 30%."}]}
        for form in ("table", "markdown", "html"):
            self.assertIn("A neighbour took 30%.", self.rendered(comparison, form))

    def test_gbench_has_a_row_for_each_round_and_reads_back(self):
        export = json.loads(self.rendered(MIXED, "gbench"))
        self.assertEqual([(row["name"], round(row["real_time"]), row["time_unit"])
                          for row in export["benchmarks"]],
                         [(TIMED, time, "ns") for time in (1980, 2000, 2020)])
        self.assertEqual(export["context"]["caches"][1]["size"], 1 << 20)
        self.assertRegex(self.rendered(export, "table"), re.escape(TIMED) + r" +2\.00 us")

    def test_bmf_holds_latency_and_bandwidth_with_their_bounds(self):
        export = json.loads(self.rendered(MIXED, "bmf"))
        self.assertEqual(list(export), [TIMED])
        self.assertAlmostEqual(export[TIMED]["latency"]["upper_value"], 2020)
        self.assertAlmostEqual(export[TIMED]["bytes-per-second"]["lower_value"] * 1.01 / 2e9, 1)

    def test_github_action_holds_times(self):
        [entry] = json.loads(self.rendered(MIXED, "github-action"))
        self.assertEqual((entry["name"], round(entry["value"]), entry["unit"], entry["range"]),
                         (TIMED, 2000, "ns", "1980 to 2020"))

    def test_trackers_warn_of_what_they_leave_out(self):
        for form in FORMATS[-3:]:
            done = self.gpukit("report", self.write("in.json", MIXED), "--format", form)
            self.assertIn("left out 3 cases", done.stderr)

    def test_markdown_has_the_verdict_first_and_the_failing_case_on_top(self):
        lines = self.rendered(made_up.comparison({"a": 1.0, "b": 1.3}), "markdown").splitlines()
        self.assertEqual(lines[0], "## FAILED: gpukit-bench ab")
        rows = [line for line in lines if line.startswith("| ")]
        self.assertEqual(rows[1], "| b | **+30.0%** | +28.7% to +31.3% | **slower** |")

    def test_hostile_text_stays_text(self):
        run = made_up.hostile_report()
        fleet = self.gpukit_json("fleet", self.write("node.json", run), expect=4)
        for document in (run, fleet, made_up.comparison({made_up.HOSTILE: 1.5})):
            texts = {form: self.rendered(document, form) for form in FORMATS[:5]}
            for text in texts.values():
                self.assertNotRegex(text, "[\x1b\u202e]")
            self.assertNotIn("<img", texts["html"])
            self.assertIn("<img", "".join(str(element.attrib) for element
                                          in ElementTree.fromstring(texts["junit"]).iter()))
            prose = [line for line in texts["markdown"].splitlines() if not line.startswith("    ")]
            self.assertNotRegex(re.sub(r"\\.", "", "\n".join(prose)), r"[<\[`&]|1\+1\|")
            rows = list(csv.reader(io.StringIO(texts["csv"]), strict=True))
            self.assertEqual(len({len(row) for row in rows}), 1)
            self.assertFalse([cell for row in rows for cell in row if cell.startswith("=")])
        for form in FORMATS[-3:]:
            text = self.rendered(run, form)
            self.assertIn("<img", str(json.loads(text)))
            self.assertNotIn(r"\u001b", text)

    def test_a_format_that_does_not_suit_is_refused_with_those_that_do(self):
        path = self.write("in.json", made_up.comparison({"a": 1.0}))
        self.assertIn("table, markdown, html, csv, junit",
                      self.gpukit("report", path, "--format", "bmf", expect=2).stderr)
        self.assertIn("did you mean 'html'",
                      self.gpukit("report", path, "--format", "htlm", expect=2).stderr)

    def test_the_input_is_never_overwritten(self):
        path = self.write("in.json", MIXED)
        self.gpukit("report", path, "--format", "bmf", "-o", "./in.json", expect=2)
        self.assertEqual(json.loads(path.read_text()), MIXED)
