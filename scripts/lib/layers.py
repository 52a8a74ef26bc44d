"""Holds the includes of each folder of lib to the layers that lib/CMakeLists.txt declares."""

import argparse
import re
import sys
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "lib"


def read_layers(listing: Path) -> dict[Path, set[Path]]:
    """The folders that each may include. A line of the listing names only earlier ones."""
    layers: dict[Path, set[Path]] = {}
    for folder, *used in map(str.split, listing.read_text().splitlines()):
        layers[Path(folder)] = {Path(folder)}.union(
            *(reach for known, reach in layers.items() if known.name in used))
    return layers


def faults_in(file: Path, layers: dict[Path, set[Path]]) -> list[str]:
    def layer_of(path: Path) -> Path | None:
        return next((folder for folder in path.parents if folder in layers), None)

    own = layer_of(file.relative_to(LIBRARY))
    if own is None:
        return [f"{file}: its folder is not in lib/CMakeLists.txt"]
    names = re.findall(r'^#include [<"](.+)[>"]', file.read_text(), re.M)
    return [f"{file}: {own} may not include {name}" for name in names
            if (LIBRARY / name).is_file() and layer_of(Path(name)) not in layers[own]
            or name.startswith("..")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()
    layers = read_layers(args.build / "layers.txt")
    faults = [fault for file in args.files if file.resolve().is_relative_to(LIBRARY)
              for fault in faults_in(file.resolve(), layers)]
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
