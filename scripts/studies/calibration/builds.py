"""Builds what some experiments compare, against the installed package as a user would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
LIBRARY = HERE.parents[2] / "lib/workloads"

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(calibration CXX)
find_package(gpukit REQUIRED)
file(GLOB workloads workloads/*.cpp)
gpukit_add_worker(gpukit-worker-rebuilt padding.cpp ${workloads})
target_include_directories(gpukit-worker-rebuilt PRIVATE include)
set_target_properties(gpukit-worker-rebuilt PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
set_source_files_properties(padding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(ten_kernels ten_kernels.cpp)
target_compile_features(ten_kernels PRIVATE cxx_std_20)
target_link_libraries(ten_kernels PRIVATE Kokkos::kokkos gpukit::stable_layout)
"""

# Bytes of padding in front of the workloads, and statements of an unrelated function in each file.
PLACEMENTS = [(0, 0), (16, 0), (48, 0), (1040, 0), (0, 3), (32, 11)]


def cmake(*arguments: object) -> None:
    done = subprocess.run(["cmake", *map(str, arguments)], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"cmake {arguments[0]} failed:\n{done.stdout[-4000:]}")


def update(path: Path, text: str) -> None:
    """Leaves a file alone if it is right, so that it is not compiled again."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def unrelated_function(name: str, statements: int) -> str:
    body = "".join(f"x = x * {2 * step + 3} + 1; " for step in range(statements))
    return f"void unrelated_{name}(volatile unsigned& x) {{ {body}}}\n" if statements else ""


def cache_of(package: Path) -> dict[str, str]:
    """Empty for an install prefix."""
    path = package / "CMakeCache.txt"
    return dict(re.findall(r"^(\w+):\w+=(.+)$", path.read_text() if path.exists() else "", re.M))


def kokkos_folders(package: Path) -> list[str | None]:
    """None stands for the Kokkos that CMake finds."""
    cache = cache_of(package)
    return [cache.get("Kokkos_DIR"), *filter(None, [cache.get("GPUKIT_SECOND_KOKKOS")])]


def built_proxy(folder: Path) -> Path:
    subprocess.run([os.environ.get("CXX", "c++"), "-std=c++20", "-O1", HERE / "proxy.cpp", "-o",
                    folder / "proxy"], check=True)
    return folder / "proxy"


class Builder:
    """`package` is a build tree or an install prefix. `sources` are globs over workloads' files."""

    def __init__(self, package: Path, folder: Path, sources: list[str], kokkos: str | None) -> None:
        self.folder = folder
        self.sources = sorted({path for glob in sources for part in ("arrays", "idioms")
                               for path in (LIBRARY / part).glob(glob + ".cpp")})
        shutil.rmtree(folder / "workloads", ignore_errors=True)
        (folder / "workloads").mkdir(parents=True)
        # The package does not hold these headers.
        shutil.copytree(LIBRARY.parent, folder / "include", dirs_exist_ok=True)
        update(folder / "CMakeLists.txt", PROJECT)
        update(folder / "ten_kernels.cpp", (HERE / "ten_kernels.cpp").read_text())
        self.place(0, 0)

        cache = cache_of(package)
        if cache:
            cmake("--install", package, "--prefix", folder / "package")
            package = folder / "package"
        if kokkos:
            cache["Kokkos_DIR"] = kokkos
        prefixes = [str(package), cache.get("CMAKE_PREFIX_PATH"),
                    cache.get("GPUKIT_UNPACKED_PREFIX")]
        cmake("-S", folder, "-B", folder / "build", "-DCMAKE_BUILD_TYPE=Release",
              "-DCMAKE_PREFIX_PATH=" + ";".join(filter(None, prefixes)),
              *(f"-D{name}={cache[name]}"
                for name in ("CMAKE_CXX_COMPILER", "Kokkos_DIR", "GPUKIT_ARCH") if name in cache))

    def place(self, padding: int, statements: int) -> None:
        # The linker puts this section before all ordinary code, whatever the order of the objects.
        update(self.folder / "padding.cpp",
               f'asm(".pushsection .text.unlikely; .fill {padding}; .popsection");\n')
        for source in self.sources:
            update(self.folder / "workloads" / source.name,
                   unrelated_function(source.stem, statements) + source.read_text())

    def build(self, target: str, name: str) -> Path:
        cmake("--build", self.folder / "build", "--target", target)
        (self.folder / name).mkdir(exist_ok=True)
        return Path(shutil.copy(self.folder / "build" / target, self.folder / name))

    def worker(self, placement: int) -> Path:
        """The same workloads, with their code in one of `PLACEMENTS`."""
        self.place(*PLACEMENTS[placement])
        return self.build("gpukit-worker-rebuilt", "placed")
