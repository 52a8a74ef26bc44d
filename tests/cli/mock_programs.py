"""Scripted stand-ins for programs that know nothing of gpukit."""

import json
import shlex
import struct
import sys

KOKKOS_PRELUDE = """
import ctypes, os, struct, sys
tool = ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"])
tool.kokkosp_init_library(0, ctypes.c_uint64(20211015), 0, None)

def kernel(label, kind="for"):
    ticket = ctypes.c_uint64()
    getattr(tool, f"kokkosp_begin_parallel_{kind}")(label, 0, ctypes.byref(ticket))
    getattr(tool, f"kokkosp_end_parallel_{kind}")(ticket)

push, pop = tool.kokkosp_push_profile_region, tool.kokkosp_pop_profile_region
finalize = tool.kokkosp_finalize_library
"""


def script(path, text, interpreter="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{interpreter}\n{text}\n")
    path.chmod(0o755)
    return path


def kokkos_caller(path, python):
    """Loads the real tool, and calls it as Kokkos would."""
    return script(path, KOKKOS_PRELUDE + python, f"{sys.executable} -SB")


def kokkos_with_times(path, kernels):
    """Fills in the tool's table itself, from {label: (calls, nanoseconds in all)}."""
    table = struct.pack("3Q", 1, 1, len(kernels))
    for number, (label, (calls, nanoseconds)) in enumerate(kernels.items()):
        table += struct.pack("3Q2I224s", number + 1, calls, nanoseconds, 0, len(label),
                             label.encode())
    path.with_suffix(".table").write_bytes(table)
    return script(path, 'echo "$0" >> runs; cat "$0.table" 1<> "$GPUKIT_LABEL_TABLE"')


def gbench_with_times(path, benchmarks, banner=""):
    """Takes Google Benchmark's flags. A benchmark is its nanoseconds, or a shell command."""
    branches = ""
    for name, action in benchmarks.items():
        if not isinstance(action, str):
            row = {"name": name, "run_type": "iteration", "real_time": action, "time_unit": "ns",
                   "iterations": 9, "items_per_second": 1e9 / action}
            text = json.dumps({"context": {}, "benchmarks": [row]})
            action = f'printf %s {shlex.quote(text)} > "$out"'
        branches += f"{shlex.quote(f'^{name}$')}) {action};;\n"
    return script(path, f"""{banner}
for word; do case $word in
  --benchmark_filter=*) filter=${{word#*=}};;
  --benchmark_out=*) out=${{word#*=}};;
esac; done
case $filter in
'') printf '%s\\n' {shlex.join(benchmarks)};;
{branches}*) echo "Failed to match any benchmarks against regex: $filter" >&2;;
esac""")
