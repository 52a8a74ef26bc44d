"""The least speed-up of `tuned` over `plain`, for every workload and layout."""

from dataclasses import dataclass
from math import prod
from statistics import median

from .common import Gpukit, Json, Table

FLOOR = 0.9
CLEAR = 1.3
FEWEST_ELEMENTS = 1024  # Smaller cases are shown, and have no target.
LAYOUTS = ["contiguous", "pitched", "strided", "window"]
SMALL = f"Under {FEWEST_ELEMENTS:,} elements"
VECTORS = ["2^4", "2^8", "2^10", "2^12", "2^14", "2^16", "2^18", "2^20", "2^22", "4llc"]
MATRICES = ["4x4", "32x32", "250x251", "65536x4", "1024x1024"]
MATRIX_WORKLOADS = {"local.transpose", "transform.broadcast"}


@dataclass(frozen=True)
class Pair:
    plain: Json
    tuned: Json

    @property
    def speedup(self) -> float:
        """Round by round, since the machine's speed moves between rounds and hardly within one."""
        rounds = zip(self.plain["timing"]["rounds"], self.tuned["timing"]["rounds"], strict=True)
        return float(median(median(plain["samples_s"]) / median(tuned["samples_s"])
                            for plain, tuned in rounds))

    @property
    def column(self) -> str:
        return str(self.tuned["layout"]) if prod(self.tuned["shape"]) >= FEWEST_ELEMENTS else SMALL

    @property
    def entry(self) -> Json:
        return {key: self.tuned[key] for key in ("workload", "dtype", "layout", "params")} | {
            "shape": "x".join(map(str, self.tuned["shape"]))}

    def __str__(self) -> str:
        dim = self.tuned["params"].get("dim", "all")
        return f"{self.speedup:.2f} ({self.entry['shape']}{'' if dim == 'all' else f' dim={dim}'})"


def entries_of(workload: Json) -> list[Json]:
    base = {"workload": workload["name"], "dtype": "f32"}
    is_matrix = workload["name"] in MATRIX_WORKLOADS
    entries = [{**base, "shape": MATRICES if is_matrix or layout != "contiguous" else VECTORS,
                "layout": layout} for layout in workload["layouts"]]
    if any(param["name"] == "dim" for param in workload["params"]):
        entries.append({**base, "shape": MATRICES, "layout": workload["layouts"],
                        "params": {"dim": [0, 1]}})
    return entries


def measure(gpukit: Gpukit, entries: list[Json], **settings: object) -> list[Pair]:
    """A run's rounds go over all its cases, so the variants alternate."""
    results = gpukit.run(entries, **settings)
    by_id = {result["id"]: result for result in results}
    return [Pair(by_id[result["id"].replace("/tuned", "/plain")], result)
            for result in results if result["variant"] == "tuned"]


def compare(gpukit: Gpukit) -> Table:
    """One quick round finds the suspects, whose figures then come from a fresh, full run."""
    workloads = [workload for workload in gpukit.ask("list", "--json")["workloads"]
                 if {"plain", "tuned"} <= set(workload["variants"]) and "f32" in workload["dtypes"]]
    screened = measure(gpukit, [entry for workload in workloads for entry in entries_of(workload)],
                       rounds=1, budget=0.001, min_samples=2)
    pairs = [pair for pair in screened if pair.speedup >= CLEAR]
    if suspects := [pair.entry for pair in screened if pair.speedup < CLEAR]:
        pairs += measure(gpukit, suspects, budget=0.002, min_samples=3)

    judged = [pair for pair in pairs if pair.column != SMALL]
    behind = sum(pair.speedup < FLOOR for pair in judged)
    table = Table("Workload", *LAYOUTS, SMALL, note=(
        f"The least speed-up of `tuned` over `plain` for f32, and its case. From "
        f"{FEWEST_ELEMENTS:,} elements, {behind} of {len(judged)} cases are below the floor of "
        f"{FLOOR}. Figures from {CLEAR} up may come from one round."))
    for workload in workloads:
        own = sorted((pair for pair in pairs if pair.tuned["workload"] == workload["name"]),
                     key=lambda pair: pair.speedup)
        worst = [next((pair for pair in own if pair.column == column), None)
                 for column in (*LAYOUTS, SMALL)]
        table.add(f"`{workload['name']}`", *(pair or "" for pair in worst),
                  met=all(pair.speedup >= FLOOR for pair in worst[:-1] if pair))
    return table
