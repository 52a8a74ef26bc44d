"""`report --versus`: ratios along an axis, a parameter or a tag."""

import csv
import io

import made_up
from made_up import report, result, stencil
from stored_runs import run
from support import CliTest


class VersusTest(CliTest):
    def rows(self, baseline, *documents):
        files = [self.write(f"{i}.json", document) for i, document in enumerate(documents)]
        text = self.gpukit("report", *files, "--versus", baseline, "--format", "csv").stdout
        return list(csv.DictReader(io.StringIO(text)))

    def ratios(self, baseline, *documents):
        return [(row["value"], round(float(row["ratio"]), 6))
                for row in self.rows(baseline, *documents)]

    def test_backends_get_ratios_with_intervals_and_their_geometric_mean(self):
        serial = [result(backend="serial", size=size, seconds=8) for size in (1, 2, 3)]
        openmp = [result(size=1, seconds=4), {**result(size=2, seconds=1), "threads": 2},
                  result(size=3, status="wrong"), result(size=4)]
        for documents in ([report(serial + openmp)], [report(serial), report(openmp, cpu="B")]):
            self.assertEqual(self.ratios("backend=serial", *documents),
                             [("openmp", 0.5), ("openmp", 0.125), ("openmp", 0.25)])
        mean = self.rows("backend=serial", report(serial + openmp))[-1]
        self.assertEqual(mean["id"], "geometric mean")
        # Three rounds 1% apart on each side give Student's 2.776 times 0.01 * sqrt(2 / 3).
        self.assertAlmostEqual(float(mean["ci_high"]) / 0.25, 1.02293, places=4)
        for form in ("table", "markdown", "html"):
            text = self.gpukit("report", "0.json", "--versus", "backend=serial", "--format", form)
            self.assertRegex(text.stdout, r"(?s)0\.250x")
            self.assertIn("no baseline", text.stdout)

    def test_parameters_and_the_variants_that_they_tune(self):
        tiles = made_up.tuned_report([stencil("plain", 8), stencil("tiled", 4),
                                      stencil("tiled", 2, tile=16)])
        self.assertEqual(self.ratios("tile=2^3", tiles)[0], ("16", 0.5))
        self.assertEqual(self.ratios("variant=plain", tiles)[:2], [("tiled", 0.5), ("tiled", 0.25)])

    def test_tags_pair_like_hardware_and_average_repeated_runs(self):
        def tagged(compiler, seconds, cpu="A"):
            return report([result(seconds=seconds)], tags={"compiler": compiler}, cpu=cpu)
        self.assertEqual(self.ratios("compiler=gcc", tagged("gcc", 1), tagged("gcc", 4),
                                     tagged("gcc", 99, "B"), tagged("clang", 3))[0], ("clang", 1.5))

    def test_other_hardware_is_warned_of_and_a_copy_is_no_repeat(self):
        gcc, clang = run(0, {"copy": 100}, cc="gcc"), run(0, {"copy": 200}, cc="clang")
        self.assertEqual(self.rows("cc=gcc", gcc, clang, gcc, clang)[0]["ci_low"], "")
        text = self.gpukit("report", "0.json", "1.json", "2.json", "--versus", "cc=gcc").stdout
        self.assertIn("as a copy of 0.json", text)
        self.assertNotIn("hardware", text)
        other = self.write("other.json", run(0, {"copy": 200}, cc="clang", num_cpus=64))
        self.assertRegex(self.gpukit("report", "0.json", other, "--versus", "cc=gcc").stdout,
                         r"(?s)64\s+cores.*4\s+cores.*hardware")

    def test_the_arguments_in_another_tools_names_are_parameters(self):
        row = self.rows("N=8", run(0, {"copy/N:8": 100, "copy/N:64": 800}))[0]
        self.assertEqual((row["id"], row["ci_low"]), ("copy/N:64", ""))

    def test_no_rendering_passes_on_a_mark_that_reorders_text(self):
        files = [self.write(f"{i}.json", report([result(seconds=i + 1)], tags={"c\u202e": tag}))
                 for i, tag in enumerate(("x\u202e", "y\u202e"))]
        for form in ("table", "markdown", "html", "csv"):
            done = self.gpukit("report", *files, "--versus", "c\u202e=x\u202e", "--format", form)
            self.assertNotIn("\u202e", done.stdout, form)

    def test_a_baseline_that_cannot_be_used_says_what_could(self):
        self.write("in.json", report([result(), result(backend="serial", size=1)]))
        for flags, wanted in [(["--versus", "backend=cuda"], "openmp, serial"),
                              (["--versus", "bakend=serial"], "'backend'"),
                              (["--versus", "serial"], "KEY=VALUE"),
                              (["--versus", "backend=serial"], "in that alone"),
                              (["in.json"], "--versus")]:
            self.assertIn(wanted, self.gpukit("report", "in.json", *flags, expect=2).stderr)
