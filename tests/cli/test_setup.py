"""Set-up names what it cannot get, and replaces nothing silently."""

import os
from pathlib import Path

from support import ROOT, CliTest


class SetupTest(CliTest):
    def setup(self, *args, hidden=(), **env):
        """Runs set-up, and expects it to fail, on a machine without apt or the hidden programs."""
        tools = self.dir / "tools"
        tools.mkdir()
        for folder in map(Path, os.environ["PATH"].split(":")):
            for tool in folder.glob("*"):
                link = tools / tool.name
                if not tool.name.startswith(("apt", "dpkg", *hidden)) and not link.is_symlink():
                    link.symlink_to(tool)
        env = {"PATH": str(tools), "GPUKIT_BUILD_DIR": str(self.dir / "build"), **env}
        return self.command(ROOT / "scripts/setup", *args, env=env, expect=2).stderr

    def test_every_missing_library_is_named_at_once(self):
        message = self.setup("-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON",
                             "-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON")
        self.assertIn("fmt (on Debian: libfmt-dev)", message)
        self.assertIn("hwy (on Debian: libhwy-dev)", message)

    def test_a_missing_build_tool_is_named(self):
        self.assertRegex(self.setup(hidden=["cmake"]), "build tools are missing.*cmake")

    def test_a_wrong_kokkos_root_is_not_replaced_by_the_packaged_kokkos(self):
        message = " ".join(self.setup(Kokkos_ROOT=str(self.dir)).split())
        self.assertIn(f"Kokkos_ROOT is {self.dir}, which holds no Kokkos", message)

    def test_an_unknown_argument_is_refused(self):
        self.assertIn("unknown argument '--test'", self.setup("--test"))
