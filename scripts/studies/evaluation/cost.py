"""The time and memory that the driver takes, beside what Python needs just to read the files."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .results import Driver


def driver_cost(driver: Driver, *arguments: object) -> str:
    start = time.perf_counter()
    with subprocess.Popen([driver.path, *map(str, arguments)], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        usage = os.wait4(process.pid, 0)[2]
    return (f"{time.perf_counter() - start:.2f} | {usage.ru_utime + usage.ru_stime:.2f} "
            f"| {usage.ru_maxrss >> 10}")


def evaluate(driver: Driver, folder: Path) -> Iterator[str]:
    """Call it before anything large is loaded: a child's peak memory includes its parent's."""
    files = sorted(folder.rglob("*.json"))
    yield "| Reader | Files | Seconds | CPU seconds | Peak MiB |\n|---|---|---|---|---|"
    start, cpu_start = time.perf_counter(), time.process_time()
    for file in files:
        with file.open() as stream:
            json.load(stream)
    yield (f"| `json.load` | {len(files)} | {time.perf_counter() - start:.2f} "
           f"| {time.process_time() - cpu_start:.2f} | |")
    with tempfile.TemporaryDirectory() as scratch:
        tenth = Path(scratch, "tenth")
        tenth.mkdir()
        for i, file in enumerate(files[::10]):
            (tenth / f"{i}.json").symlink_to(file.resolve())
        output = Path(scratch, "history.json")
        for path, count in ((folder, len(files)), (tenth, len(files[::10]))):
            cost = driver_cost(driver, "history", path, "-o", output)
            yield f"| `history -o` | {count} | {cost} |"
            cost = driver_cost(driver, "compare", *files[-2:], "--history", path)
            yield f"| `compare --history` | {count} | {cost} |"
