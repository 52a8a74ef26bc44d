"""Experiments on sides that differ only in where their code lies."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from studies.calibration.builds import PLACEMENTS, Builder
from studies.calibration.experiments import Job, Lab
from studies.calibration.neighbour import bursty_neighbour

# Short plain loops, which placement moves most.
SMALL_CASES = ["--backend", "serial", "--workload", "fill.*,transform.*,reduce.*,scan.*,find.*",
               "--dtype", "i32", "--variant", "plain", "--shape", "2000"]


def pairs_of_placements(jobs: int) -> list[tuple[int, int]]:
    """Each against each other, in both directions, those nearest in the list first."""
    count = len(PLACEMENTS)
    pairs = [(old, (old + gap) % count) for gap in range(1, count) for old in range(count)]
    return [pairs[job % len(pairs)] for job in range(jobs)]


def placed_workers(lab: Lab, placement: int) -> Path:
    """A folder with a worker for each Kokkos, whose code lies in one of `PLACEMENTS`."""
    folder = lab.scratch / f"placed-{placement}"
    if not folder.exists():
        with ThreadPoolExecutor() as pool:
            workers = list(pool.map(partial(Builder.worker, placement=placement), lab.builders))
        folder.mkdir()
        for number, worker in enumerate(workers):
            worker.rename(folder / f"{worker.name}-{number}")
    return folder


def rebuilt_sides(lab: Lab, jobs: int, small: bool, noisy: bool) -> Iterator[Job]:
    sides = [(placed_workers(lab, old), placed_workers(lab, new))
             for old, new in pairs_of_placements(jobs)]
    selection = SMALL_CASES if small else lab.selection
    runs = (lab.ab(old, new, job, flags=selection) for job, (old, new) in enumerate(sides))
    if not noisy:
        yield from runs
        return
    with bursty_neighbour():
        yield from runs
