"""What a change does beside slowing down: it fixes, renames, drops and revises; and bisecting."""

import json
import os
import re

import made_up
from mock_programs import gbench_with_times, script
from mock_worker import MockWorker
from support import BUILD, DRIVER, ROOT, CliTest

FILL = "fill.value/serial/f32/1024/plain"
SUM = "reduce.sum/serial/f32/1024/plain"
BOTH = {"fill.value": "write", "reduce.sum": "read"}


class PullRequestTest(CliTest):
    def ab(self, *flags, old=None, workload="*", expect=0, **new):
        for side, changes in (("old", old or {}), ("new", new)):
            worker = MockWorker(self.dir / side, **{"backends": ["serial"], "workloads": BOTH,
                                                    **changes})
            setattr(self, side, worker)
        done = self.gpukit("ab", "old", "new", "--workload", workload, "--dtype", "f32", "--shape",
                           1024, "--variant", "plain", "--rounds", 4, "-o", "ab.json", *flags,
                           expect=expect)
        self.table = done.stdout
        self.comparison = json.loads((self.dir / "ab.json").read_text())
        return {case["id"]: case["verdict"] for case in self.comparison["cases"]}

    def test_the_change_that_fixes_a_wrong_result_can_pass_and_one_that_breaks_another_cannot(self):
        broken = {"faults": {SUM: "wrong"}}
        self.assertEqual(self.ab("--only-new-failures", old=broken, workload="reduce.sum"),
                         {SUM: "fixed"})
        self.assertEqual(self.comparison["verdict"], "fixed")
        self.assertEqual(self.ab("--only-new-failures", old=broken, faults={FILL: "wrong"},
                                 expect=3), {FILL: "failed", SUM: "fixed"})

    def test_compare_excuses_old_failures_too(self):
        for name, status in (("old", "wrong"), ("new", "passed")):
            self.write(f"{name}.json", made_up.report([made_up.result(size=1, status=status),
                                                       made_up.result(size=2)]))
        self.gpukit("compare", "old.json", "new.json", expect=3)
        self.assertIn("1 fixed",
                      self.gpukit("compare", "old.json", "new.json", "--only-new-failures").stdout)
        self.gpukit("compare", "new.json", "old.json", "--only-new-failures", expect=3)

    def test_a_renamed_workload_is_paired_and_the_old_worker_is_asked_by_its_own_name(self):
        old = {"workloads": {"reduce.total": "read"}}
        self.assertEqual(self.ab("--rename", "reduce.total=reduce.sum", old=old,
                                 workload="reduce.sum", slowdown={SUM: 2}, expect=1),
                         {SUM: "slower"})
        self.assertEqual(self.comparison["warnings"], [])
        self.assertEqual({(event["id"], event["request"]["case"]["workload"])
                          for event in self.old.events("request")},
                         {(SUM.replace("sum", "total"), "reduce.total")})

    def test_a_dropped_workload_is_mentioned_even_if_it_was_not_selected(self):
        self.ab(workload="reduce.sum", workloads={"reduce.sum": "read"})
        self.assertIn("Only the old side offers fill.value.", self.table)

    def test_a_raised_revision_is_new_and_passes_even_alone(self):
        self.assertEqual(self.ab(workload="reduce.sum", revision=2, slowdown={"*": 9}),
                         {SUM: "new"})
        self.ab(workload="reduce.sum", revision=2, faults={SUM: "wrong"}, expect=3)

    def test_a_slower_case_has_a_command_that_a_real_worker_takes(self):
        self.ab(workload="reduce.sum", slowdown={SUM: 2}, expect=1)
        profile = self.comparison["cases"][0]["profile"]
        self.assertIn(profile, self.table)
        self.assertIn("code placement may explain", self.comparison["evidence"])
        flags = re.fullmatch(f".*perf record -g -- {self.new.path} (.*) 5s", profile)[1]
        for worker in BUILD.glob("bin/gpukit-worker-serial"):
            self.assertIn("median", self.command(worker, *flags.split(), "1ms").stdout)

    def test_bisect_skips_whatever_it_cannot_tell(self):
        self.ab("--bisect", workload="reduce.sum", faults={SUM: "wrong"}, expect=1)
        self.ab("--bisect", workload="reduce.sum", faults={SUM: "segv"}, expect=125)
        for words in (["old", "absent"], ["old", "new", "--rouds", 4]):
            self.gpukit("ab", "--bisect", *words, expect=125)

    def test_the_manuals_bisection_finds_the_slow_commit_past_one_that_does_not_build(self):
        tree = self.dir / "repository"
        env = {"PATH": f"{self.dir}/tools:{DRIVER.parent}:{os.environ['PATH']}",
               "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

        def git(*words):
            return self.command("git", "-c", "user.name=t", "-c", "user.email=t@example.org",
                                *words, cwd=tree, env=env).stdout

        # The build copies a script, and fails if that does not parse.
        script(self.dir / "tools/cmake", "sh -n source && mkdir -p build && cp source build/bench")
        gbench_with_times(self.dir / "good/build/bench", {"sum": 100})
        tree.mkdir()
        git("init", "-q")
        for number in range(1, 17):
            broken = "(" if number in (8, 9) else ""
            gbench_with_times(tree / "source", {"sum": 120 if number >= 12 else 100},
                              banner=f"{broken} # {number}")
            git("add", "source")
            git("commit", "-qm", f"commit {number}")
        git("tag", "v1.0", "HEAD~15")
        manual = (ROOT / "docs/gate.md").read_text()
        recipe = re.search(r"^```sh\n(git bisect.*?)^```", manual, re.M | re.S)[1]
        self.command("sh", "-ec", recipe, cwd=tree, env=env)
        log = git("bisect", "log")
        self.assertRegex(log, r"# skip: \[\w+\] commit [89]\n")
        self.assertRegex(log, r"# first bad commit: \[\w+\] commit 12\n")
