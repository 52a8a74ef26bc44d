"""Set-up names what it cannot get, replaces nothing silently, and suits the Kokkos that it has."""

import json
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

    def test_an_old_hwloc_is_named(self):
        self.write("hwloc.h", "#define HWLOC_API_VERSION 0x00020400\n")
        self.assertIn("Hwloc >= 2.5", self.setup(f"-DHwloc_INCLUDE_DIR={self.dir}"))


class OwnKokkosTest(CliTest):
    """Configures, and does not build, with what a Kokkos's package says about itself."""

    def configure(self, *args, expect=0, **facts):
        self.write("KokkosConfig.cmake", "\n".join([
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)",
            "function(kokkos_compilation)\nmessage(STATUS \"redirected ${ARGN}\")\nendfunction()",
            *(f"set(Kokkos_{name} {value})" for name, value in facts.items())]))
        env = {"GPUKIT_BUILD_DIR": str(self.dir / "build"), "Kokkos_ROOT": str(self.dir)}
        done = self.command(ROOT / "scripts/setup", "--no-build", *args, env=env, expect=expect)
        return " ".join((done.stderr + (self.dir / "build/configure.log").read_text()).split())

    def flags_of(self, target):
        commands = json.loads((self.dir / "build/compile_commands.json").read_text())
        return next(entry["command"].split() for entry in commands
                    if f"/{target}.dir/" in entry["command"])

    def test_a_sycl_kokkos_gets_its_compiler_with_strict_maths_or_the_compiler_is_named(self):
        compiler = self.dir / "some-icpx"
        facts = {"DEVICES": "SERIAL SYCL", "CXX_COMPILER": compiler, "CXX_COMPILER_ID": "IntelLLVM"}
        self.assertIn("needs the compiler some-icpx", self.configure(expect=2, **facts))
        self.write(compiler.name, "").chmod(0o755)
        self.assertIn(f"redirected TARGET;gpukit-worker-sycl;COMPILER;{compiler}",
                      self.configure(**facts))
        self.assertIn("-fp-model=precise", self.flags_of("gpukit-worker-sycl"))

    def test_pthread_is_threads_and_fast_maths_reaches_the_kernels_but_not_the_reference(self):
        self.configure("-DCMAKE_CXX_FLAGS=-ffast-math", DEVICES="PTHREAD SERIAL")
        for target, wanted in (("gpukit-worker-threads", "-ffast-math"),
                               ("gpukit_reference", "-fno-fast-math")):
            self.assertEqual([flag for flag in self.flags_of(target) if "fast-math" in flag][-1],
                             wanted)
