"""Runs the tuned half of the conformance suite on every SIMD target that the CPU supports."""

from collections import Counter

from .common import Gpukit, Table

WRONG, INCOMPLETE = 3, 4


def validate(gpukit: Gpukit) -> Table:
    table = Table("Target", "Passed", "Of those, by vector kernels", "Unsupported", "Failed")
    for target in gpukit.simd_targets:
        report = gpukit.ask("validate", "--backend", gpukit.backend, "--variant", "tuned", "--simd",
                            target, "--quiet", "-o", "-", accepted=(0, WRONG, INCOMPLETE))
        results = report["results"]
        statuses = Counter(result["status"] for result in results)
        failed = len(results) - statuses["passed"] - statuses["unsupported"]
        vectorised = sum(result["status"] == "passed"
                         and result["execution"]["kernel_path"].startswith("simd")
                         and result["execution"]["simd_target"] == target for result in results)
        table.add(f"`{target}`", statuses["passed"], vectorised, statuses["unsupported"], failed,
                  met=report["complete"] and failed == 0 and vectorised > 0)
    return table
