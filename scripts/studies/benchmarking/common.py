"""What the sections share: running gpukit-bench and other programs, and printing tables."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Failure(Exception):
    """A measurement could not be made."""


def output_of(command: Sequence[str | Path], environment: Mapping[str, str] | None = None,
              accepted: Sequence[int] = (0,)) -> str:
    try:
        done = subprocess.run(command, env={**os.environ, **(environment or {})},
                              capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode not in accepted:
        raise Failure(f"{' '.join(map(str, command))} ended with code {done.returncode}:\n"
                      f"{(done.stderr or done.stdout)[-2000:]}")
    return done.stdout


class Gpukit:
    """One build's gpukit-bench, on one backend."""

    def __init__(self, build: Path, backend: str, rounds: int) -> None:
        self.build = build
        self.backend = backend
        self.rounds = rounds
        self.host = self.ask("info", "--json")
        offers = {offered["name"]: (worker, offered) for worker in self.host["workers"]
                  for offered in worker["backends"]}
        if backend not in offers:
            raise Failure(f"no backend '{backend}'; this build has {', '.join(offers)}")
        self.worker, offered = offers[backend]
        self.is_gpu: bool = offered["is_gpu"]
        self.is_device: bool = self.is_gpu or offered["is_cpu_device"]
        self.device_count: int = offered["device_count"]
        self.device: str = offered["device_name"]
        self.threads: int = offered["concurrency"]
        self.last_level_cache_bytes: int = max(
            (cache["bytes"] * cache["instances"] for cache in offered["caches"]), default=32 << 20)
        self.simd_targets: list[str] = self.worker["simd_targets"]

    def describe(self) -> str:
        cores = "" if self.is_gpu else f", {self.threads} threads, {self.simd_targets[0]}"
        return f"{self.device}: {self.backend}{cores}, Kokkos {self.worker['kokkos_version']}"

    def ask(self, *arguments: str, accepted: Sequence[int] = (0,)) -> Json:
        command: list[str | Path] = [self.build / "bin/gpukit-bench", *arguments]
        answer: Json = json.loads(output_of(command, accepted=accepted))
        return answer

    def build_program(self, kind: str, library: str) -> str:
        """The path of a program that is built on demand, with this backend's Kokkos."""
        name = self.worker["path"].rsplit("/", 1)[-1].replace("worker", kind)
        try:
            output_of(["cmake", "--build", self.build, "--target", name])
        except Failure as failure:
            raise Failure(f"{failure}\nThis section needs {library} to be installed when the "
                          "build is configured with its tests.") from failure
        return str(self.build / "tests" / name)

    def run(self, cases: list[Json], **settings: object) -> list[Json]:
        """Checks and times the entries of a config. Anything wrong is a failure."""
        config = {"rounds": self.rounds, "ceilings": False, "cases": cases, **settings}
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(config, file)
            file.flush()
            report = self.ask("run", "--config", file.name, "--backend", self.backend, "--quiet",
                              "-o", "-")
        return [result for result in report["results"] if result["status"] == "passed"]


def seconds(result: Json) -> float:
    return float(result["timing"]["median_s"])


def time_text(time_s: float) -> str:
    for unit, scale in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if time_s < 999.5 * scale:
            return f"{time_s / scale:.3g} {unit}"
    return f"{time_s:.3g} s"


class Table:
    """A Markdown table whose rows each meet a target or miss it."""

    def __init__(self, *columns: str, note: str = "") -> None:
        self.rows = [[*columns, "Met"], ["---"] * (len(columns) + 1)]
        self.note = note
        self.missed = False

    def add(self, *cells: object, met: bool) -> None:
        self.rows.append([*map(str, cells), "yes" if met else "**no**"])
        self.missed |= not met

    def __str__(self) -> str:
        lines = "\n".join(f"| {' | '.join(row)} |" for row in self.rows)
        return f"{lines}\n\n{self.note}".rstrip()
