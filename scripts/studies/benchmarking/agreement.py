"""The harness's time for a kernel, against Google Benchmark's for the same call."""

import json
import statistics

from .common import Gpukit, Table, output_of, seconds, time_text

TOLERANCE = 0.05

# From about 2 microseconds up. The workloads are those that agreement.cpp registers.
CASES = [("transform.sin", 2**11), ("reduce.sum", 2**15), ("transform.sin", 2**16),
         ("transform.triad", 2**19), ("transform.sin", 2**20), ("transform.triad", 2**25)]

SECONDS_PER_RUN = 0.1
ROUNDS_FACTOR = 2  # The tolerance is close to the noise of one process.


def google_seconds(gpukit: Gpukit, program: str, workload: str, elements: int) -> float:
    """The median of a few repetitions in one process, with the threads that a worker gets."""
    threads = {"OMP_NUM_THREADS": str(gpukit.threads), "OMP_PROC_BIND": "spread",
               "OMP_PLACES": "cores"}
    output = output_of([program, gpukit.backend, workload, str(elements),
                        "--benchmark_repetitions=5", f"--benchmark_min_time={SECONDS_PER_RUN / 5}",
                        "--benchmark_format=json"], threads)
    rows = json.loads(output)["benchmarks"]
    return next(float(row["real_time"]) * 1e-9 for row in rows if row["name"].endswith("_median"))


def compare(gpukit: Gpukit) -> Table:
    program = gpukit.build_program("agreement", "Google Benchmark (libbenchmark-dev)")
    rounds = gpukit.rounds * ROUNDS_FACTOR
    table = Table("Workload", "Elements", "gpukit", "Google Benchmark", "Ratio",
                  note=f"The target is within {TOLERANCE:.0%}. "
                  f"Medians of {rounds} alternating pairs.")
    for workload, elements in CASES:
        case = {"workload": workload, "dtype": "f32", "shape": elements, "variant": "tuned"}
        ours: list[float] = []
        theirs: list[float] = []
        for _ in range(rounds):
            ours.append(seconds(gpukit.run([case], rounds=1, budget=SECONDS_PER_RUN)[0]))
            theirs.append(google_seconds(gpukit, program, workload, elements))
        ratio = statistics.median(one / other for one, other in zip(ours, theirs))
        table.add(f"`{workload}`", f"2^{elements.bit_length() - 1}",
                  time_text(statistics.median(ours)), time_text(statistics.median(theirs)),
                  f"{ratio:.3f}", met=abs(ratio - 1) <= TOLERANCE)
    return table
