"""Compiles each header alone."""

import argparse
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from compile_commands import preprocessor_flags

ROOT = Path(__file__).resolve().parents[2]
CLANG = ["clang++-16", "-std=c++20", "-w"]

# Parsing these is most of the work, so they are precompiled. A header gets the first of them that
# it includes anyway, which therefore hides no missing include.
PRELUDES = ["gpukit/array/detail/dispatch.hpp", "Kokkos_Core.hpp", "driver/documents/report.hpp",
            "gpukit/protocol/message.hpp", "gpukit/protocol/case.hpp", "gpukit/array/shape.hpp",
            "string"]


@cache
def includes_of(header: Path) -> frozenset[str]:
    """What a header includes, itself or through the headers of lib."""
    found = set(re.findall(r'^#include [<"](.+)[>"]', header.read_text(), re.M))
    inside = [ROOT / "lib" / name for name in found]
    return frozenset(found.union(*(includes_of(path) for path in inside if path.is_file())))


def clang(arguments: list[str], source: str) -> str:
    """The errors in a source; empty if there are none."""
    done = subprocess.run([*CLANG, *arguments, "-"], input=source, capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("jobs", type=int)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()

    by_folder = {source.parent: flags
                 for source, flags in preprocessor_flags(args.build, "second-kokkos").items()}
    # The array library's own sources have no Kokkos, but its headers do.
    worker = by_folder[ROOT / "lib/gpukit/backend"]
    libraries = [f"-isystem{path}" for flag, path in zip(worker, worker[1:]) if flag == "-isystem"]
    precompiled = {name: args.build / f"{Path(name).stem}.pch" for name in PRELUDES}

    def precompile(name: str) -> str:
        return clang([f"-I{ROOT / 'lib'}", *libraries, "-xc++-header",
                      "-fpch-instantiate-templates", f"-o{precompiled[name]}"],
                     f"#include <{name}>\n")

    def compile_alone(header: Path) -> str:
        # A folder that is all headers has no compile command.
        flags = next((by_folder[folder] for folder in header.parents if folder in by_folder),
                     [f"-I{ROOT / 'lib'}"])
        prelude = [word for name in PRELUDES if name in includes_of(header)
                   for word in ("-include-pch", str(precompiled[name]))][:2]
        return clang([*flags, *libraries, *prelude, "-fsyntax-only", "-xc++"],
                     f'#include "{header}"\n')

    # compile_device.py takes those that need nvcc.
    headers = [file.resolve() for file in args.files
               if file.suffix == ".hpp" and file.parent.name != "cuda"]
    if not headers:
        return 0
    with ThreadPoolExecutor(args.jobs) as pool:
        errors = ("".join(pool.map(precompile, PRELUDES))
                  or "".join(pool.map(compile_alone, headers)))
    print(errors, end="")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
