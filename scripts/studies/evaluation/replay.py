"""`history` as a nightly job would have run it, on the runs that it had each time."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from .results import Driver, Run, grouped, lasting_slowdowns

EXECUTABLE = "Kokkos_PerformanceTest_Benchmark"
KEPT_RUNS, FIRST_JOB, RUNS_BETWEEN_JOBS = 400, 500, 24
RUNS_TO_NOTICE = 6
KNOWN_COMMITS = ("2b25f2b", "6cc8cea", "35b3f28")


def programs(runs: list[Run]) -> list[list[Run]]:
    return grouped(sorted(runs, key=lambda run: run.file), lambda run: run.program)


def job(driver: Driver, program: list[Run], end: int) -> Any:
    return driver.json("history", *(run.file for run in program[max(0, end - KEPT_RUNS):end]))


def cause(history: Any) -> str:
    failing = [change for change in history["changes"] if change["fails_gate"]]
    lapses = Counter(lapse["kind"] for lapse in history["lapses"] if lapse["fails_gate"])
    parts = [f"{count} {kind}" for kind, count in lapses.items()]
    if failing:
        worst = max(failing, key=itemgetter("ratio"))
        parts.append(f"{len(failing)} slower, up to {worst['ratio']:.2f}x in {worst['id']}, by "
                     f"{worst['commit']} or {len(worst['commits']) - 1} others: {worst['subject']}")
    return "; ".join(parts)


def nightly(driver: Driver, runs: list[Run]) -> Iterator[str]:
    codes: Counter[int] = Counter()
    for program in programs(runs):
        if program[0].program[1] != EXECUTABLE:
            continue
        for end in range(FIRST_JOB, len(program), RUNS_BETWEEN_JOBS):
            history = job(driver, program, end)
            codes[history["exit_code"]] += 1
            if history["exit_code"]:
                yield (f"- {program[0].program[0].name}, run {end}, exit code "
                       f"{history['exit_code']}: {cause(history)}")
    yield (f"{codes.total() - codes[0]} of {codes.total()} jobs were red, {codes[4]} of them with "
           f"exit code 4.")


def noticed(driver: Driver, runs: list[Run]) -> Iterator[str]:
    """Whether a job soon after each large slowdown fails for it."""
    large = lasting_slowdowns(runs, twofold=True)
    known = {run.file for run in runs if run.commit.startswith(KNOWN_COMMITS)}
    slowdowns = {**{file: cases for file, cases in lasting_slowdowns(runs).items()
                    if file in known}, **large}
    found = 0
    for program in programs(runs):
        for at, run in enumerate(program):
            if run.file not in slowdowns:
                continue
            history = job(driver, program, at + 1 + RUNS_TO_NOTICE)
            if any(change["fails_gate"] and change["id"] in slowdowns[run.file]
                   for change in history["changes"]):
                found += 1
            else:
                yield f"- {run.commit}: MISSED in {run.file}, with exit code {history['exit_code']}"
    yield (f"{RUNS_TO_NOTICE} runs later, the job failed for {found} of {len(slowdowns)} slowdowns "
           f"that are twofold or known.")
