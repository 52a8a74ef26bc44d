"""The tuned kernels against the faster of NumPy and PyTorch, in alternation."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from .common import Failure, Gpukit, Json, Table, output_of, time_text
from .operations import OPERATIONS, Operation, chosen

TARGET = 1.0
TARGET_AT_LIMIT = 0.95
NEAR_CEILING = 0.9
MEAN_TARGET = 2.2

SIZES = ["2^12", "2^20", "4llc"]
BUDGET_S = 0.02


def request_for(operation: Operation, shape: list[int]) -> Json:
    name = "cumsum" if operation.workload == "scan.sum" else operation.workload.partition(".")[2]
    return {"name": name, "dtype": operation.dtype, "shape": shape, "dim": operation.dim,
            "budget_s": BUDGET_S}


def thread_settings(gpukit: Gpukit) -> dict[str, str]:
    return {"OMP_NUM_THREADS": str(gpukit.threads), "OMP_PROC_BIND": "spread",
            "OMP_PLACES": "cores"}


class Peers:
    """One Python process. It is stopped between requests, since its idle threads spin."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.versions: str = self.receive()

    def receive(self) -> Any:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise Failure("NumPy or PyTorch did not answer; --peers names a Python that has both")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def seconds(self, request: Json) -> dict[str, float]:
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return dict(self.receive())


@contextmanager
def started_peers(gpukit: Gpukit, python: Path) -> Iterator[Peers]:
    try:
        process = subprocess.Popen([python, Path(__file__).with_name("peer_timer.py")], text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   env={**os.environ, **thread_settings(gpukit)})
    except OSError as error:
        raise Failure(f"cannot run {python}: {error.strerror}") from error
    with process:
        try:
            yield Peers(process)
        finally:
            process.kill()


def our_seconds(gpukit: Gpukit, case_id: str) -> float:
    output = output_of([gpukit.worker["path"], "--case", case_id, "--no-check", "--budget",
                        f"{BUDGET_S}s"], thread_settings(gpukit))
    found = re.search(r"median (\S+) us", output)
    if not found:
        raise Failure(f"the worker printed no time for {case_id}")
    return float(found[1]) * 1e-6


@dataclass(frozen=True)
class Match:
    ratio: float  # The faster peer's time over ours.
    peer: str
    our_s: float
    ceiling_fraction: float

    @property
    def met(self) -> bool:
        return self.ratio >= (TARGET_AT_LIMIT if self.ceiling_fraction >= NEAR_CEILING else TARGET)

    def __str__(self) -> str:
        ratio = f"{self.ratio:.2f}" if self.ratio > 0 else "lost in overhead"
        return f"{ratio} ({self.peer}; {time_text(self.our_s)})"


def match(gpukit: Gpukit, peers: Peers, operation: Operation, size: str) -> Match:
    shape = operation.shape(size, gpukit.last_level_cache_bytes)
    checked, = gpukit.run([operation.entry(shape)], rounds=1, min_samples=1, budget=0.001)
    pairs = [(our_seconds(gpukit, checked["id"]), peers.seconds(request_for(operation, shape)))
             for _ in range(gpukit.rounds)]
    ratio, peer = min((median(theirs[peer] / ours for ours, theirs in pairs), peer)
                      for peer in pairs[0][1])
    fraction = 0.0
    if size == "4llc" and TARGET_AT_LIMIT <= ratio < TARGET:
        fraction = gpukit.run([operation.entry(shape)], ceilings=True)[0]["ceiling_fraction"] or 0
    return Match(ratio, peer, median(ours for ours, _ in pairs), fraction)


def compare(gpukit: Gpukit, python: Path, only: str) -> Table:
    operations = chosen(OPERATIONS, only)
    with started_peers(gpukit, python) as peers:
        rows = [[match(gpukit, peers, operation, size) for size in SIZES]
                for operation in operations]
    table = Table("Operation", *SIZES, note=(
        f"The faster peer's time over ours (that peer; our time), for {peers.versions}. Medians of "
        f"{gpukit.rounds} alternating pairs. A peer's time excludes that of the same call on one "
        f"element. From 2^20 the target is {TARGET}, or {TARGET_AT_LIMIT} at {NEAR_CEILING} of the "
        f"memory's ceiling. The mean's at 2^20 is {MEAN_TARGET}."))
    for operation, row in zip(operations, rows):
        table.add(f"`{operation}`", *row, met=all(each.met for each in row[1:]))
    if operations == OPERATIONS:
        means = [geometric_mean(each.ratio for each in column if each.ratio > 0)
                 for column in zip(*rows)]
        table.add(f"Geometric mean of {len(rows)}", *(f"{mean:.2f}" for mean in means),
                  met=means[1] >= MEAN_TARGET)
    return table
