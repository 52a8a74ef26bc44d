"""Set-up names what it cannot get, replaces nothing silently, and suits the Kokkos that it has."""

import json
import os
from pathlib import Path

from mock_programs import script
from support import ROOT, CliTest

ENVIRONMENT = ROOT / "scripts/environment.yml"


class SetupTest(CliTest):
    def setup(self, *args, hidden=(), expect=2, **env):
        """Runs set-up on a machine without apt or the hidden programs."""
        tools = self.dir / "tools"
        tools.mkdir(exist_ok=True)
        for folder in map(Path, os.environ["PATH"].split(":")):
            for tool in folder.glob("*"):
                link = tools / tool.name
                if not tool.name.startswith(("apt", "dpkg", *hidden)) and not link.is_symlink():
                    link.symlink_to(tool)
        env = {"PATH": str(tools), "GPUKIT_BUILD_DIR": str(self.dir / "build"), **env}
        return self.command(ROOT / "scripts/setup", *args, env=env, expect=expect).stderr

    def test_every_missing_library_is_named_at_once(self):
        message = self.setup("-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON",
                             "-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON")
        self.assertIn("fmt (on Debian: libfmt-dev)", message)
        self.assertIn("hwy (on Debian: libhwy-dev)", message)
        self.assertIn(f"micromamba create -f {ENVIRONMENT}", message)
        self.assertTrue(ENVIRONMENT.exists())

    def test_a_missing_build_tool_is_named(self):
        message = self.setup(hidden=["cmake"])
        self.assertRegex(message, "build tools are missing.*cmake")
        self.assertIn(str(ENVIRONMENT), message)

    def test_a_cmake_that_is_too_old_gets_the_environment_too(self):
        script(self.dir / "tools/cmake", "echo 'CMake Error: 3.22 or higher is required.'; exit 1")
        message = self.setup(hidden=["cmake"])
        self.assertIn("3.22 or higher", message)
        self.assertIn(str(ENVIRONMENT), message)

    def test_a_fall_back_to_one_core_is_warned_of_beside_the_kokkos_that_it_leaves(self):
        # As in Debian's package, the version that CMake finds is not that of Kokkos.
        self.write("KokkosCore_config.h", "#define KOKKOS_VERSION 30401\n")
        self.write("KokkosConfig.cmake", "\n".join([
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)", "set(Kokkos_DEVICES SERIAL)",
            "set(Kokkos_VERSION 13.2.0)", f"set(Kokkos_INCLUDE_DIRS {self.dir})"]))
        message = self.setup("--no-build", f"-DKokkos_DIR={self.dir}", expect=0, Kokkos_ROOT="")
        self.assertRegex(message, "gpukit-worker-serial: Kokkos 3.4.1 with serial, from .*\n"
                                  "warning: .* ONE core")

    def test_a_wrong_kokkos_root_is_not_replaced_by_the_packaged_kokkos(self):
        message = " ".join(self.setup(Kokkos_ROOT=str(self.dir)).split())
        self.assertIn(f"Kokkos_ROOT is {self.dir}, which holds no Kokkos", message)
        self.assertNotIn("conda", message.replace(str(self.dir), ""))

    def test_an_unknown_argument_is_refused(self):
        self.assertIn("unknown argument '--test'", self.setup("--test"))

    def test_a_conda_environments_hwloc_comes_before_the_systems_and_an_old_one_is_named(self):
        (self.dir / "include").mkdir()
        self.write("include/hwloc.h", "#define HWLOC_API_VERSION 0x00020400\n")
        self.assertIn("Hwloc >= 2.5", self.setup(CONDA_PREFIX=str(self.dir)))


class OwnKokkosTest(CliTest):
    """Configures, and does not build, with what a Kokkos's package says about itself."""

    def configure(self, *args, expect=0, **facts):
        self.write("KokkosConfig.cmake", "\n".join([
            "add_library(Kokkos::kokkos INTERFACE IMPORTED)",
            "function(kokkos_compilation)\nmessage(STATUS \"redirected ${ARGN}\")\nendfunction()",
            *(f"set(Kokkos_{name} {value})" for name, value in facts.items())]))
        env = {"GPUKIT_BUILD_DIR": str(self.dir / "build"), "Kokkos_ROOT": str(self.dir),
               "PATH": f"{self.dir}/tools:{os.environ['PATH']}"}
        done = self.command(ROOT / "scripts/setup", "--no-build", *args, env=env, expect=expect)
        self.said = done.stderr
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

    def test_it_ends_with_the_backends_and_says_how_to_use_a_gpu_that_they_leave_idle(self):
        script(self.dir / "tools/nvidia-smi", "echo 'GPU 0: NVIDIA H100 (UUID: GPU-0)'")
        script(self.dir / "tools/rocminfo", "echo 'Name: amdgcn-amd-amdhsa--gfx90a'")
        script(self.dir / "tools/sycl-ls", "echo '[opencl:cpu][opencl:0] Intel(R) OpenCL'")
        self.configure(DEVICES="HIP SERIAL", VERSION="4.6.1")
        self.assertIn(f"gpukit-worker-hip: Kokkos 4.6.1 with hip, serial, from {self.dir}\n",
                      self.said)
        self.assertRegex(self.said, "NVIDIA GPU.*\n.*-DKokkos_ENABLE_CUDA=ON.*Kokkos_ROOT=")
        self.assertEqual(self.said.count("warning:"), 1)
