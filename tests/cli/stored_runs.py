"""Seeded series of Google Benchmark's files, for the tests of `history` and `compare`."""

import datetime
import random


def day(number):
    return f"{datetime.date(2024, 1, 1) + datetime.timedelta(number)}T03:00:00+00:00"


def run(number, times, cache=1 << 19, **context):
    """The run of one day and commit, with these nanoseconds by name, and 1% of noise."""
    noise = random.Random(f"{number} {times} {context}")
    rows = [{"name": name, "run_type": "iteration", "real_time": time * noise.gauss(1, 0.01),
             "time_unit": "ns"} for name, time in times.items()]
    return {"benchmarks": rows, "context": {
        "date": day(number), "host_name": f"{noise.random()}", "executable": "/build/bench",
        "num_cpus": 4, "caches": [{"type": "Unified", "level": 2, "size": cache}],
        "GIT_COMMIT_HASH": f"c{number:03}", "GIT_COMMIT_DESCRIPTION": f"Change {number}",
        "KOKKOS_COMPILER_GNU": "1140", **context}}


def stepping(count=30, at=25, name="axpy/64", **context):
    """Runs in which one of two cases gets 50% slower."""
    return [run(i, {name: 150 if i >= at else 100, "dot/64": 70}, **context) for i in range(count)]


def save(test, runs, folder="runs"):
    (test.dir / folder).mkdir(parents=True, exist_ok=True)
    for i, document in enumerate(runs):
        test.write(f"{folder}/{i}.json", document)
    return folder
