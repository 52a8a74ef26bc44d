"""Runs the commands of one part of a device's checks, and keeps all that they print and write."""

import json
import signal
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .common import Gpukit, Json, Table

# A card is often borrowed for ten minutes at a time.
PART_SECONDS = 570
SECONDS_TO_STOP = 15

Words = Sequence[str | Path]


@dataclass
class Job:
    name: str  # Of its files among the results.
    title: str
    command: Words
    expected_code: int = 0


@dataclass
class Done:
    job: Job
    passed: bool
    seconds: float
    last_line: str
    report: Json  # Empty if it wrote none.

    def results(self) -> list[Json]:
        return list(self.report.get("results", []))


class Part:
    """Its table gains a row for each job, whether or not that passes."""

    def __init__(self, gpukit: Gpukit, results: Path) -> None:
        self.gpukit = gpukit
        self.results = results
        self.table = Table("Check", "Result", "Seconds")
        self.deadline = time.monotonic() + PART_SECONDS

    def built(self, name: str) -> Path:
        """A program of the target device-checks."""
        return self.gpukit.build / "tests" / f"{name}-{self.gpukit.backend}"

    def job(self, name: str, title: str, *arguments: str | Path, expected_code: int = 0) -> Job:
        """A command of gpukit-bench that writes a report."""
        backend = [] if "--program" in arguments or arguments[0] == "fleet" else [
            "--backend", self.gpukit.backend, "--quiet"]
        return Job(name, title, [self.gpukit.build / "bin/gpukit-bench", arguments[0], *backend,
                                 "-o", self.results / f"{name}.json", *arguments[1:]],
                   expected_code)

    def run(self, job: Job) -> Done:
        return self.run_together([job])[0]

    def run_together(self, jobs: Sequence[Job]) -> list[Done]:
        """Only for jobs that time nothing."""
        with ThreadPoolExecutor(len(jobs)) as pool:
            all_done = list(pool.map(self._finish, jobs))
        for done in all_done:
            self.table.add(done.job.title, done.last_line, f"{done.seconds:.0f}", met=done.passed)
        return all_done

    def judge(self, title: str, result: str, met: bool) -> None:
        self.table.add(title, result, "", met=met)

    def _finish(self, job: Job) -> Done:
        log, report = (self.results / f"{job.name}.{kind}" for kind in ("txt", "json"))
        report.unlink(missing_ok=True)
        start = time.monotonic()
        try:
            code = self._exit_code(job.command, log)
        except OSError as error:
            return Done(job, False, 0, f"cannot run {job.command[0]}: {error.strerror}", {})
        lines = log.read_text(errors="replace").strip().splitlines() or [f"exit code {code}"]
        last_line = "out of time" if code is None else " ".join(lines[-1].replace("|", "/").split())
        return Done(job, code == job.expected_code, time.monotonic() - start, last_line,
                    json.loads(report.read_text()) if report.exists() else {})

    def _exit_code(self, command: Words, log: Path) -> int | None:
        with open(log, "w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
            try:
                return process.wait(max(self.deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                # gpukit-bench then writes what it has.
                process.send_signal(signal.SIGINT)
            try:
                process.wait(SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()
        return None
