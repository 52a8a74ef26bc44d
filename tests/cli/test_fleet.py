"""`fleet`, from the launcher to its renderings."""

import csv
import io
import json
import os
import unittest
from xml.etree import ElementTree

import made_up
import test_ranks
from mock_worker import MockWorker
from support import DRIVER, CliTest


def problems(fleet):
    """By rank, for the members that have any."""
    return {member["rank"]: {finding["problem"] for finding in member["findings"]}
            for member in fleet["members"] if member["findings"]}


class FleetTest(CliTest):
    def nodes(self, count, cases=1):
        """Writes healthy reports, at 4 GB/s, into the folder `reports`."""
        (self.dir / "reports").mkdir()
        results = [made_up.result(size=size, seconds=size * 1e-9) for size in range(1, cases + 1)]
        return [self.write(f"reports/{rank}.json",
                           made_up.report(results, host=f"n{rank}", rank=rank))
                for rank in range(count)]

    def rendered(self, form):
        return self.gpukit("report", "fleet.json", "--format", form).stdout

    @unittest.skipUnless(test_ranks.has_open_mpi(), "needs Open MPI")
    def test_of_four_real_ranks_the_slow_the_wrong_and_the_missing_one_are_named(self):
        plans = [{}, {"slowdown": {"reduce.sum/*": 1.5}}, {"faults": {"fill.value/*": "wrong"}}, {}]
        launch = []
        for rank, plan in enumerate(plans):
            mock = MockWorker(self.dir / str(rank), backends=["serial"], noise=0.005, **plan)
            launch += [":", "-np", 1, "sh", "-c", '"$@" || true', "sh", DRIVER, "run", "--worker",
                       mock.path, "--workload", "reduce.sum,fill.value", "-o", "rank{rank}.json"]
        self.command("mpirun", "--allow-run-as-root", "--oversubscribe", *launch[1:])
        self.assertEqual(len(list(self.dir.glob("rank*.json"))), 4)
        (self.dir / "rank3.json").unlink()

        done = self.gpukit("fleet", ".", "--expect-count", 4, "-o", "fleet.json", expect=3)
        self.assertEqual(problems(json.loads((self.dir / "fleet.json").read_text())),
                         {1: {"slow"}, 2: {"wrong"}, 3: {"missing"}})
        self.assertRegex(done.stdout, r"slow  \S+ rank 1\n +reduce\.sum/serial/")
        self.assertIn("WRONG  Read 3 reports: 1 wrong, 1 missing, 1 slow.\n", done.stdout)
        self.assertEqual(self.rendered("table"), done.stdout)
        junit = ElementTree.fromstring(self.rendered("junit"))
        self.assertEqual([[ending.tag for ending in case] for case in junit.iter("testcase")],
                         [[], ["failure"], ["failure"], ["error"]])
        rows = csv.DictReader(io.StringIO(self.rendered("csv")))
        self.assertEqual({(row["rank"], row["status"]) for row in rows},
                         {("0", "ok"), ("1", "slow"), ("2", "wrong"), ("3", "missing")})

    def test_two_members_of_a_host_that_ran_on_one_card_are_named(self):
        def member(rank, host, card, backend="hip"):
            workers = [{"backends": [{"name": "hip", "is_gpu": True, "device_uuid": card}]}]
            return self.write(f"{rank}.json", made_up.report(
                [made_up.result(backend=backend)], host=host, rank=rank, workers=workers))

        files = [member(0, "a", "GPU-0"), member(1, "a", "GPU-1"), member(2, "b", "GPU-0")]
        self.gpukit("fleet", *files)
        self.gpukit("fleet", *files, files[0])
        fleet = self.gpukit_json("fleet", *files, member(3, "a", "GPU-1"), expect=4)
        self.assertEqual(problems(fleet), {1: {"same_card"}, 3: {"same_card"}})
        self.gpukit("fleet", *(member(rank, "a", "GPU-0", "serial") for rank in range(3)))

    def test_a_healthy_fleet_gives_floors_that_it_meets_and_a_slow_node_misses(self):
        files = self.nodes(3, cases=2)
        for _ in range(2):
            self.gpukit("fleet", "reports", "--write-floors", "reports/floors.json")
        floors = self.dir / "reports/floors.json"
        self.assertEqual(json.loads(floors.read_text())["floors"],
                         [{"cases": made_up.result(size=size)["id"], "bytes_per_second": 3636363636}
                          for size in (1, 2)])
        self.gpukit("fleet", "reports", "--expect", floors)
        slow = self.write("slow.json", made_up.report(
            [made_up.result(size=size, seconds=size * 2e-9) for size in (1, 2)], rank=3))
        self.assertEqual(problems(self.gpukit_json("fleet", slow, "--expect", floors, expect=1)),
                         {3: {"below_floor"}})

        kept = {path: path.read_text() for path in (floors, files[0])}
        done = self.gpukit("fleet", "reports", slow, "--write-floors", floors, expect=1)
        self.assertIn("not healthy", done.stderr)
        self.gpukit("fleet", "reports", "--write-floors", files[0], expect=2)
        self.gpukit("fleet", "reports", "--write-floors", "x.json", "-o", "./x.json", expect=2)
        self.assertEqual({path: path.read_text() for path in kept}, kept)

    def test_floors_hold_on_fleet_and_on_run(self):
        self.nodes(2)
        run = ["run", "--worker", MockWorker(self.dir).path, "--workload", "reduce.sum"]
        for floor, code in (("3 GB/s", 0), ("11 GB/s", 1)):
            self.write("floors.json",
                       {"floors": [{"cases": "reduce.*", "bytes_per_second": floor}]})
            for command in (["fleet", "reports"], run):
                done = self.gpukit(*command, "--expect", "floors.json", expect=code)
                self.assertEqual("under the floor of 11 GB/s" in done.stdout, code == 1)

    def test_a_fleet_of_many_cases_meets_its_own_floors(self):
        self.nodes(1, cases=15_000)
        self.gpukit("fleet", "reports", "--write-floors", "floors.json")
        self.assertGreater((self.dir / "floors.json").stat().st_size, 1 << 20)
        self.gpukit("fleet", "reports", "--expect", "floors.json")

    def test_a_pipe_in_a_folder_holds_up_no_command(self):
        files = self.nodes(2)
        os.mkfifo(self.dir / "reports/pipe.json")
        os.mkfifo(self.dir / "reports/0.json.partial")
        self.gpukit("fleet", "reports", timeout=60)
        self.gpukit("fleet", *files, timeout=60)
        self.gpukit("compare", *files, "--history", "reports", timeout=60)
        self.gpukit("history", "reports", timeout=60, expect=None)

    def test_each_flag_excuses_what_it_names(self):
        files = self.nodes(2)
        good = json.loads(files[1].read_text())
        good["context"]["date"] = "2024-03-02T03:00:00Z"
        self.write("reports/1.json", good)
        for date, results, flag in [
                ("2024-03-01", good["results"], ["--max-age", "48h"]),
                ("2024-03-02", [{**good["results"][0], "status": "unchecked"}],
                 ["--allow-unchecked"]),
                ("2024-03-02", good["results"] + [made_up.result(size=7)], ["--mixed"])]:
            self.write("reports/0.json", made_up.report(results, host="n0", rank=0, date=date))
            self.gpukit("fleet", "reports", expect=4)
            self.gpukit("fleet", "reports", *flag)

    def test_one_broken_file_is_named_and_the_others_are_judged(self):
        files = self.nodes(4)
        files[1].write_text(files[1].read_text()[:100])
        fleet = self.gpukit_json("fleet", *files, expect=4)
        self.assertEqual(problems(fleet), {None: {"unreadable"}})
        self.assertEqual(fleet["groups"][0]["members"], 3)
        self.assertIn("1.json", self.gpukit("fleet", files[1], expect=2).stderr)

    def test_a_killed_rerun_is_not_hidden_by_the_older_report(self):
        files = self.nodes(3)
        rerun = made_up.report([made_up.result(size=1, status="wrong")], host="n1", rank=1)
        partial = self.write("reports/1.json.partial", {**rerun, "complete": False})
        for arguments in (["reports"], files, files + [partial]):
            fleet = self.gpukit_json("fleet", *arguments, expect=3)
            self.assertEqual([[finding["problem"] for finding in member["findings"]]
                              for member in fleet["members"] if member["rank"] == 1],
                             [["wrong", "incomplete"], ["duplicate"]])
        files[1].unlink()
        self.gpukit("fleet", *files, expect=3)

    def test_a_slow_member_that_a_stray_thread_count_leaves_alone_does_not_pass(self):
        self.nodes(3)
        alone = made_up.report([made_up.result(size=1, seconds=29e-9)], host="n3", rank=3)
        alone["context"]["workers"][0]["backends"][1]["concurrency"] = 16
        self.write("reports/3.json", alone)
        self.assertEqual(problems(self.gpukit_json("fleet", "reports", expect=4)),
                         {3: {"unjudged"}})

    def test_no_rendering_calls_a_member_ok_that_had_nothing_to_be_held_to(self):
        self.nodes(1)
        self.gpukit("fleet", "reports", "-o", "fleet.json")
        for form, word in (("table", " not_compared  "), ("csv", ",not_compared,"),
                           ("junit", "<skipped ")):
            self.assertEqual(self.rendered(form).count(word), 1, form)

    def test_its_own_output_in_the_folder_is_no_member_and_a_report_is_never_overwritten(self):
        self.nodes(3)
        for _ in range(2):
            self.gpukit("fleet", "reports", "--expect-count", 3, "-o", "reports/fleet.json")
        self.gpukit("fleet", "reports", "-o", "reports/0.json", expect=2)

    def test_bad_usage_is_refused(self):
        self.assertIn("no reports", self.gpukit("fleet", ".", expect=2).stderr)
        self.nodes(1)
        for flag, value in (("--expect-count", "0"), ("--threshold", "10"), ("--expect", "none")):
            self.gpukit("fleet", "reports", flag, value, expect=2)

    def test_a_thousand_members_are_summed_up(self):
        files = self.nodes(1000, cases=5)
        files[617].unlink()
        done = self.gpukit("fleet", "reports", "--expect-count", 1000, expect=4)
        lines = done.stdout.splitlines()
        self.assertIn("missing  rank 617", lines)
        self.assertLess(len(lines), 30)
