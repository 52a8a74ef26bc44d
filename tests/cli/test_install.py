"""The installed tree and the CPack archive work wherever they are put."""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

from support import BUILD, ROOT, CliTest, cached, first_block


class InstallTest(CliTest):
    def install_and_move(self):
        self.command("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        return Path(shutil.move(self.dir / "first", self.dir / "moved prefix"))

    def backends(self, driver, **options):
        done = self.command(driver, "run", "--workload", "reduce.sum", "--shape", "2^12",
                            "--rounds", "1", "-o", "-", **options)
        results = json.loads(done.stdout)["results"]
        self.assertEqual({result["status"] for result in results}, {"passed"})
        return {result["backend"] for result in results}

    def assert_stands_alone(self, prefix):
        """It runs every backend, and the loader looks for nothing in the checkout or the build."""
        with tempfile.TemporaryDirectory() as logs:
            trace = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": f"{logs}/ld"}
            found = self.backends(prefix / "bin/gpukit-bench", env=trace)
            log = "".join(path.read_text() for path in Path(logs).iterdir())
        self.assertEqual(found, self.backends(BUILD / "bin/gpukit-bench"))
        self.assertIn(str(prefix), log)
        self.assertNotIn(f"{BUILD}/", log)
        self.assertNotIn(f"{ROOT}/", log)

    def test_an_install_runs_after_it_is_moved(self):
        prefix = self.install_and_move()
        self.assert_stands_alone(prefix)
        worker = min(prefix.glob("bin/gpukit-worker-*"))
        case = f"fill.value/{worker.name.split('-')[-1]}/f32/8/plain"
        done = self.command(prefix / "bin/gpukit-bench", "run", "--program", "kokkos", worker,
                            "--dry-run", "--", "--no-time", "--case", case)
        self.assertIn("kernel/", done.stdout)
        for part in ["share/gpukit/configs/quick.json", "share/gpukit/configs/schemas",
                     "share/bash-completion/completions/gpukit-bench"]:
            self.assertTrue((prefix / part).exists(), part)
        self.assertTrue((prefix / "include/gpukit/reference/tally.hpp").exists())
        self.assertFalse([*prefix.rglob("trial.hpp"), *prefix.glob("include/**/nvml.hpp")])

    def test_the_archive_runs_where_it_is_unpacked(self):
        self.command("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir / "made")
        [archive] = (self.dir / "made").glob("*.tar.gz")
        with tarfile.open(archive) as contents:
            contents.extractall(self.dir / "unpacked")
        shutil.rmtree(self.dir / "made")
        [prefix] = (self.dir / "unpacked").iterdir()
        self.assert_stands_alone(prefix)

    def test_the_examples_of_the_docs_build_against_the_package(self):
        prefix = self.install_and_move()
        self.write("saxpy.cpp", first_block("kernels.md", "cpp"))
        self.write("library.cpp", first_block("array-library.md", "cpp"))
        self.write("CMakeLists.txt", first_block("kernels.md", "cmake")
                   + "add_executable(library library.cpp)\n"
                   + "target_link_libraries(library PRIVATE gpukit::array)\n"
                   + f'add_subdirectory("{prefix}/share/gpukit/examples" examples)\n'
                   + "set_target_properties(example_worker PROPERTIES UNITY_BUILD ON)\n")
        prefixes = [str(prefix), cached("CMAKE_PREFIX_PATH"), cached("GPUKIT_UNPACKED_PREFIX")]
        self.command("cmake", "-B", "out", "-DCMAKE_BUILD_TYPE=None",
                     f"-DCMAKE_PREFIX_PATH={';'.join(prefixes)}",
                     f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}",
                     f"-DKokkos_DIR={cached('Kokkos_DIR')}")
        self.command("cmake", "--build", "out", "--parallel", "2")

        self.command(self.dir / "out/library")
        done = self.command(prefix / "bin/gpukit-bench", "run", "--worker", "out/my_worker",
                            "--workload", "example.saxpy", "--shape", "1000", "--rounds", "1",
                            "-o", "-")
        results = json.loads(done.stdout)["results"]
        self.assertTrue(results)
        for result in results:
            self.assertEqual(result["status"], "passed")
            self.assertGreaterEqual(result["validation"]["checked"], 1000)
            self.assertGreater(result["timing"]["median_s"], 0)

        # The worker is found in its build tree, under a name of its own.
        done = self.command(prefix / "bin/gpukit-bench", "validate", "--worker", "out/examples",
                            "--workload", "example.*", "--shape", "100,9x10x11", "--no-search",
                            "-o", "-")
        passed = {r["workload"] for r in json.loads(done.stdout)["results"]
                  if r["status"] == "passed"}
        self.assertEqual(passed, {f"example.{path.stem}"
                                  for path in (ROOT / "docs/examples/kernels").glob("*.cpp")})
