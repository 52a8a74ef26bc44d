"""What the tests of `--program` share."""

import json
from pathlib import Path

import jsonschema

from support import CliTest


def by_id(entries):
    return {entry["id"]: entry for entry in entries}


def warning_codes(entry):
    return {warning["code"] for warning in entry["warnings"]}


class ProgramTest(CliTest):
    def run_program(self, kind, program, *words, rounds=1, **options):
        done = self.gpukit("run", "--program", kind, program, "--rounds", rounds, "-o", "run.json",
                           *words, **options)
        self.table = done.stdout
        self.report = json.loads((self.dir / "run.json").read_text())
        return by_id(self.report["results"])

    def ab(self, kind, *words, **options):
        done = self.gpukit("ab", "--program", kind, "old", "new", "--rounds", 4, "-o", "ab.json",
                           *words, **options)
        self.table = done.stdout
        self.comparison = json.loads((self.dir / "ab.json").read_text())
        return by_id(self.comparison["cases"])

    def assert_fits_schema(self, document, kind):
        jsonschema.validate(document, json.loads(self.gpukit("schema", kind).stdout))

    def assert_all_gone(self):
        pids = (self.dir / "pids").read_text().split()
        self.assertTrue(pids)
        self.assertEqual([pid for pid in pids if Path("/proc", pid).exists()], [])
