"""`run --program` and `ab --program`: on scripted programs, and on Google Benchmark."""

import csv
import json
import signal
import subprocess
import time
import unittest
from pathlib import Path

from mock_programs import gbench_with_times, script
from program_support import ProgramTest, warning_codes
from support import DRIVER

GBENCH_SOURCE = r"""
#include <benchmark/benchmark.h>
#include <cstdlib>
static void work(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  state.SetBytesProcessed(8 * state.iterations());
  state.counters["answer"] = 42;
}
BENCHMARK(work)->Name("twin")->Arg(1);
BENCHMARK(work)->Name("twin")->Arg(1);
BENCHMARK(work)->Name("odd<a[2], b*>(x|y)+{1}?^$\\.");
static void crash(benchmark::State&) { std::abort(); }
BENCHMARK(crash);
static void refuse(benchmark::State& state) { state.SkipWithError("no mesh"); }
BENCHMARK(refuse);
BENCHMARK_MAIN();
"""


class Command(ProgramTest):
    def test_it_is_run_once_a_round_with_its_arguments_as_they_are(self):
        words = ["--help", "--", "-o", "a b", "", "$(touch ran);'\"", "--bisect"]
        script(self.dir / "app", "printf '%s\\0' \"$@\" >> seen")
        total = self.run_program("command", "app", "--", *words, rounds=3)["total"]
        self.assertEqual((self.dir / "seen").read_text().split("\0")[:-1], words * 3)
        self.assertEqual((total["status"], len(total["timing"]["rounds"])), ("unchecked", 3))
        self.assertIn("UNCHECKED", self.table)
        self.assert_fits_schema(self.report, "report")

    def test_a_failure_is_a_failed_case_whose_command_keeps_the_arguments_text(self):
        script(self.dir / "app", "printf %s \"$1\" > seen; printf 'oh \\033[2J'; exit 7")
        word = "$(touch ran); `touch ran` '"
        total = self.run_program("command", "./app", "--record-arguments", "--", word,
                                 expect=4)["total"]
        self.assertEqual(self.report["context"]["arguments"], [word])
        self.assert_fits_schema(self.report, "report")
        self.assertEqual(total["status"], "crashed")
        self.assertIn("status 7", total["message"])
        self.assertNotIn("\x1b", self.table)
        (self.dir / "seen").unlink()
        self.command("sh", "-c", total["reproduce"], expect=7)
        self.assertEqual((self.dir / "seen").read_text(), word)
        self.assertFalse((self.dir / "ran").exists())

    def test_the_printed_command_passes_controls_on_as_they_were(self):
        script(self.dir / "app", "printf %s \"$1\" > seen; exit 7")
        word = "a\tb\\t'\u202e\n"
        self.run_program("command", "./app", "--", word, expect=4)
        (self.dir / "seen").unlink()
        self.command("bash", "-c", self.table.split("    $ ")[1].splitlines()[0], expect=7)
        self.assertEqual((self.dir / "seen").read_text(), word)

    def test_arguments_and_unknown_variables_reach_no_file(self):
        for name in ("old", "new"):
            script(self.dir / name, 'echo "refused: ${1#*=} $2"; exit 1')
        words, env = ["--", "--token=MADEUP1", "MADEUP2=="], {"KOKKOS_CI_TOKEN": "MADEUP3"}
        total = self.run_program("command", "new", *words, env=env, expect=4)["total"]
        self.assertIn("refused: *** ***", total["message"])
        self.assertTrue(total["reproduce"].endswith("/new ARGUMENTS"))
        self.ab("command", *words, env=env, expect=4)
        self.assertNotIn("MADEUP", json.dumps([self.report, self.comparison]))

    def test_the_digest_follows_arguments_and_data_but_not_what_the_program_writes(self):
        script(self.dir / "app", "date +%N > $2")

        def digest(data, *more):
            self.write("in", data)
            results = self.run_program("command", "app", "--", "in", "out", *more)
            return results["total"]["inputs_digest"]
        self.assertEqual(digest("1"), digest("1"))
        self.assertEqual(len({digest("1"), digest("2"), digest("1", "-x")}), 3)

    def test_a_commit_date_that_cannot_be_read_is_refused_and_head_is_no_commit(self):
        done = self.gpukit("run", "--program", "command", "true", "--tag", "commit_date=last week",
                           expect=2)
        self.assertIn("commit_date 'last week'", done.stderr)
        self.run_program("command", "true", env={"GITHUB_SHA": "", "CI_COMMIT_SHA": "",
                                                 "BUILDKITE_COMMIT": "HEAD"})
        self.assertEqual(self.report["context"]["commit"], "")

    def test_work_left_in_the_background_gets_no_verdict_but_an_idle_helper_does(self):
        script(self.dir / "old", "true")
        script(self.dir / "new", "sleep 600 &")
        self.assertIn("left a process", self.ab("command", expect=4)["total"]["message"])
        script(self.dir / "old", "sleep 600 &")
        self.ab("command", "--time-limit", "1ms", "--threshold", "100000%")
        for work in ("yes > /dev/null &", "setsid sh -c 'yes > /dev/null; true' &"):
            total = self.run_program("command", script(self.dir / "app", work), rounds=5, expect=4)
            self.assertIn("in the background", total["total"]["message"])

    def test_a_hang_ends_at_the_timeout_with_all_that_it_started(self):
        script(self.dir / "app", "trap '' TERM; sleep 600 & echo $$ $! > pids\n"
                                 "setsid sleep 600 & echo $! >> pids; wait")
        total = self.run_program("command", "app", "--timeout", "500ms", expect=4)["total"]
        self.assertEqual(total["status"], "timed_out")
        self.assert_all_gone()

    def test_a_daemon_is_killed_and_reported_but_a_child_of_the_calling_shell_is_spared(self):
        script(self.dir / "app", "setsid sh -c 'sleep 600 & echo $$ $! > pids; wait' &\n"
                                 "until [ -s pids ]; do sleep 0.01; done")
        done = self.command("bash", "-c", 'exec "$0" run --program command app --rounds 1 -o - '
                                          "> >(cat)", DRIVER)
        self.assertEqual(warning_codes(json.loads(done.stdout)["results"][0]), {"left_processes"})
        self.assert_all_gone()

    def test_a_program_can_wait_until_its_daemon_is_gone(self):
        script(self.dir / "app", "(sleep 0.05 & echo $! > pid)\n"
                                 "while kill -0 $(cat pid); do sleep 0.01; done")
        total = self.run_program("command", "app", "--timeout", "20s")["total"]
        self.assertEqual(warning_codes(total), set())

    def test_a_dry_run_says_why_a_program_named_no_cases(self):
        script(self.dir / "app", "exit 7")
        done = self.gpukit("run", "--program", "kokkos", "app", "--dry-run", expect=4)
        self.assertEqual(done.stdout, "")
        self.assertIn("status 7", done.stderr)

    def test_an_old_side_that_fails_only_now_and_then_is_not_excused(self):
        script(self.dir / "old", "echo >> runs; [ $(wc -l < runs) != 3 ]")
        script(self.dir / "new", "true")
        self.gpukit("ab", "--program", "command", "--only-new-failures", "old", "new", expect=4)

    def test_an_interrupt_leaves_no_process(self):
        script(self.dir / "app", "setsid sleep 600 & echo $$ $! > new; mv new pids; wait")
        with subprocess.Popen([DRIVER, "run", "--program", "command", "app"], cwd=self.dir,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
            while not (self.dir / "pids").exists() and driver.poll() is None:
                time.sleep(0.01)
            driver.send_signal(signal.SIGINT)
        self.assertEqual(driver.returncode, 4)
        self.assert_all_gone()

    def test_a_flood_of_output_does_not_grow_the_driver(self):
        script(self.dir / "app", "grep VmRSS /proc/$PPID/status > memory\n"
                                 "head -c 100M /dev/zero; grep VmRSS /proc/$PPID/status >> memory")
        self.run_program("command", "app")
        before, after = map(int, (self.dir / "memory").read_text().split()[1::3])
        # The sanitizers hold freed memory back.
        if b"__asan_init" not in DRIVER.read_bytes():
            self.assertLess(after - before, 20_000)
        total = self.run_program("command", "yes", "--timeout", "100ms", expect=4)["total"]
        self.assertEqual(total["status"], "timed_out")
        self.assertLess(len(total["message"]), 3000)

    def test_both_sides_get_paths_and_environments_of_one_length(self):
        for name in ("a/app", "a much longer folder/app"):
            script(self.dir / name, "echo ${#0} $(wc -c < /proc/$$/environ) >> sizes")
        self.gpukit("ab", "--program", "command", "a/app", "a much longer folder/app",
                    "--rounds", 4, "--time-limit", "1ms", "--threshold", "100000%")
        self.assertEqual(len(set((self.dir / "sizes").read_text().splitlines())), 1)

    def test_each_side_gets_its_own_arguments_and_variables_and_both_the_threads(self):
        for name in ("old", "new"):
            script(self.dir / name, f'echo "$*,$A,$OMP_NUM_THREADS" > {name}.seen; echo $A; exit 1')
        cases = self.ab("command", "--old-arg=--fast", "--new-arg", "a b", "--new-arg", "c",
                        "--new-env", "A=MADEUP=1", "--threads", 3, "--", "in", expect=4)
        self.assertEqual([(self.dir / f"{name}.seen").read_text() for name in ("old", "new")],
                         ["in --fast,,3\n", "in a b c,MADEUP=1,3\n"])
        self.assertIn("env A=VALUE KOKKOS_NUM_THREADS=3", cases["total"]["reproduce"])
        self.assertNotIn("MADEUP", json.dumps(self.comparison))

    def test_printed_numbers_must_agree_and_the_old_side_must_repeat_them(self):
        def check(old, new, *words, expect=0):
            for name, line in ("old", old), ("new", new):
                script(self.dir / name, f'echo "took $$ s"; echo "L2 norm: {line}"')
            total = self.ab("command", "--check-output", "norm", "--time-limit", "1ms",
                            "--threshold", "100000%", *words, expect=expect)["total"]
            return total["unchecked"], self.comparison["data_findings"]
        self.assertEqual(check("1.5 2", "1.5000000000001 2.0"), (False, []))
        self.assertNotIn("other_output", json.dumps(self.comparison))
        [finding] = check("1.5 2", "1.5 2.001", expect=3)[1]
        self.assertEqual([finding[key] for key in ("kind", "view", "index", "old", "new")],
                         ["differs", "stdout", 1, 2, 2.001])
        self.assertNotIn("--ignore-view", self.table)
        check("1.5 2", "1.5 2.001", "--tolerance", "0.01")
        check("1.5 2", "1.5 nan", "--tolerance", "0.01", expect=3)
        check("1.5 2", "1.5", expect=3)
        self.assertEqual(check("$$", "$$", expect=4), (True, []))
        self.assertEqual(check("none", "none", expect=4), (True, []))

    def test_more_peak_memory_fails_only_with_a_threshold(self):
        for name, size in ("old", 40), ("new", 80):
            script(self.dir / name, f"dd if=/dev/zero of=/dev/null bs={size}M count=1")
            self.run_program("command", name, rounds=3)
            self.write(f"{name}.json", self.report)
        words = ["--time-limit", "1ms", "--threshold", "100000%"]
        total = self.ab("command", *words)["total"]
        if b"__asan_init" not in DRIVER.read_bytes():
            self.assertAlmostEqual(total["new_peak_bytes"] / 2**20, 80, delta=5)
            total = self.ab("command", *words, "--memory-threshold", "50%", expect=1)["total"]
            self.assertIn("peak memory grew", total["message"])
            self.gpukit("compare", "old.json", "new.json", *words[2:], "--memory-threshold", "50%",
                        expect=1)

    def test_bad_usage_is_refused_before_it_runs(self):
        script(self.dir / "app", "touch ran")
        self.write("text", "")
        for words, cause in [("comand app", "did you mean 'command'"),
                             ("command", "PROGRAM is missing"),
                             ("command absent", "does not exist"),
                             ("command text", "not an executable"),
                             ("command app input", "one argument too many"),
                             ("command app --shape 8", "--shape is for workers"),
                             ("command app --within step", "needs --program kokkos"),
                             ("command app --budget 1s", "--budget"),
                             ("command app -o app", "would be lost"),
                             ("kokkos app -o app", "would be lost"),
                             ("kokkos app -o nowhere/run.json", "nowhere"),
                             ("kokkos app -- --kokkos-tools-libs=x.so", "would replace"),
                             ("gbench app -- --benchmark_out=x", "use -o")]:
            self.assertIn(cause, self.gpukit("run", "--program", *words.split(), expect=2).stderr)
        self.assertFalse((self.dir / "ran").exists())


class Gbench(ProgramTest):
    def test_a_benchmark_that_hangs_crashes_or_leaves_garbage_costs_only_itself(self):
        gbench_with_times(self.dir / "app", {
            "hang": "echo $$ > pids; exec sleep 600", "crash": "kill -SEGV $$", "silent": "true",
            "garbage": 'echo "{" > "$out"', "huge": 'truncate -s 1G "$out"', "fine": 250},
            banner="echo Welcome")
        results = self.run_program("gbench", "app", "--timeout", "1s", expect=4)
        self.assertEqual({id: result["status"] for id, result in results.items()},
                         {"hang": "timed_out", "crash": "crashed", "silent": "error",
                          "garbage": "error", "huge": "error", "fine": "unchecked"})
        self.assertAlmostEqual(results["fine"]["timing"]["median_s"] / 250e-9, 1)
        self.assertEqual(results["fine"]["counters"], {"items_per_second": 4e6})
        self.assert_all_gone()

    def test_a_stranger_or_an_endless_list_is_one_failed_case(self):
        for text, cause in [("echo hello", "does not take Google Benchmark's flags"),
                            ("exec yes", "over 64 MiB"),
                            ("echo Failed to match any benchmarks; seq 20000", "more than 10000")]:
            results = self.run_program("gbench", script(self.dir / "app", text), expect=4)
            self.assertIn(cause, results["total"]["message"])

    def test_a_slowdown_is_named_with_its_counters_and_a_command_to_profile_it(self):
        gbench_with_times(self.dir / "old", {"copy/8": 100, "sum/8": 100})
        gbench_with_times(self.dir / "new", {"copy/8": 100, "sum/8": 125})
        cases = self.ab("gbench", expect=1)
        self.assertEqual([case["verdict"] for case in cases.values()], ["same", "slower"])
        self.assertTrue(all(case["unchecked"] for case in cases.values()))
        self.assertEqual(cases["sum/8"]["new_counters"], {"items_per_second": 8e6})
        self.assertRegex(cases["sum/8"]["profile"], r"^perf .*/new '--benchmark_filter=\^sum/8\$'$")
        self.assertEqual(list(self.ab("gbench", "--workload", "copy")), ["copy/8"])
        self.ab("gbench", "--workload", "copy,absent", expect=4)

    def test_versus_has_a_row_for_each_benchmark_of_a_family(self):
        for tag, times in ("gcc", (100, 1000)), ("clang", (1000, 100)):
            gbench_with_times(self.dir / "app", dict(zip(("Copy/64", "Copy/4096"), times)))
            self.run_program("gbench", "app", "--tag", f"cc={tag}", "--", tag)
            self.write(f"{tag}.json", self.report)
        words = ["report", "gcc.json", "clang.json", "--versus", "cc=gcc"]
        rows = csv.DictReader(self.gpukit(*words, "--format", "csv").stdout.splitlines())
        self.assertEqual({row["id"]: round(float(row["ratio"]), 3) for row in rows},
                         {"Copy/64": 10, "Copy/4096": 0.1, "geometric mean": 1})
        self.assertIn("other_inputs", self.gpukit(*words).stdout)

    def test_a_renamed_benchmark_is_paired(self):
        gbench_with_times(self.dir / "old", {"add/8": 100})
        gbench_with_times(self.dir / "new", {"sum/8": 100})
        self.assertEqual(self.ab("gbench", "--rename", "add=sum")["sum/8"]["verdict"], "same")
        chain = ["--rename", "add=plus", "--rename", "plus/8=sum/8"]
        self.assertEqual(self.ab("gbench", *chain)["sum/8"]["verdict"], "same")

    @unittest.skipUnless(Path("/usr/include/benchmark/benchmark.h").exists(), "no Google Benchmark")
    def test_the_real_library(self):
        self.command("c++", self.write("a.cc", GBENCH_SOURCE),
                     "-o", "app", "-lbenchmark", "-pthread")
        results = self.run_program("gbench", "app", "--budget", "1ms", "--",
                                   "--benchmark_repetitions=3", expect=4)
        self.assertEqual({id: result["status"] for id, result in results.items()},
                         {"twin/1": "unchecked", "twin/1#2": "unchecked", "crash": "crashed",
                          "odd<a[2], b*>(x|y)+{1}?^$\\.": "unchecked", "refuse": "error"})
        twin = results["twin/1#2"]
        self.assertEqual(set(twin["counters"]), {"answer", "bytes_per_second"})
        self.assertEqual(twin["counters"]["answer"], 42)
        self.assertEqual(len(twin["timing"]["rounds"][0]["samples_s"]), 3)
        self.assertEqual(results["refuse"]["message"], "no mesh")
