"""What `history` needs to line runs up: commit dates in Git's formats, and chains of new names."""

import datetime

from stored_runs import day, run, save, stepping
from support import CliTest


class LiningUp(CliTest):
    def test_commits_that_were_measured_newest_first_go_by_each_of_gits_dates(self):
        for form in ("%a %b %d %H:%M:%S %Y +0000", "%a, %d %b %Y %H:%M:%S +0000", "%s", "%s +0100"):
            made = [datetime.datetime(2024, 1, 1 + i).strftime(form) for i in range(30)]
            runs = [run(i, {"axpy": 200 if i >= 25 else 100}, date=day(99 - i),
                        GIT_COMMIT_DATE=made[i]) for i in range(30)]
            self.gpukit("history", save(self, runs), expect=1)

    def test_a_commit_date_that_cannot_be_read_is_refused_where_it_would_give_the_order(self):
        runs = stepping()
        runs[7]["context"]["GIT_COMMIT_DATE"] = "3 days ago"
        done = self.gpukit("history", save(self, runs), expect=2)
        self.assertRegex(done.stderr, r"7\.json.*'3 days ago'")
        self.gpukit("history", "runs", "--order", "run", expect=1)

    def test_new_names_chain_in_any_order_and_a_circle_is_refused(self):
        runs = stepping(name="a/64")[:25] + stepping(name="b/64")[25:27] + stepping()[27:]
        folder = save(self, runs)
        for first, second in ("a=b", "b=axpy"), ("b=axpy", "a=b"), ("a=b", "b/64=axpy/64"):
            self.gpukit("history", folder, "--rename", first, "--rename", second, expect=1)
        done = self.gpukit("history", folder, "--rename", "x=y", "--rename", "y=x", expect=2)
        self.assertIn("circle", done.stderr)
