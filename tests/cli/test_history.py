"""`history` on folders of made-up runs, and its renderings."""

import csv
import hashlib
import io
import json
import os
from xml.etree import ElementTree

import jsonschema

import made_up
from stored_runs import day, run, save, stepping
from support import CliTest


def places(history):
    return [(change["id"], change["file"]) for change in history["changes"]]


CASE = made_up.result()["id"]


def own_runs(changes):
    """A report of gpukit's for each dict, which changes the first of its two results."""
    return [made_up.report([{**made_up.result(), **change}, {**made_up.result(), "id": "other"}],
                           date=day(i), commit=f"c{i}") for i, change in enumerate(changes)]


class HistoryTest(CliTest):
    def history(self, runs, *flags, expect=0):
        return self.gpukit_json("history", save(self, runs), *flags, expect=expect)

    def test_a_change_names_its_runs_its_commit_and_what_else_changed(self):
        runs = stepping()[:25] + stepping(KOKKOS_COMPILER_GNU="1320")[25:]
        history = self.history(runs, expect=1)
        jsonschema.validate(history, json.loads(self.gpukit("schema", "history").stdout))
        change, = history["changes"]
        self.assertAlmostEqual(change["ratio"], 1.5, delta=0.03)
        self.assertEqual([change[key] for key in ("kind", "previous_file", "file", "subject",
                                                  "previous_commit", "commit")],
                         ["step", "runs/24.json", "runs/25.json", "Change 25", "c024", "c025"])
        self.assertEqual([fact["field"] for fact in change["also_changed"]], ["compiler"])
        self.assertRegex(self.gpukit("history", "runs", expect=1).stdout,
                         r"(?s)c025.*Change 25.*axpy/64 +\+\d\d.*compiler: GCC 11.4.*GCC 13.2")

    def test_flags_set_what_is_recent_and_what_matters(self):
        self.assertEqual(len(self.history(stepping(), "--recent", "4")["changes"]), 1)
        self.assertEqual(self.history(stepping(), "--threshold", "60%")["changes"], [])
        config = self.write("gate.json", {"thresholds": {"axpy/*": "60%"}})
        self.history(stepping(), "--config", config)
        for flags in (["--recent", "2"], ["--order", "size"], ["--rename", "a"], ["nowhere"]):
            self.gpukit("history", "runs", *flags, expect=2)

    def test_creep_of_4_percent_a_run_fails(self):
        history = self.history([run(i, {"axpy": 100 * 1.04 ** i}) for i in range(12)], expect=1)
        self.assertEqual([change["kind"] for change in history["changes"]], ["creep"])

    def test_runs_go_by_the_date_of_the_commit_unless_told_otherwise(self):
        runs = stepping()
        for i, document in enumerate(runs):
            document["context"].update(GIT_COMMIT_DATE=day(i), date=day(99 - i))
        self.assertEqual(places(self.history(runs, expect=1)), [("axpy/64", "runs/25.json")])
        self.assertLess(self.history(runs, "--order", "run")["changes"][0]["ratio"], 1)
        files = [f"runs/{i}.json" for i in reversed(range(30))]
        self.gpukit("history", *files, "--order", "given")

    def test_undated_runs_go_by_the_numbers_in_their_names(self):
        self.assertEqual(places(self.history(stepping(date=""), expect=1)),
                         [("axpy/64", "runs/25.json")])

    def test_unlike_runs_are_kept_apart(self):
        for name, other in [("hardware", {"cache": 1 << 20}), ("program", {"executable": "other"}),
                            ("compiler", {"KOKKOS_COMPILER_GNU": "1320"}),
                            ("flag", {"KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK": "yes"})]:
            with self.subTest(name):
                save(self, stepping(), f"{name}/a")
                save(self, [run(i, {"axpy/64": 400}, **other) for i in range(30)], f"{name}/b")
                history = self.gpukit_json("history", name, expect=1)
                self.assertEqual(len(history["tracks"]), 2)
                self.assertEqual(places(history), [("axpy/64", f"{name}/a/25.json")])

    def test_a_step_is_found_across_a_gap_and_retired_hardware_fails_no_job(self):
        other = [run(i, {"axpy/64": 400}, cache=1 << 20) for i in range(60)]
        runs = stepping(60, 30)
        history = self.history(runs[:20] + other[20:40] + runs[40:45] + other[45:])
        self.assertEqual([(change["previous_commit"], change["commit"])
                          for change in history["changes"]], [("c019", "c040")])

    def test_a_renamed_workload_keeps_its_history(self):
        runs = stepping(name="saxpy/64")[:25] + stepping()[25:]
        self.assertIn("1 missing", self.history(runs, expect=4)["summary"])
        self.history(runs, "--rename", "saxpy=axpy", expect=1)
        done = self.gpukit("history", "runs", "--rename", "typo=a", expect=4)
        self.assertIn("'typo'", done.stderr)

    def test_a_renamed_case_may_have_an_equals_sign(self):
        runs = stepping(name="f/N=1")[:25] + stepping(name="g/N=1")[25:]
        self.history(runs, "--rename", r"f/N\=1=g/N\=1", expect=1)
        done = self.gpukit("history", "runs", "--rename", "f/N=1=g/N=1", expect=2)
        self.assertIn(r"write \=", done.stderr)

    def test_bad_files_are_named_and_the_rest_are_judged(self):
        runs = stepping()
        save(self, runs)
        bad = {"cut.json": json.dumps(runs[3])[:99], "copy.json": json.dumps(runs[27], indent=1),
               "pytest.json": {"benchmarks": [{"name": "a", "stats": {}}]}, "notes.txt": "hello",
               "undated.json": run(0, {"dot/64": 1}, date="")}
        for name, content in bad.items():
            self.write(f"runs/{name}", content)
        for paths in (["runs"], sorted((self.dir / "runs").iterdir())):
            history = self.gpukit_json("history", *paths, expect=1)
            self.assertEqual(len(history["tracks"][0]["runs"]), 30)
            for name in bad:
                self.assertIn(name, json.dumps(history["warnings"]))
        self.gpukit("history", "runs/pytest.json", expect=2)

    def test_the_output_may_lie_in_the_folder_but_never_replaces_a_run(self):
        save(self, stepping())
        for _ in range(2):
            done = self.gpukit("history", "runs", "-o", "runs/history.json", expect=1)
            self.assertNotIn("warning", done.stdout)
        self.gpukit("history", "runs", "-o", "runs/3.json", expect=2)
        self.assertIn("benchmarks", json.loads((self.dir / "runs/3.json").read_text()))

    def test_too_few_runs_give_4(self):
        self.assertEqual(self.history(stepping(4), expect=4)["verdict"], "inconclusive")

    def lapses(self, runs, *flags, expect):
        folder = save(self, runs, f"runs{len(list(self.dir.iterdir()))}")
        history = self.gpukit_json("history", folder, *flags, expect=expect)
        jsonschema.validate(history, json.loads(self.gpukit("schema", "history").stdout))
        return [(lapse["kind"], lapse["id"]) for lapse in history["lapses"] if lapse["fails_gate"]]

    def test_a_case_that_is_wrong_or_crashes_fails_the_job_for_as_long_as_it_does(self):
        for status, nights, code, kind in [("wrong", 1, 3, "wrong"), ("wrong", 15, 3, "wrong"),
                                           ("crashed", 15, 4, "failed")]:
            runs = own_runs([{}] * 12 + [{"status": status, "timing": None}] * nights)
            self.assertEqual(self.lapses(runs, expect=code), [(kind, CASE)])
        mended = own_runs([{}] * 12 + [{"status": "wrong", "timing": None}, {}])
        self.assertEqual(self.lapses(mended, expect=0), [])

    def test_a_wrong_result_stands_until_its_own_hardware_passes(self):
        wrong = {"status": "wrong", "timing": None}
        runs = own_runs([{}] * 20 + [wrong, wrong, {}])
        for i, document in enumerate(runs):
            document["context"]["cpu"] = f"Model {i % 2}"
        self.assertEqual(self.lapses(runs, expect=3), [("wrong", CASE)])
        self.lapses(runs, "--accept", "c21", expect=0)

    def test_a_new_runner_does_not_hide_a_slowdown_on_the_others(self):
        runs = [run(i, {"axpy": 1000 if i >= 30 else 100},
                    cache=1 << (25 if i > 30 and i % 2 else 19 + i % 3)) for i in range(35)]
        self.history(runs, expect=1)

    def test_what_the_newest_runs_leave_out_fails_the_job_unless_it_is_excused(self):
        old = stepping(at=99)[:27]
        for kind, case, runs, commit in [
                ("missing", "axpy/64", old + [run(27, {"dot/64": 70})], "c027"),
                ("unlike", "", old + stepping(cache=1 << 20)[27:], "c027"),
                ("unlike", CASE, own_runs([{"inputs_digest": "a"}] * 12 + [{"inputs_digest": "b"}]),
                 "c12"),
                ("unchecked", CASE, own_runs([{}] * 12 + [{"status": "unchecked"}] * 2), "c12")]:
            self.assertEqual(self.lapses(runs, expect=4), [(kind, case)])
            self.lapses(runs, f"--allow-{kind}", expect=0)
            self.lapses(runs, "--accept", commit, expect=0)

    def test_runs_that_do_not_say_their_inputs_go_with_those_that_do(self):
        self.lapses(own_runs([{}] * 12 + [{"inputs_digest": "a"}]), expect=0)

    def test_a_newest_file_that_is_no_new_run_fails_the_job(self):
        old = stepping(at=99)[:27]
        for newest in ["{", old[-1], run(27, {"axpy/64": 100, "dot/64": 70}, date="")]:
            self.assertEqual(self.lapses(old + [newest], expect=4), [("unplaced", "")])
        self.lapses(["{"] * 3 + old, expect=0)

    def test_a_case_that_is_run_only_now_and_then_is_not_missing_in_between(self):
        runs = [run(i, {"dot": 70, **({"large": 900} if i % 7 == 0 else {})}) for i in range(40)]
        self.lapses(runs, expect=0)

    def test_a_program_that_stops_is_missing_until_it_is_retired(self):
        def other(start, end):
            return [run(i, {"copy": 1}, executable="other") for i in range(start, end)]
        self.lapses(stepping() + other(28, 30), expect=1)
        self.assertEqual(self.lapses(stepping(at=99) + other(0, 31), expect=4), [("missing", "")])
        self.lapses(stepping() + other(0, 45), expect=0)

    def test_a_range_is_called_one_and_any_of_its_commits_accepts_it(self):
        runs = [run(i, {"axpy": 150 if i >= 40 and i % 3 == 0 else 100}, cache=1 << 19 + i % 3)
                for i in range(55)]
        change, = self.history(runs, expect=1)["changes"]
        self.assertEqual(change["commits"], ["c040", "c041", "c042"])
        table = self.gpukit("history", "runs", expect=1).stdout
        self.assertIn("In a range of 3 measured commits: c040 to c042", table)
        self.assertNotIn("First bad", table)
        self.assertIn("accepted", self.gpukit("history", "runs", "--accept", "c041").stdout)
        done = self.gpukit("history", "runs", "--accept", "c999", expect=1)
        self.assertIn("'c999'", done.stderr)

    def test_an_unsteady_case_is_listed(self):
        runs = [run(i, {"axpy": 130 if i // 12 % 2 == 0 else 100}) for i in range(102)]
        self.assertRegex(self.gpukit("history", save(self, runs)).stdout,
                         r"(?s)Unsteady cases.*axpy +\d\d%")

    def test_commit_dates_that_contradict_the_order_of_the_runs_are_named(self):
        runs = stepping()
        for i, document in enumerate(runs):
            document["context"]["GIT_COMMIT_DATE"] = day(3 if i == 25 else i)
        warning, = self.history(runs, expect=1)["warnings"]
        self.assertRegex(warning["message"], "runs/25.json before runs/4.json.*--order run")

    def test_hashes_give_no_order(self):
        names = [f"runs/{hashlib.sha256(bytes([i])).hexdigest()[:8]}.json" for i in range(33)]
        save(self, [])
        for name, document in zip(names, stepping(date="")):
            self.write(name, document)
        self.assertIn("--order given", self.gpukit("history", "runs", expect=4).stdout)
        self.gpukit("history", *names[:30], "--order", "given", expect=1)
        for name, document in zip(names, stepping(at=99) + ["{"] * 3):
            self.write(name, document)
        for written, expect in [(1, 0), (2 ** 32, 4)]:
            for name in names[30:]:
                os.utime(self.dir / name, (written, written))
            self.gpukit("history", "runs", expect=expect)

    def test_a_folder_that_is_not_read_is_named_and_the_rest_are_judged(self):
        save(self, stepping())
        (self.dir / "runs/link").symlink_to(".")
        # Permissions do not stop root, but a path that is too long does.
        folder = os.open(self.dir / "runs", os.O_RDONLY)
        for _ in range(17):
            os.mkdir("x" * 255, dir_fd=folder)
            inner = os.open("x" * 255, os.O_RDONLY, dir_fd=folder)
            os.close(folder)
            folder = inner
        os.close(folder)
        warnings = json.dumps(self.gpukit_json("history", "runs", expect=1)["warnings"])
        self.assertIn("runs/link: a link to a folder", warnings)
        self.assertIn("runs/xxx", warnings)

    def test_gpukits_own_reports_take_their_commit_from_a_tag(self):
        runs = [made_up.report([made_up.result(seconds=2 if i > 14 else 1)], date=day(i),
                               tags={"commit": f"c{i}", "build": str(i)}) for i in range(20)]
        change, = self.history(runs, expect=1)["changes"]
        self.assertEqual((change["commit"], change["also_changed"]), ("c15", []))

    def test_run_records_the_commit_that_ci_or_a_tag_gives(self):
        ci = {"GITHUB_SHA": "", "CI_COMMIT_SHA": "abc123", "CI_COMMIT_TITLE": "Fix it"}
        for flags, wanted in [([], ("abc123", "Fix it")), (["--tag", "commit=def"], ("def", ""))]:
            context = self.gpukit_json("validate", "--workload", "fill.value", "--shape", "8",
                                       "--backend", "serial", *flags, env=ci)["context"]
            self.assertEqual((context["commit"], context["commit_subject"]), wanted)

    def test_every_format_shows_the_change_and_keeps_text_as_text(self):
        runs = stepping(GIT_COMMIT_DESCRIPTION=made_up.HOSTILE, name="axpy" + made_up.HOSTILE)
        self.gpukit("history", save(self, runs), "-o", "history.json", expect=1)
        rendered = {form: self.gpukit("report", "history.json", "--format", form).stdout
                    for form in ("table", "markdown", "csv", "junit", "html")}
        for form, text in rendered.items():
            self.assertIn("c025", text, form)
            self.assertNotIn("\x1b", text, form)
        self.assertNotRegex(rendered["markdown"], r"(?m)^\S.*[^\\]<img")
        self.assertNotIn("<img", rendered["html"])
        row, = csv.DictReader(io.StringIO(rendered["csv"]))
        self.assertEqual((row["file"], row["fails_gate"]), ("runs/25.json", "true"))
        suite = ElementTree.fromstring(rendered["junit"])
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
