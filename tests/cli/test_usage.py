"""Flags, help and shell completion. The worker is a mock."""

import json
import re
import shlex

from mock_programs import kokkos_with_times
from mock_worker import MockWorker
from support import DRIVER, ROOT, CliTest


class UsageTest(CliTest):
    def subcommands(self):
        listing = self.gpukit("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return re.findall(r"^  (\w+)", listing, re.M)

    def flags_of(self, command):
        text = self.gpukit(command, "--help").stdout
        return set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.M))


class BadUsage(UsageTest):
    def test_each_mistake_is_named_and_nothing_runs(self):
        mock = MockWorker(self.dir, backends=["serial", "openmp", "cuda"], gpus=2)
        config = self.write("config.json", {"cases": [{"workload": "reduce.sum"}]})
        self.write("typo.json", {"rouds": 3, "cases": []})
        mistakes = {
            "--wrkload x": "did you mean '--workload'",
            "--dtype f23": "f32",
            "--shape 1M": "1M",
            "--shape 1,048,576": "048",
            "--rounds 0": "--rounds",
            "--rounds 2 --rounds 3": "takes one value",
            "--rounds": "'--rounds' needs a value",
            "quick": "Put --suite before it",
            "--seed --cold": "--seed needs",
            "--cold=false": "takes no value",
            "--dtype f32 f64": "'f64' belongs to no flag",
            "--simd avx": "avx2",
            "--device 2": "0 to 1",
            "--worker missing": "No such file",
            "--worker config.json": "not executable",
            "--config typo.json": "did you mean 'rounds'",
            "--expect missing.json": "missing.json",
            "-o missing/report.json": "missing",
            "-o {hots}.json": "{host}",
            "--config config.json -o config.json": "would be lost",
        }
        for flags, message in mistakes.items():
            with self.subTest(flags):
                done = self.gpukit("run", "--worker", mock.path, "--workload", "reduce.sum",
                                   *flags.split(), expect=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")
        self.assertEqual(mock.events("request"), [])
        self.assertIn("cases", config.read_text())

    def test_a_mistyped_subcommand_gets_a_suggestion(self):
        self.assertIn("did you mean 'validate'", self.gpukit("valdate", expect=2).stderr)
        self.assertIn("Usage", self.gpukit(expect=2).stderr)
        self.assertIn("KIND is missing", self.gpukit("schema", expect=2).stderr)

    def test_a_forgotten_report_is_not_taken_from_the_history(self):
        done = self.gpukit("compare", "old.json", "--history", "a.json", "b.json", expect=2)
        self.assertIn("NEW is missing", done.stderr)

    def test_a_missing_backend_names_those_that_exist(self):
        run = ["run", "--worker", MockWorker(self.dir).path, "--workload", "reduce.sum"]
        for extra in ([], ["--dry-run"]):
            done = self.gpukit(*run, "--backend", "cuda", *extra, expect=4)
            self.assertRegex(done.stderr, "cuda.*(serial, openmp|openmp, serial)")
        report = self.gpukit_json(*run, "--backend", "cuda,serial", expect=4)
        self.assertEqual([result["status"] for result in report["results"]], ["passed"] * 2)

    def test_lists_take_commas_or_repeats(self):
        run = ["run", "--worker", MockWorker(self.dir).path, "--dry-run", "--workload=reduce.sum",
               "--backend", "serial", "--variant", "plain", "--axes", "0:4,0:4"]
        for dtypes in (["--dtype", "f32,f64"], ["--dtype", "f32", "--dtype", "double"]):
            self.assertEqual(self.gpukit(*run, *dtypes).stdout.split(),
                             [f"reduce.sum/serial/{dtype}/4x4/plain" for dtype in ("f32", "f64")])


class Help(UsageTest):
    def test_each_subcommand_has_a_page_that_explains_its_own_flags(self):
        pages = {path.name: path.read_text() for path in (ROOT / "docs").glob("*.md")}
        shared = "".join(pages[f"{name}.md"]
                         for name in ("commands", "config-and-report", "programs", "applications"))
        for command in self.subcommands():
            own = re.search(rf"\[`{command}`\]\(([^)#]*)", pages["commands.md"])[1]
            for flag in self.flags_of(command):
                self.assertRegex(shared + pages.get(own, ""), rf"[` ]{flag}[` ]", f"in {command}")

    def test_the_help_has_each_setting_as_the_schema_describes_it(self):
        # A unit test holds the schema to the table of settings.
        schema = json.loads(self.gpukit("schema", "config").stdout)["properties"]
        run, ab, validate = (" ".join(self.gpukit(name, "--help").stdout.split())
                             for name in ("run", "ab", "validate"))
        for key in self.gpukit_json("validate", "--worker", MockWorker(self.dir).path, "--workload",
                                    "reduce.sum")["config"].keys() - {"cases", "thresholds"}:
            self.assertIn(schema[key]["description"].rstrip("."), run + ab + validate)
        self.assertIn("time each case. Default: 5 ", run)
        self.assertIn("time each case. Default: 12 ", ab)
        self.assertIn("gives none. Default: 5% ", ab)

    def test_the_examples_that_choose_cases_are_accepted(self):
        kokkos_with_times(self.dir / "app", {"kernel/a": (1, 100)})
        for command in ("run", "validate", "selftest"):
            examples = re.findall(r"^  gpukit-bench (.*)", self.gpukit(command, "-h").stdout, re.M)
            self.assertTrue(examples)
            for example in examples:
                # A build may lack the backend that an example names, which is exit code 4.
                done = self.gpukit(command, "--dry-run", *shlex.split(example)[1:], expect=None)
                self.assertTrue(done.stdout or "backend" in done.stderr, done.stderr)
                self.assertIn(done.returncode, (0, 4), done.stderr)


class Completion(UsageTest):
    def complete(self, *words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  'compopt() { echo FILES; }; _gpukit_bench; printf "%s\\n" "${COMPREPLY[@]}"')
        return self.command("bash", "-c", script, "bash",
                            ROOT / "scripts/completion/gpukit-bench.bash", DRIVER,
                            *words).stdout.split()

    def test_it_offers_what_the_help_lists(self):
        self.assertEqual(self.complete(""), self.subcommands())
        for command in self.subcommands():
            self.assertEqual(set(self.complete(command, "--")), self.flags_of(command) | {"--help"})

    def test_it_completes_values(self):
        self.assertEqual(self.complete("run", "--suite", "q"), ["quick"])
        self.assertEqual(self.complete("run", "--dtype", "i8,f"), ["i8,f32", "i8,f64", "i8,f16"])
        self.assertEqual(self.complete("run", "--variant", "t"), ["tuned"])
        self.assertEqual(self.complete("run", "--workload", "reduce.su"), ["reduce.sum"])
        self.assertEqual(self.complete("schema", "r"), ["report"])
        self.assertEqual(self.complete("run", "--rounds", ""), [])
        self.assertEqual(self.complete("run", "-o", ""), ["FILES"])
