"""`history` and `compare` on the runs in the order in which they were made."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .results import Driver, Run, grouped, lasting_slowdowns, tracks


def history(driver: Driver, runs: list[Run], folder: Path) -> Iterator[str]:
    places = {run.file: (i, at) for i, track in enumerate(tracks(runs))
              for at, run in enumerate(track)}
    commits = {run.file: run.commit for run in runs}
    found = driver.json("history", folder)
    changes = found["changes"]
    for change in changes:
        first = found["tracks"][change["track"]]["runs"][change["first_run"]]
        change["place"] = places[Path(first["file"])]
    slowdowns = lasting_slowdowns(runs)
    errors = []
    for file, cases in slowdowns.items():
        track, at = places[file]
        near = [(abs(place[1] - at), change) for change in changes
                if change["id"] in cases and change["ratio"] > 1
                and (place := change["place"])[0] == track and abs(place[1] - at) <= 2]
        if not near:
            yield f"- {commits[file]}: MISSED in {file.name}"
            continue
        error, change = min(near, key=lambda pair: (pair[0], -pair[1]["ratio"]))
        errors.append(error)
        also = "".join(f"; {fact['field']} {fact['old']} -> {fact['new']}"
                       for fact in change["also_changed"])
        yield f"- {commits[file]}: {change['ratio']:.2f}x in {change['id']}{also}"
    yield (f"`history` found {len(errors)} of {len(slowdowns)} lasting slowdowns within two runs, "
           f"{errors.count(0)} at the very run, among {len(changes)} changes.")


def compare(driver: Driver, runs: list[Run], pairs: int, draw: random.Random) -> Iterator[str]:
    """Each run against the one before it, with the ten before that, on whatever hardware."""
    jobs = {program[at].file: [run.file for run in program[at - 11:at]]
            for program in grouped(runs, lambda run: run.program) for at in range(11, len(program))}

    def judge(new: Path) -> Any:
        *earlier, old = jobs[new]
        return driver.json("compare", old, new, "--history", *earlier)

    slowdowns = lasting_slowdowns(runs)
    verdicts: Counter[str] = Counter()
    failed = []
    codes: Counter[int] = Counter()
    sample = draw.sample(list(jobs), min(pairs, len(jobs)))
    for new in sample:
        comparison = judge(new)
        cases = comparison["cases"]
        verdicts.update(case["verdict"] for case in cases)
        codes[comparison["exit_code"]] += 1
        if any(case["verdict"] == "slower" for case in cases):
            failed.append(new)
    named = sum(any(case["verdict"] == "slower" and case["id"] in ids
                    for case in judge(new)["cases"])
                for new, ids in slowdowns.items() if new in jobs)
    yield (f"`compare` found a slowdown in {len(failed)} of {len(sample)} consecutive pairs, of "
           f"which {len(slowdowns.keys() & failed)} were lasting; {codes[1]} exited with 1, and "
           f"{codes[4]} with 4. {verdicts['inconclusive'] / verdicts.total():.0%} of cases were "
           f"inconclusive. It named {named} of {len(slowdowns)} lasting slowdowns.")
