"""A bursty neighbour: processes that take the CPU and flush the caches at random times."""

import contextlib
import multiprocessing
import os
import random
import time
from collections.abc import Iterator

MEAN_BURST_S = 0.1
MEAN_PAUSE_S = 0.3
COPIED_BYTES = 32 << 20


def disturb(seed: int, parent: int) -> None:
    chance = random.Random(seed)
    source, target = bytearray(os.urandom(COPIED_BYTES)), bytearray(COPIED_BYTES)
    while os.getppid() == parent:
        time.sleep(chance.expovariate(1 / MEAN_PAUSE_S))
        end = time.monotonic() + chance.expovariate(1 / MEAN_BURST_S)
        while time.monotonic() < end:
            target[:] = source


@contextlib.contextmanager
def bursty_neighbour() -> Iterator[None]:
    """Runs one process for each usable CPU, each busy a quarter of the time."""
    spawn = multiprocessing.get_context("spawn")
    processes = [spawn.Process(target=disturb, args=(cpu, os.getpid()), daemon=True)
                 for cpu in os.sched_getaffinity(0)]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.terminate()
            process.join()
