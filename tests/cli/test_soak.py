"""`soak` and `validate --repeat` find what one check of a fixed case misses."""

import json
import signal
import subprocess

from mock_worker import MockWorker
from support import DRIVER, CliTest

EVERY_50TH = ["--workload", "fault.every_50th_call", "--backend", "serial"]
YIELDING = {"OMP_WAIT_POLICY": "passive"}


def failures(report):
    return [result for result in report["results"]
            if result["status"] not in ("passed", "unsupported", "unchecked")]


class Repeat(CliTest):
    def test_each_check_has_new_inputs_and_they_share_a_process(self):
        mock = MockWorker(self.dir, backends=["serial"])
        [result] = self.gpukit_json("validate", "--worker", mock.path, "--workload", "fill.value",
                                    "--variant", "plain", "--seed", 7, "--repeat", 5)["results"]
        requests = mock.events("request")
        self.assertEqual([event["request"]["seed"] for event in requests], [7, 8, 9, 10, 11])
        self.assertEqual(len({event["pid"] for event in requests}), 1)
        self.assertEqual(result["checks"], {"made": 5, "failed": 0})

    def test_a_late_failure_is_found_and_its_command_shows_it_again(self):
        [result] = self.gpukit_json("validate", *EVERY_50TH, "--repeat", 300, expect=3)["results"]
        # The first check makes four calls, and each later one as many as it has time for.
        self.assertIn(result["checks"]["made"], range(2, 10))
        self.assertIn(f"in check {result['checks']['made']}", result["message"])
        self.command("bash", "-c", result["reproduce"], expect=3)

    def test_a_kernel_keeps_its_state_from_check_to_check(self):
        tiring = ["--workload", "fault.after_20_calls", "--backend", "serial", "--shape", 100]
        self.gpukit("validate", *tiring, "--repeat", 10, expect=3)
        self.gpukit("soak", *tiring, "--duration", "1ms", expect=3)

    def test_a_count_must_be_positive(self):
        self.assertIn("--repeat", self.gpukit("validate", "--repeat", 0, expect=2).stderr)


class Rounds(CliTest):
    def test_a_later_round_that_passes_without_a_check_is_refused(self):
        mock = MockWorker(self.dir, backends=["serial"], faults={"*": "no_check@timed"})
        [result] = self.gpukit_json("run", "--worker", mock.path, "--workload", "fill.value",
                                    "--variant", "plain", expect=4)["results"]
        self.assertRegex(result["message"], "in round 2: .* without a check")


class Soak(CliTest):
    def test_a_healthy_build_passes_on_every_backend(self):
        report = self.gpukit_json("soak", "--duration", "1s", env=YIELDING)
        checked = {tally["backend"] for tally in report["soak"]["tallies"] if tally["checks"]}
        self.assertEqual(checked, {backend["name"] for worker in report["context"]["workers"]
                                   for backend in worker["backends"]})
        self.assertIn("none failed", self.gpukit("report", self.write("s.json", report)).stdout)

    def test_a_failure_is_shrunk_and_rated_by_thread_count(self):
        mock = MockWorker(self.dir, backends=["openmp"], workloads={"fill.value": "write"},
                          faults={"*/tuned/*threads=[4-9]": "wrong"})
        report = self.gpukit_json("soak", "--worker", mock.path, "--duration", "1ms", "--threads",
                                  6, "--variant", "tuned", "--dtype", "f32", "--shape", "3x5",
                                  expect=3)
        [found] = failures(report)
        self.assertEqual(found["id"], "fill.value/openmp/f32/1/tuned/threads=4")
        self.assertRegex(found["message"], r"8 of 8 checks with 4 threads, 0 of \d+ with 3")
        self.assertIn(found["id"], found["reproduce"])
        self.assertEqual(report["soak"]["tallies"][0]["failed"], 4)

    def test_a_rare_failure_is_given_a_rate_and_fails_the_fleet(self):
        self.gpukit("soak", *EVERY_50TH, "--shape", 100, "--duration", "1s", "-o", "node.json",
                    expect=3)
        [found] = failures(json.loads((self.dir / "node.json").read_text()))
        self.assertLess(found["checks"]["failed"], found["checks"]["made"])
        self.command("bash", "-c", found["reproduce"], expect=3)
        self.assertIn("every_50th_call", self.gpukit("fleet", "node.json", expect=3).stdout)

    def test_a_fleet_need_not_have_drawn_the_same_cases(self):
        mock = MockWorker(self.dir, backends=["serial"])
        report = self.gpukit_json("soak", "--worker", mock.path, "--duration", "1ms")
        for host in ("a", "b", "c"):
            report["context"]["host"] = host
            report["results"][0]["id"] += "/other" if host == "c" else ""
            self.write(f"{host}.json", report)
        self.gpukit("fleet", "a.json", "b.json", "c.json")

    def test_an_interrupt_keeps_what_was_found(self):
        mock = MockWorker(self.dir, backends=["serial"], faults={"reduce.sum/*": "wrong"})
        command = [DRIVER, "soak", "--worker", mock.path, "--duration", "1h", "-o", "s.json"]
        with subprocess.Popen(command, cwd=self.dir, text=True, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE) as soak:
            next(line for line in soak.stderr if line.endswith(": wrong\n"))
            soak.send_signal(signal.SIGINT)
            soak.communicate()
        report = json.loads((self.dir / "s.json").read_text())
        self.assertEqual((soak.returncode, report["complete"]), (3, False))
        self.assertEqual({result["workload"] for result in failures(report)}, {"reduce.sum"})

    def test_a_soak_that_checked_nothing_does_not_pass(self):
        mock = MockWorker(self.dir, backends=["serial"], unchecked=["*"])
        self.gpukit("soak", "--worker", mock.path, "--duration", "1ms", expect=4)
        self.assertIn("--duration", self.gpukit("soak", "--duration", "0", expect=2).stderr)
