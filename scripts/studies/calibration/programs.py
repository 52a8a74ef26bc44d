"""Experiments on `ab --program`: our application of ten kernels, and programs that others wrote."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from studies.calibration.experiments import Job, Lab

KERNEL_S = 20e-6
STEPS = 500


def elements_for_kernel_time(lab: Lab, application: Path) -> int:
    """With which each kernel takes `KERNEL_S`. Its launch takes time too, so this goes in steps."""
    elements = 10_000
    for _ in range(3):
        report = lab.gpukit("run", "--program", "kokkos", application, "--case", "kernel/step 5",
                            "--rounds", 3, "-o", "-", "--", elements, 50)
        call_s = json.loads(report)["results"][0]["timing"]["median_s"] / 50
        elements = max(1, round(elements * KERNEL_S / call_s))
    return elements


def one_of_ten_kernels(lab: Lab, jobs: int, factor: float) -> Iterator[Job]:
    old, new = (lab.builders[0].build("ten_kernels", side) for side in ("old", "new"))
    flags = ["--program", "kokkos", "--", str(elements_for_kernel_time(lab, old)), str(STEPS)]
    for job in range(jobs):
        new.with_suffix(".extra").write_text(f"{job % 10} {factor}")
        yield lab.ab(old, new, job, f"kernel/step {job % 10}", flags)


def tool_overhead(lab: Lab, jobs: int) -> Iterator[Job]:
    """The same application as a whole, without the tool and with it."""
    application = lab.builders[0].build("ten_kernels", "old")
    table = lab.scratch / "labels"
    table.write_bytes(bytes(2 << 20))
    tool = lab.programs.parent / "lib/gpukit/libgpukit-kokkos-tool.so"
    with_tool = [f"KOKKOS_PROFILE_LIBRARY={tool}", f"KOKKOS_TOOLS_LIBS={tool}",
                 f"GPUKIT_LABEL_TABLE={table}"]
    for name in ("bare", "tool"):
        command = shlex.join(["env", *(with_tool if name == "tool" else []), str(application)])
        (lab.scratch / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (lab.scratch / name).chmod(0o755)
    flags = ["--program", "command", "--threshold", "2%", "--rounds", "24", "--",
             str(elements_for_kernel_time(lab, application)), str(STEPS)]
    for job in range(jobs):
        yield lab.ab(lab.scratch / "bare", lab.scratch / "tool", job, "total", flags)
        if not any(table.read_bytes()):
            raise SystemExit("the application did not load the tool")


def foreign_program(lab: Lab, jobs: int, planted: bool) -> Iterator[Job]:
    foreign = lab.foreign
    if foreign is None or (planted and foreign.slowed is None):
        raise SystemExit("give --foreign, and for foreign-slowed also --slowed; see --help")
    new, case = foreign.slowed if planted and foreign.slowed else (foreign.path, None)
    for job in range(jobs):
        yield lab.ab(foreign.path, new, job, case, ["--program", foreign.kind, *foreign.flags])
