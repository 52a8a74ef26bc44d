"""Files as people save them, input past the limits, and output that cannot be written."""

import json
import os
import re
import resource
import subprocess

import made_up
from mock_worker import MockWorker
from support import BUILD, DRIVER, CliTest

CONFIG = {"rounds": 2, "cases": [
    {"workload": "reduce.*", "dtype": ["f32", "f64"], "shape": [1000000], "variant": ["tuned"]}]}
REPORT = made_up.report([made_up.result(), made_up.result(size=8, status="wrong")], host="nœud")
FLOORS = {"floors": [{"cases": "reduce.*", "bytes_per_second": 8e9}]}


def savings(value):
    """The same JSON value as editors, shells and people save it, by name."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    edits = {
        "crlf": text.replace("\n", "\r\n"),
        "tabs": text.replace("  ", "\t"),
        "no-break spaces": text.replace("  ", "\u00a0"),
        "comments": "// top\n" + text.replace(",\n", ", /* a */ # b\n") + "\n// end",
        "trailing commas": re.sub(r"([^\s[{])(\n *[]}])", r"\1,\2", text),
        "upper-case keys": re.sub(r'"\w+":', lambda key: key[0].upper(), text),
        "spaces in keys": re.sub(r'"(\w+)":', r'" \1 " :', text),
        "quoted numbers": re.sub(r"(?<= )(\d[\d.e+-]*)(?=,?\n)", r'"\1"', text),
        "dtype names": text.replace('"f32"', '" Float32"').replace('"f64"', '"DOUBLE"'),
        "exponents": text.replace(" 1000000\n", " 1e6\n").replace("8000000000.0", "8E+9"),
        "one for a list": re.sub(r"\[\s+(\S+)\s+]", r"\1", text),
    }
    saved = {name: edited.encode() for name, edited in edits.items()}
    saved.update({name: text.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be")})
    return saved


def capped():
    """1 GiB of memory and 2 s of processor time, which a busy machine does not use up."""
    # A sanitizer reserves terabytes of addresses, and is several times slower.
    if not re.search(r"^GPUKIT_SANITIZE:\w+=.", (BUILD / "CMakeCache.txt").read_text(), re.M):
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))


class InputTest(CliTest):
    def setUp(self):
        super().setUp()
        self.run_mock = ["run", "--worker", MockWorker(self.dir).path]


class AsPeopleSaveThem(InputTest):
    def assert_reads_alike(self, value, *args, expect=0):
        """`args` names the file `file.json`. Returns what the clean one prints."""
        self.write("file.json", value)
        clean = self.gpukit(*args, expect=expect).stdout
        for name, content in savings(value).items():
            with self.subTest(name):
                self.write("file.json", content)
                self.assertEqual(self.gpukit(*args, expect=expect).stdout, clean)
        return clean

    def test_a_config(self):
        ids = self.assert_reads_alike(CONFIG, *self.run_mock, "--dry-run", "--config", "file.json")
        self.assertIn("reduce.sum/serial/f64/1000000/tuned\n", ids)

    def test_a_report(self):
        table = self.assert_reads_alike(REPORT, "report", "file.json", "--format", "csv")
        self.assertIn("reduce.sum/openmp/f32/1024/tuned", table)

    def test_expectations(self):
        node = self.write("node.json", made_up.report([made_up.result()]))
        table = self.assert_reads_alike(FLOORS, "fleet", node, "--expect", "file.json", expect=1)
        self.assertIn("floor of 8 GB/s", table)

    def test_a_pipe_is_as_good_as_a_file(self):
        done = self.gpukit(*self.run_mock, "--dry-run", "--config", "-", input=json.dumps(CONFIG))
        self.assertEqual(len(done.stdout.split()), 4)

    def test_what_cannot_be_read_is_named_with_its_place_and_cause(self):
        causes = {
            '{"cases": [{"workload": "*",\n "shape": "1M"}]}': r"2:11: cases.0..shape: .*ambig",
            '{"threshold": "2,5%"}': "1:15: threshold: .*decimal mark",
            '{"rounds": 1,048,576}': "1:14: .*thousands",
            '{"rounds": 1,\n "rounds": 1}': "2:2: duplicate key 'rounds'",
            "{'rounds': 1}": "1:2: .*double quotes",
            '{"cases": [': "1:12: .*truncated",
            json.dumps(REPORT): "1:1: this is a report",
        }
        for text, cause in causes.items():
            with self.subTest(text[:50]):
                self.write("c.json", text)
                done = self.gpukit(*self.run_mock, "--config", "c.json", expect=2)
                self.assertRegex(done.stderr, "c.json:" + cause)


class PastTheLimits(InputTest):
    def assert_refused(self, words, *args, **options):
        done = self.gpukit(*args, expect=2, preexec_fn=capped, **options)
        self.assertIn(words, done.stderr)

    def assert_config_refused(self, words, config):
        self.assert_refused(words, *self.run_mock, "--config", self.write("c.json", config))

    def test_a_config_over_1_mib_or_expectations_over_256(self):
        largest = json.dumps(CONFIG).ljust(1 << 20)
        self.gpukit(*self.run_mock, "--dry-run", "--config", self.write("c.json", largest))
        self.assert_config_refused("1 MiB", largest + " ")
        with open(self.dir / "c.json", "ab") as file:
            file.truncate((256 << 20) + 1)
        self.assert_refused("256 MiB", *self.run_mock, "--expect", "c.json")
        self.assert_refused("1 MiB", *self.run_mock, "--config", "-", input=largest + " ")

    def test_a_report_over_1_gib(self):
        os.truncate(self.write("r.json", REPORT), (1 << 30) + 1)
        self.assert_refused("1 GiB", "report", "r.json")
        self.assert_refused("1 GiB", "compare", "r.json", "r.json")
        self.assert_refused("not JSON", "report", self.write("r.json", bytes(100)))

    def test_nesting_over_64(self):
        self.assert_config_refused("64", '{"cases": ' + "[" * 500_000)
        self.assert_refused("64", "report", self.write("r.json", '{"a":' * 2_000_000))

    def test_over_100_000_cases(self):
        sweep = {"workload": "*", "shape": list(range(50_000)), "threads": list(range(1, 50_000))}
        self.assert_config_refused("100,000", {"cases": sweep})
        self.assert_config_refused("100,000", {"cases": [{"workload": "*"}] * 50_000})
        self.assert_config_refused("100,000", {"cases": {**sweep, "threads": 1,
                                                         "shape": ["1..2^60"] * 90_000}})

    def test_a_shape_whose_bytes_overflow(self):
        for shape in ("2^62", "2^32x2^32", "99999999999999999999", "1e9TiB"):
            self.assert_refused("overflows", *self.run_mock, "--workload", "*", "--shape", shape)


class NothingIsLost(InputTest):
    def test_a_full_disk_leaves_the_earlier_report(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        # The mock's log would meet the limit too.
        (self.dir / "gpukit-worker-mock.log").symlink_to("/dev/null")
        earlier = self.write("r.json", "earlier")
        done = self.gpukit(*self.run_mock, "--workload", "reduce.sum", "-o", "r.json", expect=4,
                           preexec_fn=fill_disk)
        self.assertIn("cannot write 'r.json'", done.stderr)
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(list(self.dir.glob(".*")), [])

    def test_a_closed_pipe_or_a_full_device_on_stdout_is_an_error(self):
        reader, closed = os.pipe()
        os.close(reader)
        report = self.write("r.json", REPORT)
        for sink, cause in ((closed, "pipe"), (os.open("/dev/full", os.O_WRONLY), "No space")):
            self.addCleanup(os.close, sink)
            for args in (["report", report], ["schema", "report"],
                         [*self.run_mock, "--workload", "reduce.sum", "-o", "-"]):
                done = subprocess.run([DRIVER, *args], stdout=sink, stderr=subprocess.PIPE,
                                      text=True)
                self.assertEqual(done.returncode, 4)
                self.assertIn(cause, done.stderr)

    def test_a_link_stays_a_link(self):
        self.write("real.json", "earlier")
        (self.dir / "link.json").symlink_to("real.json")
        self.gpukit(*self.run_mock, "--workload", "reduce.sum", "-o", "link.json")
        self.assertTrue((self.dir / "link.json").is_symlink())
        self.assertTrue(json.loads((self.dir / "real.json").read_text())["complete"])
        self.assertEqual(list(self.dir.glob("*.partial")), [])
