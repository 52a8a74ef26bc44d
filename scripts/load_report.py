#!/usr/bin/env python3
"""Loads reports into pandas: import it, or run it with report files to print their times."""

import json
import sys
from pathlib import Path
from typing import Any

import pandas


def latest_results(report: dict[str, Any]) -> list[dict[str, Any]]:
    """The `.partial` of a killed run holds its later rounds and failures in `updates`."""
    results: dict[str, dict[str, Any]] = {}
    for result in report["results"] + report.get("updates", []):
        earlier = results.get(result["id"], {}).get("timing")
        if earlier and result.get("timing"):
            earlier["rounds"].extend(result["timing"]["rounds"])
            result["timing"]["rounds"] = earlier["rounds"]
        results[result["id"]] = result
    return list(results.values())


def load_report(path: str | Path) -> pandas.DataFrame:
    """A row for each result, with columns such as `timing.median_s`, `host` and `tags.NAME`.

    A row with a time may be `unchecked`: select by `status` for those that are known to be right.
    """
    try:
        report = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"{path}: not whole, strict JSON: {error}") from error
    if not isinstance(report, dict) or report.get("schema_version") != 1 or "results" not in report:
        raise ValueError(f"{path}: not a gpukit-bench report of schema version 1")
    context = report["context"]
    frame = pandas.json_normalize(latest_results(report))
    tags = {f"tags.{name}": value for name, value in context["tags"].items()}
    return frame.assign(file=str(path), host=context["host"], date=context["date"], **tags)


def load_reports(*paths: str | Path) -> pandas.DataFrame:
    """The rows of several reports in one frame."""
    return pandas.concat([load_report(path) for path in paths], ignore_index=True)


def main(paths: list[str]) -> None:
    if not paths or paths[0] in ("-h", "--help"):
        sys.exit(f"usage: load_report.py REPORT...\n{__doc__}")
    try:
        frame = load_reports(*paths)
    except (OSError, ValueError) as error:
        sys.exit(f"load_report.py: {error}")
    columns = ["file", "id", "status", "timing.median_s", "bytes_per_second"]
    if "flops_per_second" in frame and frame["flops_per_second"].notna().any():
        columns += ["flops_per_second", "roof", "ceiling_fraction"]
    print(frame.reindex(columns=columns).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1:])
