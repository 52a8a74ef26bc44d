"""How much faster `tuned` is than `plain`: the headline cases, and the worst of all workloads."""

from dataclasses import dataclass
from statistics import median

from .common import Gpukit, Json, Table, seconds, time_text

# Each entry has its target at 2^26 and at 2^16 elements. They are set for a host with AVX-512.
HEADLINES: list[tuple[Json, float, float | None]] = [
    ({"workload": "reduce.sum"}, 2.3, 8),
    ({"workload": "reduce.max"}, 2.3, 8),
    ({"workload": "transform.sin"}, 9, 9),
    ({"workload": "scan.sum"}, 7, 12),
    ({"workload": "find.all", "params": {"density": 0.5}}, 12, 15),
    ({"workload": "transform.scale", "layout": "pitched"}, 1.8, 3),
    ({"workload": "random.uniform"}, 3, 3),
    ({"workload": "alloc.zeros"}, 5, None),
]
NEAR_CEILING = 0.9

FLOOR = 0.9
FLOOR_POWERS = [4, 8, 12, 14, 16, 20, 22, 26]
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


def entry_at(entry: Json, power: int) -> Json:
    """The entry for f32 with 2^power elements, as a square if it needs two dimensions."""
    is_matrix = "layout" in entry or entry["workload"] in MATRIX_WORKLOADS
    side = 2 ** (power // 2)
    return {**entry, "dtype": "f32", "shape": [f"{side}x{side}" if is_matrix else f"2^{power}"]}


def measure(gpukit: Gpukit, entries: list[Json], **settings: object) -> list[Pair]:
    """One pair for each entry. A run's rounds go over all its cases, so the variants alternate."""
    results = gpukit.run(entries, **settings)
    by_id = {result["id"]: result for result in results}
    return [Pair(by_id[result["id"].replace("/tuned", "/plain")], result)
            for result in results if result["variant"] == "tuned"]


def power_of(pair: Pair) -> int:
    return sum(int(extent).bit_length() - 1 for extent in pair.tuned["shape"])


def headline(gpukit: Gpukit) -> Table:
    table = Table("Workload", "Elements", "plain", "tuned", "Speed-up", "Target", "Of ceiling",
                  note=f"A row is also met if `tuned` reaches {NEAR_CEILING} of the ceiling.")
    wanted = [(entry, power, target) for entry, large, small in HEADLINES
              for power, target in ((26, large), (16, small)) if target]
    pairs = measure(gpukit, [entry_at(entry, power) for entry, power, _ in wanted],
                    ceilings=True, min_samples=3)
    found = {(pair.tuned["workload"], power_of(pair)): pair for pair in pairs}
    for entry, power, target in wanted:
        pair = found[entry["workload"], power]
        fraction = pair.tuned["ceiling_fraction"] or 0
        table.add(f"`{entry['workload']}` {entry.get('layout', '')}".rstrip(), f"2^{power}",
                  time_text(seconds(pair.plain)), time_text(seconds(pair.tuned)),
                  f"{pair.speedup:.1f}", target, f"{fraction:.2f}",
                  met=pair.speedup >= target or fraction >= NEAR_CEILING)
    return table


def floor(gpukit: Gpukit) -> Table:
    """One quick round finds the suspects, whose figures then come from a fresh, full run."""
    names = [workload["name"] for workload in gpukit.ask("list", "--json")["workloads"]
             if {"plain", "tuned"} <= set(workload["variants"]) and "f32" in workload["dtypes"]]
    entries = [entry_at({"workload": name}, power) for name in names for power in FLOOR_POWERS]
    screened = measure(gpukit, entries, rounds=1, budget=0.01, min_samples=2)
    pairs = [pair for pair in screened if pair.speedup >= 1]
    suspects = [entry_at({"workload": pair.tuned["workload"]}, power_of(pair))
                for pair in screened if pair.speedup < 1]
    if suspects:
        pairs += measure(gpukit, suspects, budget=0.02, min_samples=5)

    table = Table("Workload", *(f"2^{power}" for power in FLOOR_POWERS),
                  note=f"Speed-up of `tuned` over `plain`, for f32. The floor is {FLOOR}.")
    for name in names:
        row = {power_of(pair): pair.speedup for pair in pairs if pair.tuned["workload"] == name}
        cells = [f"{row[power]:.2f}" if power in row else "" for power in FLOOR_POWERS]
        table.add(f"`{name}`", *cells, met=min(row.values(), default=0) >= FLOOR)
    return table
