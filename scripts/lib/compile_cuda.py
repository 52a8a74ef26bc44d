"""Compiles every Kokkos source and CUDA header with nvcc, without a GPU or a CUDA Kokkos.

Debian's OpenMP Kokkos ships the CUDA headers too, so an overlay of its five generated headers turns
CUDA on. That compiles the device code; it cannot link it.
"""

import argparse
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compile_commands import preprocessor_flags

CUDA_HEADERS = Path(__file__).resolve().parents[2] / "lib/array/cuda"

NVCC = ["nvcc", "-std=c++20", "-x", "cu", "-arch=sm_90", "--extended-lambda",
        "--expt-relaxed-constexpr", "-Xcompiler", "-fopenmp", "--Ofast-compile=max",
        "--Werror", "cross-execution-space-call", "-o", "/dev/null"]

OVERLAY = {
    "KokkosCore_config.h": ["#define KOKKOS_ENABLE_CUDA", "#define KOKKOS_ENABLE_CUDA_LAMBDA",
                            "#define KOKKOS_ARCH_HOPPER", "#define KOKKOS_ARCH_HOPPER90",
                            "#define KOKKOS_IMPL_ARCH_NVIDIA_GPU 90"],
    "KokkosCore_Config_DeclareBackend.hpp": ["#include <decl/Kokkos_Declare_CUDA.hpp>"],
    "KokkosCore_Config_FwdBackend.hpp": ["#include <fwd/Kokkos_Fwd_CUDA.hpp>"],
    "KokkosCore_Config_SetupBackend.hpp": ["#include <setup/Kokkos_Setup_Cuda.hpp>"],
    "desul/atomics/Config.hpp": ["#define DESUL_ATOMICS_ENABLE_CUDA"],
}


def write_overlay(headers: Path, overlay: Path) -> None:
    for name, lines in OVERLAY.items():
        (overlay / name).parent.mkdir(parents=True, exist_ok=True)
        (overlay / name).write_text("\n".join([(headers / name).read_text(), *lines, ""]))


def kokkos_headers(flags: list[str]) -> Path | None:
    return next((Path(flag) for flag in flags if flag.endswith("/include/kokkos")), None)


def compiles(source: Path, flags: list[str]) -> bool:
    # One of nvcc's two passes shows that a header compiles alone.
    what = ["-ptx", "-include", source, "/dev/null"] if source.suffix == ".hpp" else ["-c", source]
    done = subprocess.run([*NVCC, *flags, *map(str, what)], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True)
    # A host function called from device code is only a warning, and then a crash on the card.
    passed = done.returncode == 0 and not re.search(r"calling a .*__host__ function", done.stdout)
    print(f"{done.stdout}nvcc {source.parent.name}/{source.name}: {'ok' if passed else 'FAILED'}",
          flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a default build, with the tests")
    parser.add_argument("jobs", type=int)
    parser.add_argument("only", type=Path, nargs="*", help="compile just these sources")
    args = parser.parse_args()

    wanted = {source.resolve() for source in args.only}
    overlay = args.build / "cuda-overlay"
    sources = {}
    for source, flags in preprocessor_flags(args.build, "first-kokkos").items():
        headers = kokkos_headers(flags)
        if headers:
            write_overlay(headers, overlay)
            sources[source] = [f"-isystem={overlay}", *flags]
    if not sources:
        sys.exit(f"No source of {args.build} is compiled with the packaged OpenMP Kokkos.")
    sources |= dict.fromkeys(sorted(CUDA_HEADERS.glob("*.hpp")), next(iter(sources.values())))
    sources = {source: flags for source, flags in sources.items() if source in wanted or not wanted}
    if wanted - sources.keys():
        sys.exit(f"Not a Kokkos source of {args.build}: {min(wanted - sources.keys())}")
    with ThreadPoolExecutor(args.jobs) as pool:
        return 0 if all(list(pool.map(compiles, sources, sources.values()))) else 1


if __name__ == "__main__":
    sys.exit(main())
