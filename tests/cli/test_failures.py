"""Workers that die, hang or lie cost one case, and an interrupt loses no finished one."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from mock_worker import MockWorker
from support import DRIVER, CliTest

CASES = ["--workload", "reduce.sum", "--backend", "serial", "--variant", "tuned",
         "--shape", "100,200,300", "--rounds", "2"]
MIDDLE = "*/200/*"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


class FailureTest(CliTest):
    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.02)

    def assert_no_process_is_left(self, mock):
        pids = {event[key] for event in mock.events() for key in ("pid", "child") if key in event}
        self.wait_until(lambda: not any(map(is_running, pids)))


class BrokenWorkers(FailureTest):
    def costs_one_case(self, action, status, *args, expect=4):
        mock = MockWorker(self.dir, faults={MIDDLE: action})
        report = self.gpukit_json("run", "--worker", mock.path, *CASES, *args, expect=expect)
        first, failed, last = report["results"]
        self.assertTrue(report["complete"])
        self.assertEqual([first["status"], failed["status"], last["status"]],
                         ["passed", status, "passed"])
        self.assertEqual(len(last["timing"]["rounds"]), 2)
        self.assertEqual((failed["timing"], failed["bytes_per_second"]), (None, None))
        self.assertIn(f"{mock.path} --case {failed['id']} --seed 1", failed["reproduce"])
        self.assert_no_process_is_left(mock)
        return failed["message"]

    def test_a_death_is_reported_with_its_cause_and_last_words(self):
        self.assertRegex(self.costs_one_case("kill", "crashed"), "(?s)signal 9.*last words")
        self.assertRegex(self.costs_one_case("segv", "crashed"), "signal 11")
        self.assertRegex(self.costs_one_case("exit", "crashed"), "(?s)status 1.*libmock")
        self.assertRegex(self.costs_one_case("half_line", "crashed"), "status 0")

    def test_a_hang_is_ended_with_all_its_children(self):
        self.assertIn("3 s", self.costs_one_case("hang", "timed_out", "--timeout", 3))

    def test_garbage_is_an_error(self):
        for action in ("garbage", "bad_json", "endless_line"):
            with self.subTest(action):
                self.assertIn("garbage", self.costs_one_case(action, "error"))

    def test_a_pass_that_was_not_earned_is_an_error(self):
        for action in ("other_id", "no_check", "untimed"):
            with self.subTest(action):
                self.costs_one_case(action, "error")

    def test_a_failure_in_a_later_round_voids_the_earlier_timings(self):
        self.assertIn("round 2", self.costs_one_case("kill@timed", "crashed"))
        self.costs_one_case("wrong@timed", "wrong", expect=3)

    def test_wrong_outranks_incomplete_and_unsupported_is_a_skip(self):
        for faults, code in (({"*/100/*": "segv", MIDDLE: "wrong"}, 3),
                             ({MIDDLE: "unsupported"}, 0), ({"*": "unsupported"}, 4)):
            mock = MockWorker(self.dir, faults=faults)
            self.gpukit("run", "--worker", mock.path, *CASES, expect=code)

    def test_a_workers_output_cannot_steer_the_terminal(self):
        mock = MockWorker(self.dir, faults={MIDDLE: "segv"})
        done = self.gpukit("run", "--worker", mock.path, *CASES, expect=4)
        self.assertIn("last words", done.stdout)
        self.assertNotIn("\x1b", done.stdout + done.stderr)

    def test_the_others_run_when_one_worker_cannot_start(self):
        MockWorker(self.dir / "bin")
        for action, cause in (("exit", "libmock.so.1"), ("ill", "newer CPU"),
                              ("newer", "protocol version 99")):
            with self.subTest(action):
                MockWorker(self.dir / "bin", "gpukit-worker-broken", at_start=action)
                report = self.gpukit_json("run", "--worker", self.dir, *CASES, expect=4)
                self.assertEqual([result["status"] for result in report["results"]], ["passed"] * 3)
                self.assertIn(cause, report["context"]["workers"][0]["error"])
                shown = self.gpukit("info", "--worker", self.dir, expect=4).stdout
                self.assertIn(cause, " ".join(shown.split()))

    def test_a_workers_refusal_to_start_reaches_the_user_in_its_own_words(self):
        mock = MockWorker(self.dir, at_start="refuse")
        for words in (["validate", "--worker", mock.path], ["ab", mock.path, mock.path]):
            done = self.gpukit(*words, env={"OMP_DYNAMIC": "true"}, expect=4)
            self.assertIn("OMP_DYNAMIC=true lets", " ".join((done.stdout + done.stderr).split()))

    def test_the_reproducing_command_passes_on_odd_values_and_obeys_none(self):
        mock = MockWorker(self.dir, faults={MIDDLE: "wrong"})
        odd = {"OMP_SCHEDULE": "1;touch ran;", "KMP_LIBRARY": "a '$(touch ran)"}
        report = self.gpukit_json("run", "--worker", mock.path, *CASES, env=odd, expect=3)
        mock.path.write_text(f"#!{sys.executable}\nimport json, os\n"
                             "print(json.dumps(dict(os.environ)))")
        seen = json.loads(self.command("sh", "-c", report["results"][1]["reproduce"]).stdout)
        self.assertEqual({name: seen.get(name) for name in odd}, odd)
        self.assertFalse((self.dir / "ran").exists())

    def test_time_in_which_the_job_is_suspended_does_not_count(self):
        mock = MockWorker(self.dir, faults={MIDDLE: "suspend@timed"})
        with subprocess.Popen([DRIVER, "run", "--worker", mock.path, *CASES, "--timeout", "2",
                               "-o", "-"], stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as driver:
            self.wait_until(lambda: mock.events("suspend"))
            time.sleep(2.3)
            # The driver wakes first, and finds no answer yet.
            driver.send_signal(signal.SIGCONT)
            time.sleep(0.4)
            with contextlib.suppress(ProcessLookupError):
                os.kill(mock.events("suspend")[0]["pid"], signal.SIGCONT)
            results = json.load(driver.stdout)["results"]
        self.assertEqual([result["status"] for result in results], ["passed"] * 3)

    def test_a_program_that_is_no_worker_is_named(self):
        script = self.write("script", "#!/no/such/interpreter\n")
        script.chmod(0o755)
        for program, cause in ((script, "interpreter"), ("/bin/true", "exited with status 0")):
            self.assertIn(cause, self.gpukit("run", "--worker", program, expect=4).stderr)

    def test_a_crash_after_the_last_case_is_not_passed_over(self):
        mock = MockWorker(self.dir, at_exit="segv")
        report = self.gpukit_json("run", "--worker", mock.path, *CASES, expect=4)
        self.assertIn("worker_exit", [warning["code"] for warning in report["context"]["warnings"]])


class Interrupts(FailureTest):
    def interrupt_in_the_third_case(self, number):
        mock = MockWorker(self.dir, faults={"*/300/*": "hang"})
        self.write("report.json", "earlier")
        with subprocess.Popen([DRIVER, "run", "--worker", mock.path, *CASES, "-o", "report.json"],
                              cwd=self.dir, stdout=subprocess.DEVNULL) as driver:
            try:
                self.wait_until(lambda: mock.events("hang"))
            finally:
                driver.send_signal(number)
        self.assert_no_process_is_left(mock)
        mock.log.unlink()
        return driver.returncode

    def assert_holds_two_cases(self, name):
        report = json.loads((self.dir / name).read_text())
        self.assertFalse(report["complete"])
        self.assertEqual([(result["shape"], result["status"]) for result in report["results"]],
                         [([100], "passed"), ([200], "passed")])

    def test_sigint_and_sigterm_write_the_finished_cases(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            self.assertEqual(self.interrupt_in_the_third_case(number), 4)
            self.assert_holds_two_cases("report.json")
            self.assertFalse((self.dir / "report.json.partial").exists())

    def test_sigkill_leaves_them_in_the_partial_file_and_the_earlier_report_intact(self):
        self.interrupt_in_the_third_case(signal.SIGKILL)
        self.assert_holds_two_cases("report.json.partial")
        self.assertEqual((self.dir / "report.json").read_text(), "earlier")

    def test_sigkill_loses_no_finished_round(self):
        mock = MockWorker(self.dir, faults={"*/300/*": "hang@timed"})
        with subprocess.Popen([DRIVER, "run", "--worker", mock.path, *CASES, "-o", "report.json"],
                              cwd=self.dir) as driver:
            self.wait_until(lambda: mock.events("hang"))
            driver.kill()
        shown = self.gpukit("report", "report.json.partial", "--format", "gbench", expect=None)
        shapes = [row["name"].split("/")[3] for row in json.loads(shown.stdout)["benchmarks"]
                  if row["run_type"] == "iteration"]
        self.assertEqual(shapes, ["100", "100", "200", "200", "300"])

    def test_a_second_run_with_the_same_output_is_refused(self):
        mock = MockWorker(self.dir, faults={"*/300/*": "hang"})
        words = ["run", "--worker", mock.path, *CASES, "-o", "report.json"]
        with subprocess.Popen([DRIVER, *words], cwd=self.dir) as first:
            try:
                self.wait_until(lambda: mock.events("hang"))
                self.assertIn("another run is writing", self.gpukit(*words, expect=2).stderr)
            finally:
                first.kill()
        self.assert_holds_two_cases("report.json.partial")

    def test_an_earlier_partial_file_stays_until_a_run_has_a_case_to_put_in_its_place(self):
        self.interrupt_in_the_third_case(signal.SIGKILL)
        for flags, script in ((["--backend", "cuda"], {}), ([], {"at_start": "exit"}),
                              ([], {"faults": {"*": "unsupported"}})):
            self.gpukit("validate", "--worker", MockWorker(self.dir, **script).path, *flags,
                        "--workload", "reduce.sum", "-o", "report.json", expect=4)
            self.assert_holds_two_cases("report.json.partial")
        self.gpukit("run", "--worker", MockWorker(self.dir).path, *CASES, "-o", "report.json")
        self.assertFalse((self.dir / "report.json.partial").exists())

    def test_on_a_full_disk_every_command_shows_its_table_and_then_the_error(self):
        mock = MockWorker(self.dir)
        self.gpukit("run", "--worker", mock.path, *CASES[:-1], 3, "-o", "a.json")
        for words in (["run", "--worker", mock.path, *CASES],
                      ["validate", "--worker", mock.path, *CASES[:-2]],
                      ["selftest", "--worker", mock.path, "--workload", "reduce.sum"],
                      ["ab", mock.path, mock.path, *CASES[:-1], "4"],
                      ["compare", "a.json", "a.json"], ["fleet", "a.json"]):
            with self.subTest(words[0]):
                done = subprocess.run([DRIVER, *words, "-o", "/dev/full"], cwd=self.dir, text=True,
                                      stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                self.assertEqual(done.returncode, 4)
                self.assertRegex(done.stdout, r"(?s)(PASSED|INCOMPLETE).*No space left.{0,20}$")

    def test_the_report_is_written_though_nobody_reads_the_table(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as unread:
            done = subprocess.run([DRIVER, "run", "--worker", MockWorker(self.dir).path, *CASES,
                                   "-o", "report.json"], cwd=self.dir, stdout=unread,
                                  stderr=subprocess.PIPE)
        self.assertIn(b"pipe", done.stderr)
        self.assertEqual(done.returncode, 4)
        self.assertTrue(json.loads((self.dir / "report.json").read_text())["complete"])
