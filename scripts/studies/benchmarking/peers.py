"""The tuned kernels against the faster of NumPy and PyTorch, in alternation."""

import json
import math
import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from .common import Failure, Gpukit, Json, Table, output_of, time_text

TARGET = 1.0
TARGET_AT_LIMIT = 0.95
NEAR_CEILING = 0.9
MEAN_TARGET = 2.2

SIZES = ["2^12", "2^20", "4llc"]
BUDGET_S = 0.02
ELEMENT_BYTES = {"f32": 4, "f64": 8, "i32": 4, "u8": 1, "c128": 16}


@dataclass(frozen=True)
class Operation:
    workload: str
    dtype: str = "f32"
    form: str = ""  # A vector, or else a `skinny` or a `square` matrix.
    dim: int | None = None

    def __str__(self) -> str:
        along = "" if self.dim is None else f" dim={self.dim}"
        return f"{self.workload} {self.dtype} {self.form}{along}".rstrip()

    def shape(self, size: str, cache_bytes: int) -> list[int]:
        count = (4 * cache_bytes // ELEMENT_BYTES[self.dtype] if size == "4llc"
                 else 1 << int(size.removeprefix("2^")))
        return {"": [count], "skinny": [count // 8, 8],
                "square": [math.isqrt(count)] * 2}[self.form]

    def entry(self, shape: list[int]) -> Json:
        return {"workload": self.workload, "dtype": self.dtype, "variant": "tuned",
                "shape": "x".join(map(str, shape)),
                "params": {} if self.dim is None else {"dim": self.dim}}

    def request(self, shape: list[int]) -> Json:
        name = "cumsum" if self.workload == "scan.sum" else self.workload.partition(".")[2]
        return {"name": name, "dtype": self.dtype, "shape": shape, "dim": self.dim,
                "budget_s": BUDGET_S}


FOLDS = ["reduce.sum", "reduce.max", "reduce.argmax", "scan.sum"]
OPERATIONS = [
    *(Operation(f"transform.{name}", dtype)
      for name in ("sin", "exp", "log", "sqrt") for dtype in ("f32", "f64")),
    *(Operation("transform.add", dtype) for dtype in ("f32", "u8", "c128")),
    Operation("reduce.dot"),
    *(Operation("reduce.sum", dtype) for dtype in ("i32", "c128")),
    *(Operation(fold, "f32", form, dim) for fold in FOLDS
      for form, dim in (("", None), ("skinny", 0), ("skinny", 1), ("square", 0), ("square", 1))),
    Operation("find.all"),
    Operation("random.uniform"),
    Operation("random.normal"),
    Operation("local.transpose", form="square"),
]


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
    pairs = [(our_seconds(gpukit, checked["id"]), peers.seconds(operation.request(shape)))
             for _ in range(gpukit.rounds)]
    ratio, peer = min((median(theirs[peer] / ours for ours, theirs in pairs), peer)
                      for peer in pairs[0][1])
    fraction = 0.0
    if size == "4llc" and TARGET_AT_LIMIT <= ratio < TARGET:
        fraction = gpukit.run([operation.entry(shape)], ceilings=True)[0]["ceiling_fraction"] or 0
    return Match(ratio, peer, median(ours for ours, _ in pairs), fraction)


def compare(gpukit: Gpukit, python: Path, only: str) -> Table:
    operations = [operation for operation in OPERATIONS if fnmatchcase(str(operation), only)]
    if not operations:
        raise Failure(f"no operation matches '{only}'; one is '{OPERATIONS[-1]}'")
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
