"""Reads the flags that a build gives each source."""

import json
import shlex
from pathlib import Path


def preprocessor_flags(build: Path) -> dict[Path, list[str]]:
    """The definitions and include folders of each source, for the last target that compiles it."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = iter(shlex.split(entry["command"]))
        kept = []
        for word in words:
            if word == "-isystem":
                kept += [word, next(words)]
            elif word.startswith(("-D", "-I")):
                kept.append(word)
        flags[Path(entry["file"]).resolve()] = kept
    return flags
