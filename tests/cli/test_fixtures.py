"""Stored version 1 files must always load. Never edit one: add another beside it."""

import csv
import io
import json
import re

import jsonschema
import pandas
from support import ROOT, CliTest

V1 = ROOT / "tests" / "fixtures" / "v1"
TYPED = V1 / "typed"
KINDS = ("config", "report", "comparison", "fleet", "history", "expectations")


def stored(kind):
    """Each stored file of a kind, with its content."""
    files = sorted(V1.glob(f"{kind}*.json"))
    assert files, kind
    return [(file, json.loads(file.read_text())) for file in files]


class Schemas(CliTest):
    def validator(self, kind):
        schema = json.loads(self.gpukit("schema", kind).stdout)
        jsonschema.Draft202012Validator.check_schema(schema)
        return jsonschema.Draft202012Validator(schema)

    def test_stored_files_fit_their_schemas(self):
        for kind in KINDS:
            validator = self.validator(kind)
            for _, content in stored(kind):
                validator.validate(content)

    def test_every_config_that_ships_fits_the_schema(self):
        manual = (ROOT / "docs" / "config-and-report.md").read_text()
        texts = [file.read_text() for file in (ROOT / "configs").glob("*.json")]
        configs = map(json.loads, texts + re.findall(r"```json\n(.*?)```", manual, re.S))
        validator = self.validator("config")
        for config in [*configs, *(report["config"] for _, report in stored("report"))]:
            validator.validate(config)

    def test_the_schemas_refuse_what_the_readers_refuse(self):
        report = stored("report")[0][1]
        misfits = {
            "config": [{"round": 5}, {"rounds": 0}, {"cases": [{"dtype": "f8"}]},
                       {"cases": [{"axes": [[1, 4]]}]}],
            "report": [{**report, "schema_version": 2}, {**report, "results": [{"id": "a"}]}],
            "comparison": [{"schema_version": 1, "verdict": "worse", "cases": []}],
            "expectations": [{"floors": [{"cases": "*"}]}],
        }
        for kind, values in misfits.items():
            validator = self.validator(kind)
            for value in values:
                self.assertFalse(validator.is_valid(value), value)

    def test_the_manual_and_the_schema_have_every_key_of_a_config(self):
        manual = (ROOT / "docs" / "config-and-report.md").read_text()
        schema = self.validator("config").schema
        for config, described in (({"zzz": 1}, schema),
                                  ({"cases": [{"zzz": 1}]}, schema["$defs"]["entry"])):
            error = self.gpukit("run", "--config", self.write("c.json", config), expect=2).stderr
            keys = re.findall(r"[$\w]+", error.split("Accepted:")[1])
            self.assertCountEqual(keys, described["properties"])
            for key in keys:
                self.assertIn(f"`{key}`", manual)


class VersionOne(CliTest):
    def rows_of(self, file):
        table = self.gpukit("report", file, "--format", "csv").stdout
        return list(csv.DictReader(io.StringIO(table)))

    def ids_on_one_backend(self, config):
        """As if on Serial, so that any build can plan them."""
        backend = self.gpukit("run", "--dry-run").stdout.split("/")[1]
        ids = self.gpukit("run", "--dry-run", "--config", config, "--backend", backend).stdout
        return [self.as_serial(case) for case in ids.split()]

    @staticmethod
    def as_serial(case):
        return re.sub(r"/\w+", "/serial", case, count=1)

    def test_a_config_gives_the_ids_that_it_always_gave(self):
        for file in [*V1.glob("config*.json"), TYPED / "config.json"]:
            self.assertEqual(self.ids_on_one_backend(file),
                             file.with_suffix(".ids").read_text().split())

    def test_a_report_keeps_its_figures_and_its_config(self):
        for file, report in stored("report"):
            frame = pandas.json_normalize(report["results"])
            rows = self.rows_of(file)
            self.assertEqual([(row["id"], row["status"]) for row in rows],
                             list(zip(frame["id"], frame["status"])))
            for row, result in zip(rows, report["results"]):
                if result["timing"]:
                    self.assertEqual(float(row["median_s"]), result["timing"]["median_s"])
            # A soak draws its cases, and a program brings its own.
            if report.get("soak") or report["context"].get("program"):
                continue
            self.assertEqual(set(self.ids_on_one_backend(self.write("c.json", report["config"]))),
                             set(map(self.as_serial, frame["id"])))

    def test_a_comparison_keeps_its_verdicts(self):
        for file, comparison in stored("comparison"):
            self.assertEqual({row["id"]: row["verdict"] for row in self.rows_of(file)},
                             {case["id"]: case["verdict"] for case in comparison["cases"]})

    def test_a_history_keeps_its_changes(self):
        for file, history in stored("history"):
            self.assertEqual(
                [(row["id"], row["commit"], float(row["ratio"])) for row in self.rows_of(file)],
                [(step["id"], step["commit"], step["ratio"]) for step in history["changes"]])

    def test_a_fleet_keeps_its_members_and_findings(self):
        for file, fleet in stored("fleet"):
            rows = self.rows_of(file)
            self.assertEqual({row["member"] for row in rows} - {""},
                             {member["name"] for member in fleet["members"]})
            self.assertCountEqual([row["message"] for row in rows if row["message"]],
                                  [finding["message"] for owner in (fleet, *fleet["members"])
                                   for finding in owner["findings"]])

    def test_floors_that_fleet_wrote_still_hold(self):
        report = json.loads((V1 / "report-timed.json").read_text())
        floors = ["--expect", V1 / "expectations-written.json"]
        self.gpukit("fleet", self.write("r.json", report), *floors)
        report["results"][0]["bytes_per_second"] /= 2
        self.gpukit("fleet", self.write("r.json", report), *floors, expect=1)

    def test_typed_files_read_like_the_clean_ones(self):
        self.assertEqual(*(self.rows_of(folder / "report-timed.json") for folder in (TYPED, V1)))
        self.assertEqual(*(self.gpukit_json("fleet", V1 / "report-run.json", "--expect",
                                            folder / "expectations.json", expect=1)
                           for folder in (TYPED, V1)))

    def test_expectations_give_the_stored_fleets_findings(self):
        file = V1 / "fleet.json"
        fleet = json.loads(file.read_text())
        self.assertIn(fleet["summary"], " ".join(self.gpukit("report", file).stdout.split()))
        again = self.gpukit_json("fleet", V1 / "report-run.json", "--expect",
                                 V1 / "expectations.json", expect=fleet["exit_code"])
        missed = [[finding["case_id"] for finding in judged["members"][0]["findings"]]
                  for judged in (fleet, again)]
        self.assertTrue(missed[0])
        self.assertEqual(*missed)
