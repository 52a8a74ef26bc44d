"""The compute ceiling, against likwid-bench's hand-written assembly."""

import re
import statistics

from .common import Failure, Gpukit, Table, output_of
from .likwid import INSTRUCTION_SETS, TARGET

# likwid-bench's kernels load one vector for each block of arithmetic, from the first-level cache.
KILOBYTES_PER_THREAD = 16
SECONDS_PER_RUN = 0.2


def likwid_run(kernel: str, threads: int, sweeps: int) -> tuple[float, float]:
    """Flops a second, and the seconds that the run took."""
    output = output_of(["likwid-bench", "-t", kernel, "-i", str(sweeps),
                        "-W", f"N:{KILOBYTES_PER_THREAD * threads}kB:{threads}"])
    found = re.search(r"^Time:\s*(\S+).*^MFlops/s:\s*([\d.]+)", output, re.MULTILINE | re.DOTALL)
    if not found:
        raise Failure(f"likwid-bench printed no rate for {kernel}")
    return float(found[2]) * 1e6, float(found[1])


def ceiling_of(gpukit: Gpukit, dtype: str) -> float:
    """As a run measures it for a case with flops, which the ceiling's own workload is."""
    report = gpukit.ask("run", "--workload", "ceiling.compute", "--dtype", dtype, "--shape", "3840",
                        "--backend", gpukit.backend, "--rounds", "3", "--quiet", "-o", "-")
    return float(report["compute_ceilings"][0]["flops_per_second"])


def compare(gpukit: Gpukit) -> Table:
    if gpukit.simd_targets[0] not in INSTRUCTION_SETS:
        raise Failure(f"no likwid-bench kernels are known for {gpukit.simd_targets[0]}")
    table = Table("Dtype", "gpukit GFLOP/s", "Best likwid-bench kernel", "GFLOP/s", "Ratio",
                  "Range",
                  note=f"The target is {TARGET}. Medians of {gpukit.rounds} alternating pairs.")
    for dtype, family in (("f32", "peakflops_sp"), ("f64", "peakflops")):
        trial_sweeps = 50_000
        trials = {kernel: likwid_run(kernel, gpukit.threads, trial_sweeps)
                  for isa in INSTRUCTION_SETS[gpukit.simd_targets[0]]
                  for kernel in {f"{family}_{isa}", f"{family}_{isa}{'_fma' * (isa != 'sse')}"}}
        best = max(trials, key=lambda kernel: trials[kernel][0])
        sweeps = round(trial_sweeps * SECONDS_PER_RUN / trials[best][1])
        ours, theirs = zip(*((ceiling_of(gpukit, dtype),
                              likwid_run(best, gpukit.threads, sweeps)[0])
                             for _ in range(gpukit.rounds)))
        ratios = [one / other for one, other in zip(ours, theirs)]
        ratio = statistics.median(ratios)
        table.add(f"`{dtype}`", f"{statistics.median(ours) / 1e9:.0f}", f"`{best}`",
                  f"{statistics.median(theirs) / 1e9:.0f}", f"{ratio:.2f}",
                  f"{min(ratios):.2f} to {max(ratios):.2f}", met=ratio >= TARGET)
    return table
