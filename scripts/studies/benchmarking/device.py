"""What to check on any device backend, in parts that each fit a short loan of a card."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

from .common import seconds, time_text
from .jobs import Done, Job, Part, Words

# A kernel of this many launches' length spends most of its time working.
LEAST_LAUNCHES = 3
# These are there to time a launch or an allocation.
OVERHEADS = ("policy.construct", "policy.range", "policy.mdrange", "policy.team", "view.allocate")

WITH_STREAMS = ("cuda", "hip")

# Of ten_kernels.cpp: elements and steps, and the kernel that gets more work.
APPLICATION_ARGUMENTS = ("16000000", "20")
SLOWED_KERNEL, SLOWED_BY = 3, 1.2


def examples(part: Part) -> tuple[str, Path]:
    return "--worker", part.built(".workers/examples")


def checks(part: Part) -> None:
    jobs = [
        part.job("validate", "`validate`", "validate"),
        part.job("selftest", "`selftest`", "selftest"),
        part.job("kokkos", "`validate` of the idioms", "validate", "--suite", "kokkos",
                 "--exclude", "check.*"),
        part.job("tables", "The tables, of which every Kokkos fails some", "validate", "--suite",
                 "kokkos", "--workload", "check.*", expected_code=3),
        part.job("teams", "The team idioms, 100 times", "validate", "--workload", "team.*",
                 "--set", "members=0,2,3,8", "--repeat", "100"),
        part.job("examples", "The examples", "validate", *examples(part)),
        Job("array", "The array library's tests", [part.built("test-array")])]
    part.run_together(jobs)
    if part.gpukit.backend in WITH_STREAMS:
        stencil = f"example.stencil/{part.gpukit.backend}/f64/99x99x99/tiled/tile=33"
        done = part.run(part.job("refused", "A tile that no block holds", "validate",
                                 *examples(part), "--case", stencil, expected_code=4))
        # On some cards Kokkos refuses the tile itself, and aborts.
        message = " ".join(result["message"] for result in done.results())
        part.judge("Its cause is named", " ".join(message.split())[-100:],
                   met="cannot launch the kernel" in message or "tile dim" in message.lower())


def limits(part: Part) -> None:
    done = part.run(part.job("acceptance", "`run --suite acceptance`", "run", "--suite",
                             "acceptance"))
    shares = [ceiling["peak_fraction"] for ceiling in done.report.get("ceilings", [])
              if ceiling["peak_fraction"]
              and ceiling["working_set_bytes"] >= 4 * part.gpukit.last_level_cache_bytes]
    if shares:
        part.judge("Its ceilings, of the rated peak", f"{min(shares):.0%} to {max(shares):.0%}",
                   met=max(shares) <= 1)
    highest = max((result["ceiling_fraction"] or 0 for result in done.results()), default=0)
    part.judge("Its highest share of a ceiling", f"{highest:.0%}", met=0 < highest <= 1.05)


def judge_lengths(part: Part, done: Done, launch_s: float) -> None:
    timed = [result for result in done.results()
             if result["timing"] and result["workload"] not in OVERHEADS]
    if timed and part.gpukit.is_gpu:
        shortest = min(timed, key=seconds)
        launches = seconds(shortest) / launch_s
        part.judge("Its shortest kernel", f"`{shortest['id']}`, {launches:.1f} launches",
                   met=launches >= LEAST_LAUNCHES)


def sizes(part: Part) -> None:
    done = part.run(part.job("launch", "An empty launch", "run", "--workload", "launch.empty",
                             "--variant", "plain", "--shape", "1", "--rounds", "3"))
    if not done.passed:
        return
    timing = done.results()[0]["timing"]
    launch_s, on_device_s = timing["median_s"], timing["device_median_s"]
    if part.gpukit.backend in WITH_STREAMS:
        part.judge("Its time, and that on the device",
                   f"{time_text(launch_s)} and {time_text(on_device_s) if on_device_s else 'none'}",
                   met=on_device_s is not None and on_device_s < launch_s)
    selections: dict[str, Words] = {"ci": ["--suite", "ci"], "kokkos": ["--suite", "kokkos"],
                                    "examples": examples(part)}
    for name, selection in selections.items():
        job = part.job(f"run-{name}", f"`run` of {name}", "run", *selection, "--rounds", "2")
        judge_lengths(part, part.run(job), launch_s)


def gate(part: Part) -> None:
    for suite in ("ci", "kokkos"):
        part.run(part.job(f"ab-{suite}", f"`ab --suite {suite}`, of the build against itself", "ab",
                          part.gpukit.build, part.gpukit.build, "--suite", suite))


def program(part: Part) -> None:
    old = part.built("ten-kernels")
    if not old.exists():
        return part.judge("The application", "is not built", met=False)
    with tempfile.TemporaryDirectory() as scratch:
        new = shutil.copy(old, scratch)
        Path(f"{new}.extra").write_text(f"{SLOWED_KERNEL} {SLOWED_BY}")
        done = part.run(part.job(
            "ab-program", f"`ab --program kokkos`, with {SLOWED_BY - 1:.0%} more work in a kernel",
            "ab", "--program", "kokkos", old, new, "--workload", "kernel", "--quiet", "--",
            *APPLICATION_ARGUMENTS, expected_code=1))
    slower = {case["id"]: case["ratio"] for case in done.report.get("cases", [])
              if case["verdict"] == "slower"}
    named = ", ".join(f"`{name}` {ratio - 1:+.0%}" for name, ratio in slower.items())
    part.judge("It names", named, met=list(slower) == [f"kernel/step {SLOWED_KERNEL}"])


def soak(part: Part) -> None:
    # Much managed memory can hang a card that others use too.
    unmanaged = ("--memory", "device,pinned", "--duration", "30s")
    part.run_together([
        part.job("soak", "`soak`", "soak", *unmanaged),
        part.job("soak-kokkos", "`soak` of the idioms", "soak", "--suite", "kokkos", "--exclude",
                 "check.*", *unmanaged),
        part.job("soak-examples", "`soak` of the examples", "soak", *examples(part), *unmanaged),
        part.job("soak-shared", "`soak` in shared memory, on small shapes", "soak", "--memory",
                 "shared", "--shape", "1,4099,33x65,7x9x129", "--duration", "30s")])


def large(part: Part) -> None:
    part.run_together([
        part.job("large", "`validate --suite large`", "validate", "--suite", "large"),
        part.job("selftest-large", "`selftest --suite large`", "selftest", "--suite", "large"),
        Job("array-big", "The array library's big arrays", [part.built("test-array"), "-ts=big"])])


def cards(part: Part) -> None:
    count = part.gpukit.device_count
    all_done = [part.run(part.job(f"card-{card}", f"A triad on card {card}", "run", "--device",
                                  str(card), "--workload", "transform.triad", "--shape", "2^26",
                                  "--variant", "tuned", "--rounds", "3", "--no-ceilings"))
                for card in range(count)]
    used = Counter(backend["device_uuid"] for done in all_done if done.report
                   for worker in done.report["context"]["workers"] for backend in worker["backends"]
                   if backend["name"] == part.gpukit.backend)
    part.judge("Cards that were told apart", f"{len(used)} of {count}", met=len(used) == count)
    part.run(part.job("fleet", "`fleet`", "fleet", "--expect-count", str(count),
                      *(part.results / f"card-{card}.json" for card in range(count))))
