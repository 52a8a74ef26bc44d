"""A user's own CMake project takes gpukit by FetchContent or add_subdirectory."""

import json
import shutil

from support import ROOT, CliTest, cached, first_block


class SubprojectTest(CliTest):
    def configure(self, *flags):
        prefixes = f"{cached('CMAKE_PREFIX_PATH')};{cached('GPUKIT_UNPACKED_PREFIX')}"
        self.command("cmake", "-B", "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                     f"-DCMAKE_PREFIX_PATH={prefixes}", f"-DKokkos_DIR={cached('Kokkos_DIR')}",
                     f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}", *flags)
        commands = json.loads((self.dir / "out/compile_commands.json").read_text())
        return {entry["command"].split(".dir/")[0].rsplit("/", 1)[1]: entry["command"].split()
                for entry in commands}

    def repository(self):
        """A git repository with the checkout as it is now."""
        folder = self.dir / "gpukit"
        for part in ("app", "configs", "lib", "scripts"):
            shutil.copytree(ROOT / part, folder / part)
        shutil.copy(ROOT / "CMakeLists.txt", folder)
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
            self.command("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words,
                         cwd=folder)
        return folder.as_uri()

    def test_the_manuals_project_builds_from_a_git_url_and_checks_its_kernel(self):
        self.write("saxpy.cpp", first_block("kernels.md", "cpp"))
        self.write("library.cpp", first_block("array-library.md", "cpp"))
        self.write("CMakeLists.txt", first_block("install.md", "cmake")
                   + "add_executable(library library.cpp)\n"
                   + "target_link_libraries(library PRIVATE gpukit::array gpukit::stable_layout)\n")
        self.configure("-DCMAKE_BUILD_TYPE=None", f"-DGPUKIT_URL={self.repository()}")
        self.command("cmake", "--build", "out", "--parallel", "2")

        self.command(self.dir / "out/library")
        self.assertIn("PASSED", self.command("cmake", "--build", "out", "-t", "check").stdout)
        built = {path.name for path in (self.dir / "out").rglob("*")}
        self.assertFalse({name for name in built if name.startswith(("gpukit-worker", "test-"))})

    def write_project(self, kokkos):
        self.write("own.cpp", "int main() {}\n")
        self.write("CMakeLists.txt", "\n".join([
            "cmake_minimum_required(VERSION 3.22)", "project(own LANGUAGES CXX)", kokkos,
            "add_executable(before own.cpp)", f'add_subdirectory("{ROOT}" gpukit)',
            "add_executable(after own.cpp)", "gpukit_add_worker(own_worker own.cpp)"]))

    def test_the_project_keeps_its_flags_and_build_type_and_what_is_timed_is_optimised(self):
        self.write_project("")
        flags = self.configure()
        for target in ("before", "after"):
            self.assertEqual([flag for flag in flags[target] if flag[0] == "-"], ["-o", "-c"])
        for target in ("gpukit_simd", "gpukit_ceilings", "own_worker"):
            self.assertEqual([flag for flag in flags[target] if flag.startswith("-O")][-1], "-O3")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (self.dir / "out/CMakeCache.txt").read_text())
        self.command("cmake", "--install", "out", "--prefix", "installed")
        self.assertFalse((self.dir / "installed").exists())

    def test_a_kokkos_that_is_a_subproject_serves_the_workers_and_no_other_is_sought(self):
        self.write_project("add_library(kokkos INTERFACE)\n"
                           "target_compile_definitions(kokkos INTERFACE OWN_KOKKOS)\n"
                           "add_library(Kokkos::kokkos ALIAS kokkos)\n"
                           "set(Kokkos_ENABLE_THREADS ON CACHE BOOL Threads)")
        flags = self.configure("-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON",
                               "-DGPUKIT_BUILT_IN_WORKERS=ON")
        self.assertEqual({target for target, words in flags.items() if "-DOWN_KOKKOS" in words},
                         {"own_worker", "gpukit-worker-threads"})
