"""Reads the flags that a build gives each source."""

import json
import re
import shlex
from pathlib import Path


def sources_in(compiled: Path) -> list[Path]:
    """The file itself, or those that CMake joined into it."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in re.findall(r'#include "(.+)"', compiled.read_text())]


def preprocessor_flags(build: Path, leaving_out: str) -> dict[Path, list[str]]:
    """The definitions and include folders of each source, outside one subfolder of the build."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if f"{leaving_out}/" in entry["command"] or "cmake_pch" in entry["file"]:
            continue
        words = iter(shlex.split(entry["command"]))
        kept = []
        for word in words:
            if word == "-isystem":
                kept += [word, next(words)]
            elif word.startswith(("-D", "-I")):
                kept.append(word)
        for source in sources_in(Path(entry["file"])):
            flags[source.resolve()] = kept
    return flags
