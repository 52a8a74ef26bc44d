"""The experiments that calibrate the gate. Every verdict and ratio is gpukit-bench's own."""

import json
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from studies.calibration.builds import Builder, built_proxy, kokkos_folders
from studies.calibration.neighbour import bursty_neighbour


@dataclass(frozen=True)
class Job:
    """One comparison, and the case that was given extra work, if any."""

    comparison: dict[str, Any]
    seconds: float
    planted: str | None = None

    def named(self, verdict: str) -> list[str]:
        return [case["id"] for case in self.comparison["cases"] if case["verdict"] == verdict]

    def planted_case(self) -> dict[str, Any]:
        return next(case for case in self.comparison["cases"] if case["id"] == self.planted)


@dataclass(frozen=True)
class Foreign:
    """A program that others wrote, and a copy of it with more work in one case."""

    kind: str
    path: Path
    flags: list[str]
    slowed: tuple[Path, str] | None


class Lab:
    """One build, and a scratch folder for its proxies and reports."""

    def __init__(self, programs: Path, scratch: Path, selection: list[str], sources: list[str],
                 foreign: Foreign | None) -> None:
        self.programs = programs
        self.scratch = scratch
        self.selection = selection
        self.sources = sources
        self.foreign = foreign

    @cached_property
    def cases(self) -> list[str]:
        return self.gpukit("run", *self.selection, "--worker", self.programs, "--dry-run").split()

    @cached_property
    def builders(self) -> list[Builder]:
        """One for each Kokkos of the build."""
        return [Builder(self.programs.parent, self.scratch / f"builds-{number}", self.sources,
                        kokkos)
                for number, kokkos in enumerate(kokkos_folders(self.programs.parent))]

    @cached_property
    def proxy(self) -> Path:
        return built_proxy(self.scratch)

    def gpukit(self, *arguments: object) -> str:
        """Its output. Anything but a pass or a verdict on times spoils the calibration."""
        command = [str(word) for word in (self.programs / "gpukit-bench", *arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        is_unproven = done.returncode == 4 and '"verdict": "inconclusive"' in done.stdout[:99]
        if done.returncode not in (0, 1) and not is_unproven:
            sys.exit(f"{shlex.join(command)} gave exit code {done.returncode}:\n{done.stderr}")
        return done.stdout

    def case_for(self, job: int, jobs: int) -> str:
        """Spreads the jobs evenly over the suite, so that no easy case flatters the gate.

        It leaves out those whose first extent is too short to grow by 1%.
        """
        cases = [case for case in self.cases if int(case.split("/")[3].split("x")[0]) >= 100]
        return cases[job * len(cases) // jobs]

    def offers(self, worker: Path, case_id: str) -> bool:
        command = [str(self.programs / "gpukit-bench"), "run", "--worker", str(worker),
                   "--case", case_id, "--dry-run"]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def proxied(self, name: str, case_id: str, factor: float) -> Path:
        """A folder of workers in which one case has `factor` times its elements."""
        folder = self.scratch / name
        folder.mkdir(exist_ok=True)
        for worker in self.programs.glob("gpukit-worker-*"):
            command = [str(worker)]
            if self.offers(worker, case_id):
                command = [str(self.proxy), str(worker), case_id, str(factor)]
            (folder / worker.name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (folder / worker.name).chmod(0o755)
        return folder

    def ab(self, old: Path, new: Path, seed: int, planted: str | None = None,
           flags: list[str] | None = None) -> Job:
        """`flags` stand in place of the selection."""
        start = time.monotonic()
        output = self.gpukit("ab", old, new, "--seed", seed, "-o", "-", *(flags or self.selection))
        return Job(json.loads(output), time.monotonic() - start, planted)

    def run(self, name: str, workers: Path) -> Path:
        report = self.scratch / f"{name}.json"
        self.gpukit("run", *self.selection, "--worker", workers, "-o", report)
        return report

    def run_and_compare(self, old: Path, name: str, workers: Path,
                        planted: str | None = None) -> Job:
        start = time.monotonic()
        output = self.gpukit("compare", old, self.run(name, workers), "-o", "-")
        return Job(json.loads(output), time.monotonic() - start, planted)


def ab_with_itself(lab: Lab, jobs: int) -> Iterator[Job]:
    for job in range(jobs):
        yield lab.ab(lab.programs, lab.programs, job)


def ab_beside_neighbour(lab: Lab, jobs: int) -> Iterator[Job]:
    with bursty_neighbour():
        yield from ab_with_itself(lab, jobs)


def ab_with_extra_work(lab: Lab, jobs: int, factor: float) -> Iterator[Job]:
    for job in range(jobs):
        case = lab.case_for(job, jobs)
        yield lab.ab(lab.proxied("old", case, 1), lab.proxied("new", case, factor), job, case)


def ab_with_small_change(lab: Lab, jobs: int, factor: float) -> Iterator[Job]:
    for job in range(jobs):
        case = lab.case_for(job, jobs)
        yield lab.ab(lab.proxied("old", case, 1), lab.proxied("new", case, factor), job,
                     case if factor > 1 else None, [*lab.selection, "--threshold", "1.5%"])


def ab_on_one_case(lab: Lab, jobs: int, factor: float) -> Iterator[Job]:
    for job in range(jobs):
        case = lab.case_for(job, jobs)
        yield lab.ab(lab.proxied("old", case, 1), lab.proxied("new", case, factor), job, case,
                     ["--case", case, "--threshold", "0.5%", "--time-limit", "3s"])


def compare_consecutive_runs(lab: Lab, jobs: int) -> Iterator[Job]:
    lab.run("run-0", lab.programs)
    for job in range(jobs):
        yield lab.run_and_compare(lab.scratch / f"run-{job}.json", f"run-{job + 1}", lab.programs)


def compare_with_extra_work(lab: Lab, jobs: int, factor: float) -> Iterator[Job]:
    for job in range(jobs):
        case = lab.case_for(job, jobs)
        old = lab.run(f"before-{job}", lab.proxied("old", case, 1))
        yield lab.run_and_compare(old, f"after-{job}", lab.proxied("new", case, factor), case)
