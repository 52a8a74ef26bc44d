"""False alarms and detection on 60 runs in random order, in which no real change survives."""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .results import Driver, Run, tracks

try:
    from asv import step_detect
except ImportError:
    step_detect = None

RUNS = 60
STEPS = (0.1, 0.2)
PEER_THRESHOLDS = (0.05, 0.1, 0.2, 0.5, 1.0)

Job = dict[str, list[float]]
Finding = tuple[str, int]  # A case, and the first run that shows its change.


def windows(runs: list[Run]) -> Iterator[Job]:
    for track in tracks(runs):
        for start in range(0, len(track) - RUNS + 1, RUNS):
            window = track[start:start + RUNS]
            yield {case: [run.times[case] for run in window] for case in window[0].times
                   if all(case in run.times for run in window)}


def our_findings(driver: Driver, job: Job, only_slower: bool) -> list[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        for run in range(RUNS):
            rows = [{"name": case, "real_time": times[run], "time_unit": "s"}
                    for case, times in job.items()]
            Path(folder, f"{run}.json").write_text(json.dumps({"benchmarks": rows}))
        changes = driver.json("history", folder)["changes"]
    return [(change["id"], int(Path(change["file"]).stem)) for change in changes
            if change["ratio"] > 1 or not only_slower]


def peer_findings(job: Job) -> dict[str, list[Finding]]:
    """asv reports only slowdowns, so its false speed-ups do not count against it."""
    if step_detect is None:
        return {}
    steps = {case: step_detect.detect_steps(times) for case, times in job.items()}
    return {f"asv, threshold {threshold:.0%}": [
        (case, position[1]) for case in job
        for position in step_detect.detect_regressions(steps[case], threshold)[2] or []]
        for threshold in PEER_THRESHOLDS}


def evaluate(driver: Driver, runs: list[Run], jobs: int, draw: random.Random) -> Iterator[str]:
    """Jobs are drawn in proportion to their cases, so that every series is as likely as any."""
    candidates = list(windows(runs))
    alarms: Counter[str] = Counter()
    found: Counter[tuple[str, float]] = Counter()
    placed: Counter[tuple[str, float]] = Counter()
    for window in draw.choices(candidates, [len(job) for job in candidates], k=jobs):
        order = draw.sample(range(RUNS), RUNS)
        job = {case: [times[run] for run in order] for case, times in window.items()}
        findings = {"`history`": our_findings(driver, job, False), **peer_findings(job)}
        alarms.update({name: int(bool(changes)) for name, changes in findings.items()})

        case, at = draw.choice(list(job)), draw.randint(RUNS // 4, 3 * RUNS // 4)
        for step in STEPS:
            planted = {case: job[case][:at] + [time * (1 + step) for time in job[case][at:]]}
            findings = {"`history`": our_findings(driver, {**job, **planted}, True),
                        **peer_findings(planted)}
            for name, changes in findings.items():
                errors = [abs(run - at) for other, run in changes if other == case]
                found[name, step] += bool(errors)
                placed[name, step] += min(errors, default=RUNS) <= 2

    yield "| Detector | Jobs with a false alarm | " + " | ".join(
        f"Found at {step:.0%} | Of those, within two runs" for step in STEPS) + " |"
    yield "|---" * (2 + 2 * len(STEPS)) + "|"
    for name, count in alarms.items():
        yield f"| {name} | {count} of {jobs} | " + " | ".join(
            f"{found[name, step] / jobs:.1%} | {placed[name, step] / max(1, found[name, step]):.1%}"
            for step in STEPS) + " |"
    if step_detect is None:
        yield "This Python has no asv, so its detector was not run."
