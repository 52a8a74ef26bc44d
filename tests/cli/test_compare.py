"""`compare` on stored reports and on Google Benchmark's files."""

import json
import math

from scipy import optimize, stats

from support import DRIVER, CliTest

WOBBLE = (1.0, 1.004, 0.997, 1.002, 0.995, 1.001, 0.999, 1.003, 0.998, 1.0)


def case_id(size):
    return f"fill.value/serial/f32/{size}/plain"


def result(size, ratio=1.0, wobble=WOBBLE, **fields):
    times = [1e-3 * ratio * factor for factor in wobble]
    timing = {"median_s": sorted(times)[len(times) // 2], "min_s": min(times), "ci_low_s": None,
              "ci_high_s": None, "rounds": [{"samples_s": [time] * 3} for time in times]}
    passed = fields.get("status", "passed") == "passed"
    return {"id": case_id(size), "workload": "fill.value", "revision": 1, "backend": "serial",
            "dtype": "f32", "shape": [size], "variant": "plain", "params": {}, "status": "passed",
            "message": "", "validation": None, "bytes": 4 * size, "bytes_per_second": None,
            "ceiling_fraction": None, "timing": timing if passed else None, **fields}


def report(*results, complete=True, **context):
    return {"schema_version": 1, "complete": complete, "config": {}, "results": results,
            "context": {"host": "node1", "cpu": "Model A", **context}}


def gbench(ratio, repetitions, unit="ns"):
    scale = {"ns": 1e6, "ms": 1}[unit] * ratio
    rows = [{"name": "Copy/64", "run_name": "Copy/64", "run_type": "iteration", "iterations": 9,
             "real_time": scale * factor, "cpu_time": scale * factor, "time_unit": unit}
            for factor in WOBBLE[:repetitions]]
    return {"context": {"host_name": "node1", "num_cpus": 2}, "benchmarks": rows}


def verdicts(comparison):
    return [case["verdict"] for case in comparison["cases"]]


class CompareTest(CliTest):
    def compare(self, old, new, *flags, expect=0):
        files = self.write("old.json", old), self.write("new.json", new)
        return self.gpukit_json("compare", *files, *flags, expect=expect)

    def history(self, *ratios, **context):
        return ["--history", *(self.write(f"run{i}.json", report(result(1, ratio), **context))
                               for i, ratio in enumerate(ratios))]

    def test_each_case_gets_its_verdict_and_a_slowdown_fails(self):
        comparison = self.compare(report(result(1), result(2), result(3)),
                                  report(result(3, 0.5), result(1, 1.5), result(2), result(4)),
                                  expect=1)
        self.assertEqual(verdicts(comparison), ["slower", "same", "faster", "new"])
        self.assertEqual(comparison["verdict"], "slower")
        self.assertAlmostEqual(comparison["cases"][0]["ratio"], 1.5)
        self.assertIn("Weak evidence", comparison["evidence"])

    def test_the_interval_agrees_with_scipy(self):
        old, new = [1, 1.02, 0.97, 1.01, 1.3, 0.99, 1.04], [1.1, 1.2, 1.13, 0.8, 1.16, 1.12, 1.15]
        comparison = self.compare(report(result(1, wobble=old)), report(result(1, wobble=new)))
        case = comparison["cases"][0]
        logs = [[math.log(time) for time in times] for times in (new, old)]
        change = stats.trim_mean(logs[0], 0.2) - stats.trim_mean(logs[1], 0.2)
        test = stats.ttest_ind(*logs, trim=0.2, equal_var=False)
        freedom = optimize.brentq(lambda n: 2 * stats.t.sf(test.statistic, n) - test.pvalue, 1, 99)
        low, high = stats.t.interval(0.95, freedom, math.log(1.13 / 1.01), change / test.statistic)
        self.assertAlmostEqual(case["ci_low"], math.exp(low), places=5)
        self.assertAlmostEqual(case["ci_high"], math.exp(high), places=5)

    def test_a_small_change_is_drift_until_history_or_the_user_says_otherwise(self):
        old, new = report(result(1)), report(result(1, 1.15))
        self.assertEqual(verdicts(self.compare(old, new)), ["inconclusive"])
        self.compare(old, new, "--fail-inconclusive", expect=1)
        self.compare(old, new, "--drift", "5%", expect=1)
        comparison = self.compare(old, new, *self.history(1, 1.01, 0.99, 1, 1.005), expect=1)
        self.assertIn("5 earlier runs", comparison["evidence"])

    def test_history_explains_a_large_change_unless_it_is_from_other_hardware(self):
        old, new = report(result(1)), report(result(1, 1.45))
        self.compare(old, new, *self.history(1.6, 0.9, 1.4))
        self.compare(old, new, *self.history(1.6, 0.9, 1.4, cpu="Model B"), expect=1)

    def test_the_best_time_tells_a_busy_machine_from_slower_code(self):
        busy = result(1, 1.5)
        for quiet in busy["timing"]["rounds"][3:5]:
            quiet["samples_s"][0] = 0.997e-3
        case = self.compare(report(result(1)), report(busy), expect=4)["cases"][0]
        self.assertEqual(case["verdict"], "inconclusive")
        self.assertAlmostEqual(case["best_ratio"], 1)
        for drift in ("5%", "5.1%"):
            self.compare(report(result(1)), report(busy), "--drift", drift, expect=1)
        self.compare(report(busy), report(result(1, 1.5)), "--fail-inconclusive", expect=1)

    def test_a_speed_up_never_fails_for_a_small_rise_in_its_best_time(self):
        old = result(1, 1.6)
        for quiet in old["timing"]["rounds"][3:5]:
            quiet["samples_s"][0] = 0.93e-3
        self.compare(report(old), report(result(1)), "--fail-inconclusive")

    def test_the_evidence_warns_of_very_unequal_runs(self):
        comparison = self.compare(report(result(1, wobble=WOBBLE[:3])), report(result(1)))
        self.assertIn("far more rounds", comparison["evidence"])

    def test_the_new_report_cannot_hide_in_the_history(self):
        self.compare(report(result(1)), report(result(1, 1.5)), "--history", "./new.json",
                     "old.json", expect=1)

    def test_thresholds_come_from_the_flag_and_by_glob_from_the_config(self):
        old, new = report(result(1), result(2)), report(result(1, 1.5), result(2, 1.5))
        self.compare(old, new, "--threshold", "60%")
        config = self.write("gate.json", {"thresholds": {"*/2/*": "60%", "flil.*": "9%"}})
        comparison = self.compare(old, new, "--config", config, expect=1)
        self.assertEqual(verdicts(comparison), ["slower", "same"])
        done = self.gpukit("compare", "old.json", "new.json", "--config", config, expect=1)
        self.assertIn("'flil.*' matches no case", done.stderr)

    def test_nothing_is_green_for_want_of_evidence(self):
        whole = report(result(1), result(2))
        one_round = report(result(1, wobble=[1]), result(2, wobble=[1]))
        for name, new, code in [
                ("wrong", report(result(1), result(2, status="wrong")), 3),
                ("crashed", report(result(1), result(2, status="crashed")), 4),
                ("missing", report(result(1)), 4),
                ("unsupported", report(result(1), result(2, status="unsupported")), 4),
                ("interrupted", {**whole, "complete": False}, 4),
                ("untimed", report(result(1, timing=None), result(2, timing=None)), 4),
                ("revised", report(result(1, revision=2), result(2, revision=2)), 0),
                ("one round", one_round, 4)]:
            with self.subTest(name):
                self.assertNotEqual(self.compare(whole, new, expect=code)["verdict"], "same")

    def test_missing_cases_can_be_allowed_but_an_empty_overlap_cannot(self):
        self.compare(report(result(1), result(2)), report(result(1)), "--allow-missing")
        self.compare(report(result(1)), report(result(2)), "--allow-missing", expect=4)

    def test_the_table_says_how_the_environments_differ(self):
        comparison = self.compare(report(result(1)), report(result(1), cpu="Model B"), expect=4)
        self.assertIn("hardware differs", comparison["evidence"])
        self.assertRegex(self.gpukit("compare", "old.json", "new.json", "--allow-unlike").stdout,
                         "cpu.*Model A.*Model B")

    def test_a_large_slowdown_never_passes_however_ragged_it_is(self):
        old = report(result(1))
        for wobble in ([3, 3, 3.1, 9, 9.5], [1.35, 1.35, 1.35, 1.6, 1.7]):
            self.compare(old, report(result(1, wobble=wobble)), expect=1)
        case, = self.compare(old, report(result(1, wobble=[1, 1, 1, 1, 30])), expect=4)["cases"]
        self.assertIn("too much to pass", case["message"])

    def test_times_on_other_inputs_are_not_compared(self):
        old = report(result(1, inputs_digest="a"), result(2))
        new = report(result(1, 0.1, inputs_digest="b"), result(2, inputs_digest="c"))
        first, second = self.compare(old, new, expect=4)["cases"]
        self.assertEqual((first["ratio"], second["verdict"]), (None, "same"))
        self.assertIn("other inputs", first["message"])
        self.compare(old, new, "--allow-unlike")

    def test_google_benchmark_files_need_repetitions(self):
        comparison = self.compare(gbench(1, 10), gbench(2, 10, "ms"), expect=1)
        self.assertAlmostEqual(comparison["cases"][0]["ratio"], 2)
        self.assertIn("share one process", comparison["evidence"])
        comparison = self.compare(gbench(1, 1), gbench(2, 1), expect=4)
        self.assertEqual(verdicts(comparison), ["inconclusive"])

    def test_unusable_files_are_named(self):
        good = report(result(1))
        self.write("good.json", good)
        for content in [json.dumps(good)[:200], {"name": "foreign"}, {**good, "schema_version": 2},
                        self.compare(good, good)]:
            self.write("bad.json", content)
            for files in [("bad.json", "good.json"), ("good.json", "bad.json"),
                          ("good.json", "good.json", "--history", "bad.json")]:
                self.assertIn("bad.json", self.gpukit("compare", *files, expect=2).stderr)

    def test_an_ambiguous_threshold_is_refused(self):
        good = self.write("good.json", report(result(1)))
        for flag in ("--threshold", "--drift"):
            self.assertIn(flag, self.gpukit("compare", good, good, flag, "5", expect=2).stderr)

    def test_the_output_never_replaces_an_input(self):
        good = self.write("good.json", report(result(1)))
        self.gpukit("compare", good, good, "-o", "good.json", expect=2)
        self.assertIn("results", json.loads(good.read_text()))

    def test_one_slow_case_is_found_among_ten_thousand(self):
        old = [result(size, wobble=WOBBLE[:5]) for size in range(10_000)]
        new = [result(0, 1.5, WOBBLE[:5]), *old[1:]]
        comparison = self.compare(report(*old), report(*new), expect=1)
        self.assertEqual(verdicts(comparison), ["slower"] + ["same"] * 9_999)

    def test_each_of_4000_history_files_is_read_once_and_a_slowdown_still_shows(self):
        files = [self.write(f"h{i}.json", report(result(1, 1 + (i + 1) * 1e-6, WOBBLE[:3])))
                 for i in range(4000)]
        old = self.write("old.json", report(result(1)))
        new = self.write("new.json", report(result(1, 2)))
        # A shell's counters take in those of the children that it has waited for.
        done = self.command("sh", "-c", '"$@"; echo $?; grep rchar /proc/$$/io', "sh", DRIVER,
                            "compare", old, new, "--history", *(file.name for file in files))
        code, _, bytes_read = done.stdout.split()[-3:]
        self.assertEqual(code, "1")
        self.assertLess(int(bytes_read), 1.2 * sum(file.stat().st_size for file in files))
