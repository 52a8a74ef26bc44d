"""A folder of Google Benchmark's results, read without the driver, and the driver to run on it."""

import json
import statistics
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


@dataclass
class Run:
    file: Path
    date: datetime
    commit: str
    program: tuple[Path, str]  # Its folder stands for its configuration.
    hardware: tuple[int, ...]
    times: dict[str, float]


@dataclass
class Driver:
    path: Path

    def json(self, *arguments: object) -> Any:
        done = subprocess.run([self.path, *map(str, arguments), "-o", "-"], capture_output=True,
                              text=True, check=False)
        if done.returncode == 2:
            raise SystemExit(done.stderr)
        return json.loads(done.stdout)


def read_run(file: Path) -> Run:
    document = json.loads(file.read_bytes())
    context = document["context"]
    families: dict[tuple[str, int], list[float]] = defaultdict(list)
    for row in document["benchmarks"]:
        if row.get("run_type") != "aggregate" and row.get("real_time", 0) > 0:
            seconds = row["real_time"] * SECONDS[row["time_unit"]]
            families[row["name"], row.get("family_index", 0)].append(seconds)
    seen: Counter[str] = Counter()
    times = {}
    for (name, _), repetitions in families.items():
        seen[name] += 1
        times[name if seen[name] == 1 else f"{name}#{seen[name]}"] = statistics.median(repetitions)
    return Run(file, datetime.fromisoformat(context["date"]), context.get("GIT_COMMIT_HASH", ""),
               (file.parent, Path(context["executable"]).name),
               (context["num_cpus"], *(cache["size"] for cache in context["caches"])), times)


def read_runs(folder: Path) -> list[Run]:
    return sorted(map(read_run, sorted(folder.rglob("*.json"))), key=lambda run: run.date)


def grouped(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def tracks(runs: Iterable[Run]) -> list[list[Run]]:
    return grouped(runs, lambda run: (run.program, run.hardware))


def lasting_slowdowns(runs: Iterable[Run], twofold: bool = False) -> dict[Path, set[str]]:
    """The cases, by file, whose next 12 times all lie 20% above their previous 12.

    With `twofold`, their median must also be twice as high.
    """
    found = defaultdict(set)
    for track in tracks(runs):
        for case in {case for run in track for case in run.times}:
            timed = [run for run in track if case in run.times]
            times = [run.times[case] for run in timed]
            for at in range(12, len(times) - 11):
                if (times[at] > 1.2 * times[at - 1]
                        and min(times[at:at + 12]) > 1.2 * max(times[at - 12:at])
                        and (not twofold or statistics.median(times[at:at + 12])
                             >= 2 * statistics.median(times[at - 12:at]))):
                    found[timed[at].file].add(case)
    return found
