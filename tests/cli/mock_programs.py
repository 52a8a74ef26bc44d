"""Scripted stand-ins for programs that know nothing of gpukit."""

import json
import shlex
import struct
import sys

KOKKOS_PRELUDE = """
import ctypes, os, struct, sys
tool = ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"])
tool.kokkosp_init_library(0, ctypes.c_uint64(20211015), 0, None)

class Space(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char * 64)]

def kernel(label, kind="for", body=lambda: None, device=0):
    ticket = ctypes.c_uint64()
    getattr(tool, f"kokkosp_begin_parallel_{kind}")(label, device, ctypes.byref(ticket))
    body()
    getattr(tool, f"kokkosp_end_parallel_{kind}")(ticket)

def allocate(label, address, size, space=b"Host"):
    tool.kokkosp_allocate_data(Space(space), label, ctypes.c_void_p(address), ctypes.c_uint64(size))

def view(label, count, kind=ctypes.c_double):
    data = (kind * count)()
    allocate(label, ctypes.addressof(data), ctypes.sizeof(data))
    return data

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


def kokkos_with_times(path, *ranks, host=0):
    """Fills in the tool's tables itself. Each rank is {id: (calls, nanoseconds in all)}."""
    activities = ["kernel", "region", "copy", "allocate", "fence"]
    tables = b""
    for rank, parts in enumerate(ranks):
        counted = host + sum(nanoseconds for _, nanoseconds in parts.values())
        table = struct.pack("7Q", rank + 1, 1, 1, len(parts), counted, 0, 1)
        for order, (id, (calls, nanoseconds)) in enumerate(parts.items()):
            family, _, label = id.partition("/")
            table += struct.pack("3Q2I224s2Q56x", order + 1, calls, nanoseconds,
                                 activities.index(family), len(label), label.encode(), order, calls)
        tables = tables.ljust(rank * (56 + 4096 * 328), b"\0") + table
    path.with_suffix(".table").write_bytes(tables)
    return script(path, '[ -n "$GPUKIT_ORDERS" ] || echo "$0" >> runs\n'
                        'cat "$0.table" 1<> "$GPUKIT_LABEL_TABLE"')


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
