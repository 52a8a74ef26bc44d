"""Compiles every Kokkos source for CUDA, HIP or SYCL, without a GPU or a Kokkos built for one.

Debian's OpenMP Kokkos ships every backend's headers, so an overlay of its five generated headers
turns one on. That compiles the device code; it cannot link it.
"""

import argparse
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from compile_commands import preprocessor_flags

ROOT = Path(__file__).resolve().parents[2]
CUDA_HEADERS = ROOT / "lib/gpukit/array/cuda"


@dataclass
class Backend:
    spelling: str  # As in the name of Kokkos's set-up header.
    command: list[str]
    definitions: list[str]


BACKENDS = {
    "cuda": Backend(
        "Cuda",
        ["nvcc", "-x", "cu", "-arch=sm_90", "--extended-lambda", "--expt-relaxed-constexpr",
         "-Xcompiler", "-fopenmp", "--Ofast-compile=max", "--Werror", "cross-execution-space-call"],
        ["ENABLE_CUDA_LAMBDA", "ARCH_HOPPER", "ARCH_HOPPER90", "IMPL_ARCH_NVIDIA_GPU 90"]),
    "hip": Backend(
        "HIP",
        ["hipcc", "--offload-arch=gfx90a", "--cuda-device-only", "-emit-llvm", "-O0"],
        ["ARCH_AMD_GFX90A", 'ARCH_AMD_GPU "gfx90a"']),
    "sycl": Backend(
        "SYCL",
        ["icpx", "-fsycl", "-fsycl-device-only", "-fsycl-unnamed-lambda", "-fp-model=precise",
         "-DDESUL_SYCL_DEVICE_GLOBAL_SUPPORTED", "-O0"],
        ["IMPL_SYCL_DEVICE_GLOBAL_SUPPORTED"]),
}


def keep_halves_as_floats(headers: Path, overlay: Path) -> None:
    """Debian 12's HIP lacks the 16-bit reals that Kokkos 5 expects."""
    (overlay / "HIP").mkdir(exist_ok=True)
    for half in headers.glob("HIP/*_Half_*.hpp"):
        (overlay / "HIP" / half.name).write_text("")
    with open(overlay / "KokkosCore_Config_SetupBackend.hpp", "a") as setup:
        setup.write("#undef KOKKOS_IMPL_HALF_TYPE_DEFINED\n#undef KOKKOS_IMPL_BHALF_TYPE_DEFINED\n")


def write_overlay(backend: Backend, headers: Path, overlay: Path) -> None:
    name = backend.spelling.upper()
    added = {
        "KokkosCore_config.h": [f"#define KOKKOS_{definition}"
                                for definition in [f"ENABLE_{name}", *backend.definitions]],
        "KokkosCore_Config_DeclareBackend.hpp": [f"#include <decl/Kokkos_Declare_{name}.hpp>"],
        "KokkosCore_Config_FwdBackend.hpp": [f"#include <fwd/Kokkos_Fwd_{name}.hpp>"],
        "KokkosCore_Config_SetupBackend.hpp": [
            f"#include <setup/Kokkos_Setup_{backend.spelling}.hpp>"],
        "desul/atomics/Config.hpp": [f"#define DESUL_ATOMICS_ENABLE_{name}"],
    }
    for header, lines in added.items():
        text = (headers / header).read_text()
        if name != "CUDA":
            # These compilers may have no OpenMP of their own.
            text = text.replace("OPENMP", "SERIAL")
        (overlay / header).parent.mkdir(parents=True, exist_ok=True)
        (overlay / header).write_text("\n".join([text, *lines, ""]))
    if name == "HIP":
        keep_halves_as_floats(headers, overlay)


def kokkos_headers(flags: list[str]) -> Path | None:
    return next((Path(flag) for flag in flags if flag.endswith("/include/kokkos")), None)


def in_batches(sources: dict[Path, list[str]], overlay: Path, size: int) -> dict[Path, list[str]]:
    """Joins the sources of each folder, since Kokkos's headers are much of the work."""
    joined = {}
    for folder in sorted({source.parent for source in sources}):
        members = [source for source in sources if source.parent == folder]
        for first in range(0, len(members), size):
            path = overlay / f"{folder.parent.name}-{folder.name}-{first // size}.cpp"
            path.write_text("".join(f'#include "{source}"\n'
                                    for source in members[first:first + size]))
            joined[path] = sources[members[0]]
    return joined


def compiles(backend: Backend, source: Path, flags: list[str]) -> bool:
    # One of nvcc's two passes shows that a header compiles alone.
    what = ["-ptx", "-include", source, "/dev/null"] if source.suffix == ".hpp" else ["-c", source]
    done = subprocess.run(
        [*backend.command, "-std=c++20", "-o", "/dev/null", *flags, *map(str, what)],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    # To nvcc, a host function called from device code is only a warning, and then a crash.
    passed = done.returncode == 0 and not re.search(r"calling a .*__host__ function", done.stdout)
    print(f"{done.stdout}{backend.command[0]} {source.parent.name}/{source.name}: "
          f"{'ok' if passed else 'FAILED'}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=BACKENDS)
    parser.add_argument("build", type=Path, help="a default build, configured with the tests")
    parser.add_argument("jobs", type=int)
    parser.add_argument("only", type=Path, nargs="*", help="compile just these sources")
    args = parser.parse_args()

    backend = BACKENDS[args.backend]
    wanted = {source.resolve() for source in args.only}
    overlay = args.build / f"{args.backend}-overlay"
    sources = {}
    for source, flags in preprocessor_flags(args.build, "first-kokkos").items():
        headers = kokkos_headers(flags)
        if headers:
            write_overlay(backend, headers, overlay)
            sources[source] = ["-isystem", str(overlay), *flags]
    if not sources:
        sys.exit(f"No source of {args.build} is compiled with the packaged OpenMP Kokkos.")
    # These are whole programs, and only for a host's backends.
    for program in "tests/application/application.cpp", "scripts/studies/benchmarking/eigen.cpp":
        sources.pop(ROOT / program, None)
    if args.backend == "cuda":
        sources |= dict.fromkeys(sorted(CUDA_HEADERS.glob("*.hpp")), next(iter(sources.values())))
    if args.backend == "hip":
        # It times the host, and Google Benchmark's header crashes Debian 12's hipcc.
        sources.pop(ROOT / "scripts/studies/benchmarking/agreement.cpp", None)
    sources = {source: flags for source, flags in sources.items() if source in wanted or not wanted}
    if wanted - sources.keys():
        sys.exit(f"Not a Kokkos source of {args.build}: {min(wanted - sources.keys())}")
    alone = {source: flags for source, flags in sources.items() if source.suffix == ".hpp"}
    # nvcc needs much memory for its kernels.
    sources = in_batches({source: sources[source] for source in sources if source not in alone},
                         overlay, 6 if args.backend == "cuda" else len(sources)) | alone
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(partial(compiles, backend), sources, sources.values()))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
