"""The array library against Eigen, on one thread and at the sizes of a solver's inner steps."""

import json
from dataclasses import dataclass
from statistics import geometric_mean, median

from .common import Gpukit, Table, output_of, time_text
from .operations import OPERATIONS, Operation, chosen

SIDES = [16, 64, 256, 1024]
TARGET = 0.95
MEAN_TARGET = 1.3
SMALLEST_MEAN_TARGET = 0.8

# The mean's targets are for these.
COMMON = [
    *(Operation("reduce.sum", "f32", form, dim)
      for form, dim in (("square", 0), ("square", 1), ("", None))),
    *(Operation(name) for name in ("reduce.max", "reduce.dot", "fill.value")),
    *(Operation(f"transform.{name}") for name in ("add", "triad", "exp", "log", "sin")),
]
# Eigen's supported modules have none of these.
ABSENT = {"scan.sum", "find.all", "random.normal"}
OTHERS = [each for each in OPERATIONS if each not in COMMON and each.workload not in ABSENT]

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "spread", "OMP_PLACES": "cores"}


@dataclass(frozen=True)
class Race:
    ratio: float  # Eigen's time over ours.
    our_s: float
    version: str

    def __str__(self) -> str:
        return f"{self.ratio:.2f} ({time_text(self.our_s)})"


def race(program: str, rounds: int, operation: Operation, side: int) -> Race:
    shape = [side * side // 8, 8] if operation.form == "skinny" else [side, side]
    dim = -1 if operation.dim is None else operation.dim
    command = [program, operation.workload, operation.dtype, *map(str, [dim, *shape])]
    runs = [json.loads(output_of(command, ONE_THREAD)) for _ in range(rounds)]
    return Race(median(run["eigen_s"] / run["ours_s"] for run in runs),
                median(run["ours_s"] for run in runs), runs[0]["version"])


def compare(gpukit: Gpukit, only: str) -> Table:
    operations = chosen(COMMON + OTHERS, only)
    program = gpukit.build_program("eigen", "Eigen 3.4 (libeigen3-dev)")
    rows = {operation: [race(program, gpukit.rounds, operation, side) for side in SIDES]
            for operation in operations}
    table = Table("Operation", *(f"{side}x{side}" for side in SIDES), note=(
        f"Eigen {rows[operations[0]][0].version}'s time over ours (our time), on one thread. "
        f"Medians of {gpukit.rounds} processes, in which the two take turns. From 64x64 the target "
        f"is {TARGET}. That of the first {len(COMMON)}'s mean is {MEAN_TARGET} over those sizes, "
        f"and {SMALLEST_MEAN_TARGET} at 16x16."))
    for operation, row in rows.items():
        table.add(f"`{operation}`", *row, met=all(each.ratio >= TARGET for each in row[1:]))
    for name, group in (("the first", COMMON), ("all", COMMON + OTHERS)):
        if set(group) <= set(rows):
            means = [geometric_mean(each.ratio for each in column)
                     for column in zip(*(rows[operation] for operation in group))]
            met = means[0] >= SMALLEST_MEAN_TARGET and geometric_mean(means[1:]) >= MEAN_TARGET
            table.add(f"Geometric mean of {name} {len(group)}", *(f"{mean:.2f}" for mean in means),
                      met=met)
    return table
