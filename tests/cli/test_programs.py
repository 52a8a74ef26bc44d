"""`run --program` and `ab --program`: on scripted programs, on Kokkos and on Google Benchmark."""

import csv
import json
import signal
import subprocess
import time
import unittest
from pathlib import Path

import jsonschema

from mock_programs import gbench_with_times, kokkos_caller, kokkos_with_times, script
from support import BUILD, DRIVER, CliTest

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

    def test_bad_usage_is_refused_before_it_runs(self):
        script(self.dir / "app", "touch ran")
        self.write("text", "")
        for words, cause in [("comand app", "did you mean 'command'"),
                             ("command", "PROGRAM is missing"),
                             ("command absent", "does not exist"),
                             ("command text", "not an executable"),
                             ("command app input", "one argument too many"),
                             ("command app --shape 8", "--shape is for workers"),
                             ("command app --budget 1s", "--budget"),
                             ("command app -o app", "would be lost"),
                             ("kokkos app -o app", "would be lost"),
                             ("kokkos app -o nowhere/run.json", "nowhere"),
                             ("kokkos app -- --kokkos-tools-libs=x.so", "would replace"),
                             ("gbench app -- --benchmark_out=x", "use -o")]:
            self.assertIn(cause, self.gpukit("run", "--program", *words.split(), expect=2).stderr)
        self.assertFalse((self.dir / "ran").exists())


class Kokkos(ProgramTest):
    def test_the_tool_loads_into_each_kokkos_of_this_build(self):
        for worker in BUILD.glob("bin/gpukit-worker-*"):
            backend = worker.name.removeprefix("gpukit-worker-")
            results = self.run_program("kokkos", worker, "--", "--no-time", "--case",
                                       f"reduce.sum/{backend}/f32/1000/plain")
            kernels = [result for id, result in results.items() if id.startswith("kernel/")]
            self.assertTrue(kernels)
            self.assertEqual(warning_codes(results["total"]), set())
            for kernel in kernels:
                self.assertGreaterEqual(kernel["counters"]["calls"], 1)
                self.assertLess(kernel["timing"]["median_s"],
                                results["total"]["timing"]["median_s"])

    def test_calls_add_up_over_kinds_and_processes_and_a_recursion_is_timed_once(self):
        kokkos_caller(self.dir / "app", """
pop()
for _ in range(300): push(b"step")
for kind in ("for", "reduce", "scan"): kernel(b"step", kind)
__import__("time").sleep(0.02)
for _ in range(300): pop()
if os.fork() == 0: kernel(b"step"); os._exit(0)
os.wait(); finalize()""")
        results = self.run_program("kokkos", "app")
        self.assertEqual({id: result["counters"] for id, result in results.items()},
                         {"kernel/step": {"calls": 4}, "region/step": {"calls": 256}, "total": {}})
        self.assertLess(0.02, results["region/step"]["timing"]["median_s"])
        self.assertLess(results["region/step"]["timing"]["median_s"],
                        results["total"]["timing"]["median_s"])
        self.assertIn("calls=4", self.table)

    def test_a_program_that_never_finalises_keeps_its_kernels_and_a_users_tool_is_set_aside(self):
        kokkos_caller(self.dir / "app", 'push(b"open"); kernel(b"axpy"); os._exit(0)')
        results = self.run_program("kokkos", "app", env={"KOKKOS_TOOLS_LIBS": "/my/tool.so"})
        self.assertEqual(set(results), {"kernel/axpy", "total"})
        self.assertEqual(warning_codes(results["total"]), {"not_finalised", "tool_replaced"})

    def test_a_program_that_loads_no_tool_or_has_a_million_labels_fails(self):
        self.assertIn("LIBDL", self.run_program("kokkos", "true", expect=4)["total"]["message"])
        kokkos_caller(self.dir / "app", 'for i in range(10**6): push(b"%d" % i); pop()')
        results = self.run_program("kokkos", "app", expect=4)
        self.assertEqual(list(results), ["total"])
        self.assertIn("more than 2000 labels", results["total"]["message"])

    def test_labels_stay_text_and_apart(self):
        labels = [b"<script>x</script>", b"\x1b[2J\n\xff", b"=1,*|", b"", b"a", b"a ",
                  b"x" * 5000 + b"1", b"x" * 5000 + b"2"]
        kokkos_caller(self.dir / "app", f"for label in {labels}: kernel(label)\nfinalize()")
        results = self.run_program("kokkos", "app")
        self.assertEqual(len(results), len(labels))
        self.assertEqual(results["kernel/a"]["counters"], {"calls": 2})
        self.assertIn(r"kernel/\x1b[2J\n\xff", results)
        for form in ("html", "csv", "markdown", "junit"):
            text = self.gpukit("report", "run.json", "--format", form).stdout
            self.assertNotIn("\x1b", text + self.table)
            self.assertTrue(form == "csv" or "<script>x" not in text)
        self.assertEqual(list(self.run_program("kokkos", "app", "--case", "kernel/=1,*|")),
                         ["kernel/=1,*|"])

    def test_more_launches_are_told_from_a_slower_kernel_and_the_most_time_lost_comes_first(self):
        kokkos_with_times(self.dir / "old", {"big": (100, 10**9), "often": (10, 10**6),
                                             "same": (1, 500), "gone": (1, 500)})
        kokkos_with_times(self.dir / "new", {"big": (100, 11 * 10**8), "often": (20, 2 * 10**6),
                                             "same": (1, 500)})
        cases = self.ab("kokkos", "--exclude", "total", "--allow-missing", expect=1)
        self.assertEqual({id: case["verdict"] for id, case in cases.items()},
                         {"kernel/big": "slower", "kernel/often": "slower", "kernel/same": "same",
                          "kernel/gone": "missing"})
        self.assertEqual(cases["kernel/big"]["message"], "calls stay at 100")
        self.assertEqual(cases["kernel/often"]["message"],
                         "calls went from 10 to 20, and the time of each by +0.0%")
        self.assertAlmostEqual(cases["kernel/big"]["time_lost_s"], 0.1)
        self.assertLess(self.table.index("kernel/big"), self.table.index("kernel/often"))
        self.assertIn("gpukit::stable_layout", self.comparison["evidence"])
        self.assert_fits_schema(self.comparison, "comparison")
        # One run serves all cases of a round, and each two rounds hold both orders.
        runs = [Path(line).name for line in (self.dir / "runs").read_text().split()][-2 * (4 + 24):]
        for start in range(0, len(runs), 4):
            self.assertIn(" ".join(runs[start:start + 4]), ("old new new old", "new old old new"))

    def test_stored_runs_compare_only_if_they_were_timed_in_one_way(self):
        kokkos_with_times(self.dir / "app", {"axpy": (1, 500)})
        self.run_program("kokkos", "app", rounds=3)
        self.assertEqual(self.report["context"]["executable"], str(self.dir.resolve() / "app"))
        self.write("old.json", self.report)
        self.gpukit("compare", "old.json", "run.json")
        self.run_program("command", script(self.dir / "app", ""), rounds=3)
        done = self.gpukit("compare", "old.json", "run.json", "--allow-missing", expect=4)
        self.assertIn("different ways", done.stdout)

    def test_a_side_that_crashes_is_run_once_and_fails_all_cases_of_the_other(self):
        script(self.dir / "old", "echo run >> crashes; kill -SEGV $$")
        kokkos_with_times(self.dir / "new", {"axpy": (1, 500)})
        cases = self.ab("kokkos", expect=4)
        self.assertEqual([case["verdict"] for case in cases.values()], ["failed"] * 2)
        self.assertEqual((self.dir / "crashes").read_text(), "run\n")
        cases = self.ab("kokkos", "--only-new-failures")
        self.assertEqual([case["verdict"] for case in cases.values()], ["fixed"] * 2)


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
                            ("exec yes", "over 4 MiB"),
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
