"""A CUDA backend: its results, compute-sanitizer, and its speed against cudaMemcpy and bare CUB."""

import json
import re
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from .common import Failure, Gpukit, Table, output_of, seconds

ELEMENTS = 2**28

# Each workload's yardstick in gpu_baseline.cu, and the share of it that is the target.
TARGETS = {
    "fill.value": ("copy", 0.9),
    "transform.triad": ("copy", 0.9),
    "reduce.sum": ("copy", 0.9),
    "scan.sum": ("scan", 0.95),
    "find.all": ("select", 0.95),
}
YARDSTICKS = {"copy": "`cudaMemcpy`", "scan": "`cub::DeviceScan`", "select": "`cub::DeviceSelect`"}

# The slower tools see the kernels that share memory within a block, on sizes of several blocks.
SHARING = ["--workload", "reduce.*,scan.*,find.all,local.transpose", "--variant", "tuned",
           "--dtype", "f32,i64", "--shape", "257x259"]
SANITIZED: dict[str, list[str]] = {"memcheck": [], "racecheck": SHARING,
                                   "synccheck": SHARING}


def checks(gpukit: Gpukit) -> Table:
    table = Table("Command", "Cases")
    for command in ("validate", "selftest", "validate --suite large", "selftest --suite large"):
        arguments = [*command.split(), "--backend", gpukit.backend, "--quiet", "-o", "-"]
        try:
            statuses = Counter(result["status"] for result in gpukit.ask(*arguments)["results"])
        except Failure as failure:
            table.add(f"`{command}`", failure, met=False)
            continue
        table.add(f"`{command}`", ", ".join(f"{n} {status}" for status, n in statuses.items()),
                  met=True)
    return table


def sanitizer(gpukit: Gpukit) -> Table:
    table = Table("Tool", "Cases passed", "Summary")
    for tool, cases in SANITIZED.items():
        with tempfile.NamedTemporaryFile("r") as log:
            report = json.loads(output_of(
                ["compute-sanitizer", "--tool", tool, "--target-processes", "all",
                 "--log-file", log.name, gpukit.build / "bin/gpukit-bench", "validate", *cases,
                 "--backend", gpukit.backend, "--quiet", "-o", "-"]))
            findings = log.read()
        summary = re.search(r"SUMMARY: (\d+) .*", findings)
        clean = summary is not None and summary[1] == "0"
        if not clean:
            table.note += f"```\n{findings[:4000]}\n```\n"
        table.add(tool, sum(result["status"] == "passed" for result in report["results"]),
                  summary[0].removeprefix("SUMMARY: ") if summary else "none", met=clean)
    return table


def bandwidth(gpukit: Gpukit) -> Table:
    case = {"workload": list(TARGETS), "dtype": "f32", "shape": ELEMENTS, "variant": "tuned"}
    ours: dict[str, list[float]] = {workload: [] for workload in TARGETS}
    theirs: dict[str, list[float]] = {workload: [] for workload in TARGETS}
    with tempfile.TemporaryDirectory() as scratch:
        baseline = Path(scratch) / "baseline"
        output_of(["nvcc", "-O3", "-std=c++20", "-arch=native", "-o", baseline,
                   Path(__file__).with_name("gpu_baseline.cu")])
        for _ in range(gpukit.rounds):
            times = json.loads(output_of([baseline, str(ELEMENTS)]))
            for result in gpukit.run([case], rounds=1, min_samples=15):
                workload = result["workload"]
                yardstick = TARGETS[workload][0]
                moved = 2 * 4 * ELEMENTS if yardstick == "copy" else result["bytes"]
                ours[workload].append(result["bytes"] / seconds(result))
                theirs[workload].append(moved / times[yardstick])

    table = Table("Workload", "gpukit GB/s", "Yardstick", "GB/s", "Ratio", "Target",
                  note=f"{ELEMENTS:,} f32 elements. Medians of {gpukit.rounds} alternating pairs.")
    for workload, (yardstick, target) in TARGETS.items():
        ratio = statistics.median(a / b for a, b in zip(ours[workload], theirs[workload]))
        table.add(f"`{workload}`", f"{statistics.median(ours[workload]) / 1e9:.0f}",
                  YARDSTICKS[yardstick], f"{statistics.median(theirs[workload]) / 1e9:.0f}",
                  f"{ratio:.2f}", target, met=ratio >= target)
    return table
