"""What `compare` takes as history, and the runs that it will not compare."""

import json

import made_up
from stored_runs import day, run, save
from support import CliTest


def steady(count, time=100, start=0, **context):
    return [run(i, {"axpy": time}, **context) for i in range(start, start + count)]


def aggregates(time):
    return {"benchmarks": [{"name": f"axpy_{name}", "repetitions": 10, "real_time": value}
                           for name, value in (("mean", time), ("stddev", time / 200))]}


class CompareHistoryTest(CliTest):
    def compare(self, old, new, history=(), *flags, expect=0):
        files = self.write("old.json", old), self.write("new.json", new)
        return self.gpukit_json("compare", *files, *flags, "--history", save(self, history),
                                expect=expect)

    def test_a_copy_of_either_side_is_no_history(self):
        old, new = run(10, {"axpy": 100}), run(11, {"axpy": 300})
        redated = {**new, "context": {**new["context"], "date": day(5)}}
        comparison = self.compare(old, new, steady(5) + [old, new, redated], expect=1)
        self.assertIn("5 earlier runs", comparison["evidence"])
        self.assertRegex(json.dumps(comparison["warnings"]), "6.json, runs/7.json.*copy of NEW")

    def test_later_runs_are_a_last_resort_and_are_warned_of(self):
        old, new = run(10, {"axpy": 100}), run(11, {"axpy": 300})
        later = steady(3, 300, start=12)
        warning, = self.compare(old, new, later, expect=4)["warnings"]
        self.assertEqual(warning["code"], "history_after_new")
        comparison = self.compare(old, new, later + steady(5), expect=1)
        self.assertIn("dated after NEW", comparison["warnings"][0]["message"])

    def test_other_caches_and_other_executables_are_no_noise(self):
        history = steady(5) + steady(1, 190, cache=1 << 20) + steady(1, 190, executable="other")
        self.compare(run(10, {"axpy": 100}), run(11, {"axpy": 200}), history, expect=1)

    def test_an_old_change_in_the_history_is_no_noise(self):
        history = steady(15, 300) + steady(15, start=15)
        self.compare(run(30, {"axpy": 100}), run(31, {"axpy": 200}), history, expect=1)

    def test_a_run_like_the_new_one_stands_in_for_an_old_one_from_other_hardware(self):
        old = run(10, {"axpy": 40}, cache=1 << 20)
        self.assertEqual(self.compare(old, run(11, {"axpy": 100}), steady(8))["old"], "runs/7.json")
        self.compare(old, run(11, {"axpy": 200}), steady(8), expect=1)
        self.compare(old, run(11, {"axpy": 100}), steady(8, 40, cache=1 << 20), expect=4)

    def test_a_stand_in_loses_none_of_the_old_cases(self):
        both = {"axpy": 100, "dot": 100}
        old = run(10, both, cache=1 << 20)
        self.compare(old, run(11, {"axpy": 100}), steady(8), expect=4)
        history = [run(i, {**both, "removed": 1}) for i in range(7)] + steady(1, start=7)
        self.assertIn("6 to 7 earlier", self.compare(old, run(11, both), history)["evidence"])
        self.compare(old, run(11, {**both, "dot": 1000}), history, expect=1)

    def test_a_case_that_no_like_run_has_keeps_the_old_time(self):
        def repeated(document):
            return {**document, "benchmarks": document["benchmarks"] * 5}
        old = repeated(run(10, {"axpy": 100, "dot": 100}, cache=1 << 20))
        new = repeated(run(11, {"axpy": 100, "dot": 1000}))
        self.compare(old, new, map(repeated, steady(3)), expect=4)
        comparison = self.compare(old, new, map(repeated, steady(3)), "--allow-unlike", expect=1)
        self.assertIn("keep OLD's time", json.dumps(comparison["warnings"]))

    def test_a_blip_in_one_case_hides_no_great_slowdown_in_another(self):
        times = dict.fromkeys("abcde", 100)
        history = [run(i, {**times, "b": 150 if i == 4 else 100}) for i in range(10)]
        self.compare(run(10, times), run(11, {**times, "a": 600}), history, expect=1)
        self.compare(run(10, times), run(11, {**times, "a": 180}), history)

    def test_a_bad_file_in_a_folder_is_named_and_passed_over(self):
        comparison = self.compare(run(10, {"axpy": 100}), run(11, {"axpy": 100}), steady(5) + ["{"])
        self.assertIn("runs/5.json", comparison["warnings"][0]["message"])

    def test_a_renamed_workload_is_paired(self):
        old, new = run(10, {"axpy": 100}), run(11, {"saxpy": 200})
        self.compare(old, new, steady(8), expect=4)
        self.compare(old, new, steady(8), "--rename", "axpy=saxpy", expect=1)

    def test_aggregates_alone_give_a_verdict_and_an_interval(self):
        self.compare(aggregates(100), aggregates(500), expect=1)
        self.assertEqual(self.compare(aggregates(100), aggregates(100))["verdict"], "same")
        self.assertRegex(self.gpukit("report", "old.json").stdout, r"100 ns +0\.4%")

    def test_the_commit_and_the_build_are_shown(self):
        new = run(11, {"axpy": 100}, KOKKOS_COMPILER_GNU="1330", **{"GPU architecture": "none"})
        comparison = self.compare(run(10, {"axpy": 100}), new, steady(5))
        self.assertLessEqual({"commit", "compiler", "GPU architecture"},
                             {fact["field"] for fact in comparison["environment"]})
        self.assertRegex(self.gpukit("report", "new.json").stdout, r"(?s)c011 Change 11.*GCC 13\.3")

    def test_runs_that_were_measured_in_different_ways_get_no_verdict(self):
        warm = made_up.report([made_up.result()])
        export = self.gpukit("report", self.write("warm.json", warm), "--format", "gbench").stdout
        for new, why in [({**warm, "context": {**warm["context"], "cache": "cold"}}, "cold caches"),
                         (export, "Google Benchmark")]:
            comparison = self.compare(warm, new, expect=4)
            self.assertEqual(comparison["cases"], [])
            self.assertIn(why, comparison["summary"])
