"""What only CUDA can check: compute-sanitizer, and the speed against cudaMemcpy and bare CUB."""

import json
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from .common import Json, Table, seconds
from .jobs import Job, Part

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
TEAMS = ["--workload", "team.*", "--set", "members=0,2"]
IDIOMS = ["--workload", "atomic.*,sort.*,algorithm.*,view.*,policy.*,team.*,container.*",
          "--set", "slots=4096"]
SANITIZED: list[tuple[str, str, list[str]]] = [
    ("memcheck", "conformance", []), ("memcheck", "idioms", IDIOMS),
    ("racecheck", "tuned", SHARING), ("racecheck", "teams", TEAMS),
    ("synccheck", "tuned", SHARING), ("synccheck", "teams", TEAMS)]


def sanitizer(part: Part) -> None:
    jobs = []
    for tool, name, cases in SANITIZED:
        job = part.job(f"{tool}-{name}", f"{tool}: {name}", "validate", *cases)
        jobs.append(Job(job.name, job.title, [
            "compute-sanitizer", "--tool", tool, "--target-processes", "all", "--log-file",
            part.results / f"{job.name}.log", *job.command]))
        (part.results / f"{job.name}.log").write_text("")
    for done in part.run_together(jobs):
        findings = (part.results / f"{done.job.name}.log").read_text(errors="replace")
        summary = re.search(r"SUMMARY: ((\d+) .*)", findings)
        part.judge(f"Findings of {done.job.title}", summary[1] if summary else "no summary",
                   met=summary is not None and summary[2] == "0")


def time_pairs(part: Part) -> Iterator[tuple[Json, list[Json]]]:
    """The yardsticks' seconds and gpukit's results, in alternation, until a command fails."""
    baseline = part.results / "baseline"
    if not part.run(Job("baseline", "Build the yardsticks", [
            "nvcc", "-O3", "-std=c++20", "-arch=native", "-o", baseline,
            Path(__file__).with_name("gpu_baseline.cu")])).passed:
        return
    for pair in range(part.gpukit.rounds):
        theirs = part.run(Job(f"yardsticks-{pair}", "The yardsticks", [baseline, str(ELEMENTS)]))
        ours = part.run(part.job(
            f"bandwidth-{pair}", "gpukit", "run", "--workload", ",".join(TARGETS), "--dtype", "f32",
            "--shape", str(ELEMENTS), "--variant", "tuned", "--rounds", "1", "--min-samples", "15",
            "--no-ceilings"))
        if not (theirs.passed and ours.passed):
            return
        yield json.loads(theirs.last_line), ours.results()
    baseline.unlink()


def bandwidth(part: Part) -> None:
    gpukit = part.gpukit
    ours: dict[str, list[float]] = {workload: [] for workload in TARGETS}
    theirs: dict[str, list[float]] = {workload: [] for workload in TARGETS}
    for times, results in time_pairs(part):
        for result in results:
            workload = result["workload"]
            yardstick = TARGETS[workload][0]
            moved = 2 * 4 * ELEMENTS if yardstick == "copy" else result["bytes"]
            ours[workload].append(result["bytes"] / seconds(result))
            theirs[workload].append(moved / times[yardstick])
    if part.table.missed:
        return

    table = part.table = Table(
        "Workload", "gpukit GB/s", "Yardstick", "GB/s", "Ratio", "Target",
        note=f"{ELEMENTS:,} f32 elements. Medians of {gpukit.rounds} alternating pairs.")
    for workload, (yardstick, target) in TARGETS.items():
        ratio = statistics.median(a / b for a, b in zip(ours[workload], theirs[workload]))
        table.add(f"`{workload}`", f"{statistics.median(ours[workload]) / 1e9:.0f}",
                  YARDSTICKS[yardstick], f"{statistics.median(theirs[workload]) / 1e9:.0f}",
                  f"{ratio:.2f}", target, met=ratio >= target)
