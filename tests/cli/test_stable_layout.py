"""`gpukit::stable_layout`, in a project without Kokkos."""

import json
import shutil

from support import ROOT, CliTest

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(mine CXX)
find_package(gpukit REQUIRED COMPONENTS stable_layout)
foreach(padding 0 16)
  add_executable(padded${padding} main.cpp)
  target_compile_definitions(padded${padding} PRIVATE PADDING="${padding}")
  target_link_libraries(padded${padding} PRIVATE gpukit::stable_layout)
endforeach()
gpukit_layout_flags(flags is_stable ${CMAKE_SOURCE_DIR}/picky)
message(STATUS "picky: ${is_stable} [${flags}]")
"""

SOURCE = """asm(".pushsection .text; .fill 64 + " PADDING "; .popsection");
int kernel(int count) { return count + 1; }
int main() { return reinterpret_cast<unsigned long>(&kernel) % 64; }
"""

# It takes the first flag, only warns of the second, and refuses the rest.
PICKY = """#!/bin/sh
case "$*" in *-falign-functions*) ;; *-falign-loops*) echo "ignoring $*";; *) exit 1;; esac
"""


class StableLayoutTest(CliTest):
    def test_padding_does_not_move_a_function_within_its_line_and_no_flag_is_assumed(self):
        self.write("CMakeLists.txt", PROJECT)
        self.write("main.cpp", SOURCE)
        self.write("picky", PICKY).chmod(0o755)
        for compiler in filter(shutil.which, ("g++", "clang++")):
            done = self.command("cmake", "-B", compiler, f"-DCMAKE_CXX_COMPILER={compiler}",
                                "-DCMAKE_BUILD_TYPE=Release",
                                f"-Dgpukit_DIR={ROOT / 'scripts/cmake'}")
            self.assertIn("picky: false [-falign-functions=64]", done.stdout)
            self.command("cmake", "--build", compiler)
            for program in ("padded0", "padded16"):
                self.command(self.dir / compiler / program)

    def test_a_worker_records_that_it_has_the_flags(self):
        for worker in json.loads(self.gpukit("info", "--json").stdout)["workers"]:
            self.assertTrue(worker["stable_layout"])
            self.assertIn("-falign-loops=64", worker["flags"])
