"""Stored documents with chosen figures, for the tests of `report` and `fleet`."""

import statistics

HOSTILE = ("=1+1|</script><img src=x onerror='window.broken=1'><!--]]>&amp;\"`*[a](b)\n"
           "\x1b[2J\u202e")


def result(workload="reduce.sum", backend="openmp", size=1024, variant="tuned", seconds=1e-6,
           status="passed", message=""):
    """A case that reads `size` floats. Its three rounds lie within 1% of `seconds`."""
    case_id = f"{workload}/{backend}/f32/{size}/{variant}"
    made = {"id": case_id, "workload": workload, "revision": 1, "backend": backend, "dtype": "f32",
            "shape": [size], "variant": variant, "params": {}, "status": status, "message": message}
    if status != "passed":
        return {**made, "reproduce": f"worker --case {case_id}"}
    rounds = [0.99 * seconds, seconds, 1.01 * seconds]
    timing = {"median_s": statistics.median(rounds), "min_s": rounds[0], "ci_low_s": rounds[0],
              "ci_high_s": rounds[-1], "rounds": [{"samples_s": [time]} for time in rounds]}
    return {**made, "bytes": 4 * size, "bytes_per_second": 4 * size / seconds,
            "ceiling_fraction": 0.5, "timing": timing}


def report(results, **context):
    caches = [{"level": 1, "bytes": 1 << 15}, {"level": 2, "bytes": 1 << 20}]
    backends = [{"name": name, "caches": caches} for name in ("serial", "openmp")]
    context = {"command": "run", "host": "node", "cpu": "Some CPU", "cores": 2, "caches": caches,
               "workers": [{"backends": backends}], **context}
    return {"schema_version": 1, "complete": True, "context": context, "config": {},
            "results": results}


def two_versions(results, **context):
    """A report whose two backends have each their own version of Kokkos."""
    workers = [{"kokkos_version": version, "backends": [{"name": name}]}
               for name, version in (("serial", "3.4.1"), ("openmp", "5.2.1"))]
    return report(results, workers=workers, **context)


def stencil(variant, seconds, tile=8, size=4096, **more):
    """A case of a user's own workload, with 2 flops a byte. `tile` is 8 by default."""
    made = result("my.stencil", size=size, variant=variant, seconds=seconds)
    return {**made, "id": made["id"] + (f"/tile={tile}" if tile != 8 else ""),
            "params": {"tile": tile}, "flops": 8 * size, "flops_per_second": 8 * size / seconds,
            "roof": "memory", "cache_level": "L2", **more}


def tuned_report(results):
    """One in which `tile` tunes `my.stencil`, under a compute ceiling of 100 GFLOP/s."""
    ceiling = {"backend": "openmp", "dtype": "f32", "flops_per_second": 1e11}
    return {**report(results, tuning_params={"my.stencil": ["tile"]}),
            "compute_ceilings": [ceiling]}


def hostile_report():
    """One with `HOSTILE` wherever a user's or a worker's text can stand."""
    results = [result(workload=HOSTILE), result(size=8, status="crashed", message=HOSTILE)]
    results[0]["warnings"] = [{"code": HOSTILE, "message": HOSTILE}]
    results[1]["reproduce"] = HOSTILE
    results += [stencil("tiled", 1e-6, tile, cache_level=HOSTILE) for tile in (4, HOSTILE)]
    return report(results, host=HOSTILE, cpu=HOSTILE, tags={HOSTILE: HOSTILE},
                  tuning_params={"my.stencil": ["tile"]})


def comparison(ratios):
    """Of cases with these ratios of new time over old, by id. Over 1.05 fails the gate."""
    cases = [{"id": case_id, "verdict": "slower" if ratio > 1.05 else "same", "ratio": ratio,
              "fails_gate": ratio > 1.05, "ci_low": ratio * 0.99, "ci_high": ratio * 1.01}
             for case_id, ratio in ratios.items()]
    failed = any(case["fails_gate"] for case in cases)
    return {"schema_version": 1, "verdict": "slower" if failed else "same", "method": "ab",
            "exit_code": int(failed), "summary": "As it was made up.", "cases": cases}
