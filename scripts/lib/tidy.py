"""Runs clang-tidy on each folder's sources as one file, which parses their headers only once.

Names that clash between the sources are then errors, whichever batches the build joins them in.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compile_commands import preprocessor_flags

ROOT = Path(__file__).resolve().parents[2]
# The build joins these into one target.
WORKER_FOLDERS = [ROOT / "app/worker", ROOT / "lib/gpukit/backend",
                  *(ROOT / "lib/workloads" / name
                    for name in ("arrays", "faults", "idioms", "ceilings/kokkos"))]


def tidy(source: Path, flags: list[str]) -> str:
    """What clang-tidy has against a source; empty if nothing."""
    done = subprocess.run(
        ["clang-tidy-16", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source), "--",
         "-std=c++20", "-fopenmp", *flags], capture_output=True, text=True)
    return done.stdout or done.stderr if done.returncode else ""


def tidy_together(sources: list[Path], flags: list[str], build: Path) -> str:
    # Highway's sources include themselves once for each target, so they cannot be joined.
    if any("foreach_target" in source.read_text() for source in sources):
        return "".join(tidy(source, flags) for source in sources)
    joined = build / "tidy" / sources[0].relative_to(ROOT)
    joined.parent.mkdir(parents=True, exist_ok=True)
    joined.write_text("".join(f'#include "{source}"\n' for source in sources))
    return tidy(joined, flags)


def cuda_includes() -> list[str]:
    """Asks nvcc where its headers are, since the one on the PATH may be a wrapper."""
    if not shutil.which("nvcc"):
        return []
    steps = subprocess.run(["nvcc", "--dryrun", "-x", "cu", "-c", "/dev/null"],
                           capture_output=True, text=True, check=True).stderr
    return [f"-isystem{folder}" for folder in re.findall(r' INCLUDES="-I([^"]+)"', steps)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("jobs", type=int)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()

    # The Serial Kokkos needs no omp.h, which clang may lack.
    known = preprocessor_flags(args.build, "second-kokkos")
    # A source that the build does not compile is a program of its own, and may include anything.
    anything = [*known[ROOT / "lib/gpukit/backend/runtime.cpp"], *cuda_includes()]
    groups = defaultdict(list)
    for source in (file.resolve() for file in args.files if file.suffix == ".cpp"):
        place = source.parent if source in known else source
        if place in WORKER_FOLDERS:
            place = WORKER_FOLDERS[0]
        groups[place, tuple(known.get(source, anything))].append(source)

    with ThreadPoolExecutor(args.jobs) as pool:
        runs = [pool.submit(tidy_together, sources, list(flags), args.build)
                for (_, flags), sources in groups.items()]
        findings = "".join(run.result() for run in runs)
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
