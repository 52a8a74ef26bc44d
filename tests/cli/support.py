"""What the end-to-end tests share: where the build is, and how to run it."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUKIT_BUILD_DIR", ROOT / "build"))
DRIVER = BUILD / "bin" / "gpukit-bench"


def cached(name):
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return found[1] if found else ""


def first_block(page, language):
    return re.search(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(),
                     re.M | re.S)[1]


class CliTest(unittest.TestCase):
    """Gives each test a scratch folder, `self.dir`, in which its commands run."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gpukit-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def command(self, *args, expect=0, env=None, **options):
        """Runs a program, with `env` added to the environment, and checks its exit code."""
        options = {"cwd": self.dir, "timeout": 900, **options}
        done = subprocess.run([str(arg) for arg in args], capture_output=True, text=True,
                              errors="replace", env={**os.environ, **(env or {})}, **options)
        if expect is not None:
            self.assertEqual(done.returncode, expect,
                             f"{args}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
        return done

    def gpukit(self, *args, **options):
        return self.command(DRIVER, *args, **options)

    def gpukit_json(self, *args, **options):
        """The JSON that a subcommand writes."""
        return json.loads(self.gpukit(*args, "-o", "-", **options).stdout)

    def write(self, name, content):
        """Saves bytes, text or a JSON value in the scratch folder."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path = self.dir / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
