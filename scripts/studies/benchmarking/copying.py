"""Kernels that read one array and write another, against the bandwidth of a bare copy."""

import math
from statistics import median

from .common import Gpukit, Json, Table

TARGET = 0.9


def bandwidth(gpukit: Gpukit, case: Json) -> float:
    result, = gpukit.run([{"dtype": "f32", "shape": "4llc", "variant": "tuned", **case}],
                         rounds=1, min_samples=9)
    return float(result["bytes_per_second"])


def compare(gpukit: Gpukit) -> Table:
    table = Table("Case", "GB/s", "`copy.d2d` GB/s", "Ratio", "Range",
                  note=f"The target is {TARGET}. Medians of {gpukit.rounds} alternating pairs.")
    side = math.isqrt(gpukit.last_level_cache_bytes)
    cases = {"`scan.sum`": {"workload": "scan.sum"},
             "`transform.scale`, pitched square":
             {"workload": "transform.scale", "layout": "pitched", "shape": f"{side}x{side}"}}
    for name, case in cases.items():
        pairs = [(bandwidth(gpukit, case), bandwidth(gpukit, {"workload": "copy.d2d"}))
                 for _ in range(gpukit.rounds)]
        ratios = [ours / copy for ours, copy in pairs]
        table.add(name, *(f"{median(rates) / 1e9:.1f}" for rates in zip(*pairs)),
                  f"{median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}",
                  met=median(ratios) >= TARGET)
    return table
