"""Memory bandwidth of the tuned kernels, against likwid-bench's hand-written assembly."""

import re
import statistics

from .common import Failure, Gpukit, Json, Table, output_of

TARGET = 0.95

# For each workload, the likwid-bench kernels that move the same streams. Bytes are counted alike.
RIVALS = {
    "fill.value": ["store_{isa}", "store_mem_{isa}"],
    "copy.d2d": ["copy_{isa}", "copy_mem_{isa}"],
    "transform.triad": ["stream_sp_{isa}{fma}", "stream_sp_mem_{isa}{fma}"],
    "reduce.sum": ["sum_sp_{isa}", "load_{isa}"],
    "reduce.dot": ["ddot_sp_{isa}", "ddot_{isa}"],
}
INSTRUCTION_SETS = {"avx3": ["avx512", "avx"], "avx2": ["avx"], "sse4": ["sse"]}

# gpukit's operands are on huge pages. This asks glibc to give likwid-bench's the same.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

SECONDS_PER_RUN = 0.25


def rivals_of(workload: str, simd_target: str) -> list[str]:
    if simd_target not in INSTRUCTION_SETS:
        raise Failure(f"no likwid-bench kernels are known for the target {simd_target}")
    return [name.format(isa=isa, fma="" if isa == "sse" else "_fma")
            for isa in INSTRUCTION_SETS[simd_target] for name in RIVALS[workload]]


def likwid_bandwidth(kernel: str, like: Json, threads: int) -> float:
    """Bytes a second, over the same working set as gpukit's result, and about as long."""
    kilobytes = like["execution"]["working_set_bytes"] // 1000
    sweeps = max(5, round(SECONDS_PER_RUN * like["bytes_per_second"] / like["bytes"]))
    output = output_of(["likwid-bench", "-t", kernel, "-W", f"N:{kilobytes}kB:{threads}",
                        "-i", str(sweeps)], HUGE_PAGES)
    found = re.search(r"^MByte/s:\s*([\d.]+)", output, re.MULTILINE)
    if not found:
        raise Failure(f"likwid-bench printed no bandwidth for {kernel}")
    return float(found[1]) * 1e6


def tuned_result(gpukit: Gpukit, workload: str) -> Json:
    case = {"workload": workload, "dtype": "f32", "shape": "4llc", "variant": "tuned"}
    return gpukit.run([case], rounds=1, min_samples=15, budget=SECONDS_PER_RUN)[0]


def compare(gpukit: Gpukit) -> Table:
    table = Table("Workload", "gpukit GB/s", "Best likwid-bench kernel", "GB/s", "Ratio", "Range",
                  note=f"The target is {TARGET}. Medians of {gpukit.rounds} alternating pairs.")
    for workload in RIVALS:
        like = tuned_result(gpukit, workload)
        # The run that picks the winner is left out of its figure, since picking favours luck.
        best = max(rivals_of(workload, gpukit.simd_targets[0]),
                   key=lambda kernel: likwid_bandwidth(kernel, like, gpukit.threads))
        ours: list[float] = []
        theirs: list[float] = []
        for _ in range(gpukit.rounds):
            ours.append(tuned_result(gpukit, workload)["bytes_per_second"])
            theirs.append(likwid_bandwidth(best, like, gpukit.threads))
        ratios = [one / other for one, other in zip(ours, theirs)]
        ratio = statistics.median(ratios)
        table.add(f"`{workload}`", f"{statistics.median(ours) / 1e9:.1f}", f"`{best}`",
                  f"{statistics.median(theirs) / 1e9:.1f}", f"{ratio:.2f}",
                  f"{min(ratios):.2f} to {max(ratios):.2f}", met=ratio >= TARGET)
    return table
