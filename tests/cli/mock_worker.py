"""A scripted worker that speaks the protocol and computes nothing.

`MockWorker(folder, **script).path` is a program to give to `--worker` or `ab`. The script may set:

    backends   names; `cuda` is a GPU. Default: serial and openmp
    gpus       how many devices `cuda` sees; or `cards`, a list of their identities
    workloads  {name: traffic}. Default: WORKLOADS
    ceilings   {kernel: bytes a second}, offered as `ceiling.read`, `write` and `mixed`
    compute    flops a second of `ceiling.compute`
    peak       the rated bandwidth of `cuda`
    shapes     the default shape of every workload, and that on a GPU
    bandwidth  bytes a second of every other case
    slowdown   {glob: factor on the time}
    noise      relative spread of the time between requests
    faults     {glob: action}; see `misbehave`. With `@timed` it spares the round that checks
    at_start   an action before the catalogue is sent, and `at_exit` one after the last request
    unchecked  globs of the cases with no reference. Asked for no check, they claim to pass
    flops      for each element
    revision   of every workload
    debug      whether it claims to be a debug build

Globs are over case ids. `events()` gives what its processes did.
"""

import fnmatch
import json
import math
import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

WORKLOADS = {"alloc.zeros": "write", "fill.value": "write", "transform.scale": "mixed",
             "reduce.sum": "read"}
CACHES = [{"level": 1, "bytes": 32 << 10}, {"level": 2, "bytes": 1 << 20}]
DTYPE_BYTES = {"f32": 4, "f64": 8, "i32": 4, "i64": 8}
MISMATCH = {"check": "value", "index": 7, "got": "1", "expected": "2", "tolerance": 0}


class MockWorker:
    def __init__(self, folder, name="gpukit-worker-mock", **script):
        self.path = Path(folder) / name
        self.log = Path(folder) / f"{name}.log"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(
            f"#!{sys.executable} -SB\nimport sys\n"
            f"sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})\n"
            f"import mock_worker\nmock_worker.Server({script!r}, {str(self.log)!r}).serve()\n")
        self.path.chmod(0o755)

    def events(self, kind=None):
        """Each has `event` (`start`, `request`, `hang`, `suspend` or `exit`) and `pid`."""
        lines = self.log.read_text().split("\n")[:-1] if self.log.exists() else []
        return [event for event in map(json.loads, lines) if kind in (None, event["event"])]

    def rounds(self):
        """The requests that begin a round, and not its later turns."""
        return [event for event in self.events("request") if event["request"]["turn"] <= 1]


class Server:
    def __init__(self, script, log):
        self.script = script
        self.log = log
        self.flags = dict(zip(sys.argv[1::2], sys.argv[2::2]))
        self.channel = socket.socket(fileno=int(self.flags["--serve"]))
        self.threads = int(self.flags.get("--threads", 2))
        self.traffic = dict(script.get("workloads", WORKLOADS))
        if "ceilings" in script:
            self.traffic.update({f"ceiling.{kind}": kind for kind in ("read", "write", "mixed")})
        if "compute" in script:
            self.traffic["ceiling.compute"] = "mixed"

    def record(self, event, **facts):
        with open(self.log, "a") as log:
            log.write(json.dumps({"event": event, "pid": os.getpid(), **facts}) + "\n")

    def send(self, kind, message, protocol=2):
        self.channel.sendall(json.dumps({"protocol": protocol, kind: message}).encode() + b"\n")

    def serve(self):
        self.record("start", flags=self.flags, cpus=sorted(os.sched_getaffinity(0)),
                    openmp={key: value for key, value in os.environ.items()
                            if key.startswith("OMP_")})
        self.misbehave(self.script.get("at_start"), {})
        self.send("catalogue", {"worker": self.describe_worker(),
                                "workloads": list(map(self.describe_workload, self.traffic))})
        for line in self.channel.makefile():
            request = json.loads(line)["request"]
            self.record("request", id=request["case"]["id"], request=request)
            outcome = self.answer(request)
            action, _, when = self.lookup("faults", outcome["id"], "").partition("@")
            if not (when and request["check"]):
                self.misbehave(action, outcome)
            self.send("outcome", outcome)
        self.record("exit")
        self.misbehave(self.script.get("at_exit"), {})

    def lookup(self, table, case_id, default):
        matches = [value for glob, value in self.script.get(table, {}).items()
                   if fnmatch.fnmatchcase(case_id, glob)]
        return matches[-1] if matches else default

    def describe_worker(self):
        backends = [{"name": name, "execution_space": name, "takes_threads": name == "openmp",
                     "concurrency": self.threads if name == "openmp" else 1, "caches": CACHES,
                     "is_gpu": name == "cuda", "memory_bytes": 1 << 34, "device_name": "Mock"}
                    for name in self.script.get("backends", ["serial", "openmp"])]
        for backend in backends:
            if backend["is_gpu"]:
                cards = self.script.get("cards") or [
                    f"GPU-{card}" for card in range(self.script.get("gpus", 1))]
                backend.update(device_count=len(cards), visible_uuids=cards,
                               device_uuid=cards[int(self.flags.get("--device", 0))],
                               peak_bytes_per_second=self.script.get("peak"))
        return {"gpukit_version": "2.0.0", "kokkos_version": "0.0.0", "compiler": "mock",
                "debug_build": self.script.get("debug", False), "backends": backends,
                "simd_targets": ["avx2", "scalar"]}

    def describe_workload(self, name):
        family = name.split(".")[0]
        workload = {"name": name, "description": "A mock", "dtypes": list(DTYPE_BYTES),
                    "role": family if family in ("fault", "ceiling") else "workload",
                    "variants": ["plain", "tuned"], "layouts": ["contiguous", "pitched"],
                    "fresh_process": family == "alloc", "revision": self.script.get("revision", 1)}
        if "shapes" in self.script:
            workload["default_shape"], workload["gpu_shape"] = self.script["shapes"]
        if family == "ceiling":
            kernels = list(self.script["ceilings"])
            workload["params"] = [{"name": "kernel", "kind": "choice", "default": kernels[0],
                                   "choices": kernels}]
        return workload

    def answer(self, request):
        case = request["case"]
        elements = math.prod(case["shape"])
        traffic = self.traffic[case["workload"]]
        size = elements * DTYPE_BYTES[case["dtype"]] * (2 if traffic == "mixed" else 1)
        outcome = {"id": case["id"], "status": "passed", "bytes": size,
                   "execution": {"memory_space": "Host", "working_set_bytes": size,
                                 "threads": self.threads if case["backend"] == "openmp" else 1,
                                 "traffic": traffic}}
        if "flops" in self.script and not fnmatch.fnmatchcase(case["workload"], "ceiling.[rwm]*"):
            outcome["flops"] = elements * self.script["flops"]
            outcome["execution"]["flop_dtype"] = case["dtype"]
        if request["check"] and any(fnmatch.fnmatchcase(case["id"], glob)
                                    for glob in self.script.get("unchecked", [])):
            outcome["status"] = "unchecked"
        elif request["check"] or request["check_timed"]:
            outcome["validation"] = {"checked": elements, "mismatches": 0, "max_error": 0,
                                     "tolerance": 0, "unit": "exact"}
        if request.get("sampling"):
            bandwidth = (self.script["ceilings"][case["params"]["kernel"]]
                         if case["workload"].startswith("ceiling.")
                         else self.script.get("bandwidth", 1e10))
            seconds = max(size, 1) / bandwidth * self.lookup("slowdown", case["id"], 1)
            if case["workload"] == "ceiling.compute":
                seconds = outcome["flops"] / self.script["compute"]
            seconds *= random.lognormvariate(0, self.script.get("noise", 0))
            outcome["round"] = {"samples_s": [seconds * 0.999, seconds, seconds * 1.001]}
        return outcome

    def misbehave(self, action, outcome):
        if action in ("kill", "segv", "ill"):
            print("last words \x1b[31m<b>", file=sys.stderr, flush=True)
            os.kill(os.getpid(), getattr(signal, "SIG" + action.upper()))
        elif action == "exit":
            sys.exit("libmock.so.1: cannot open shared object file")
        elif action == "hang":
            self.hang()
        elif action == "suspend":
            self.record("suspend")
            os.kill(os.getppid(), signal.SIGSTOP)
            os.kill(os.getpid(), signal.SIGSTOP)
        elif action == "refuse":
            sys.exit("error: OMP_DYNAMIC=true lets OpenMP choose the team")
        elif action == "garbage":
            self.channel.sendall(b"\x00\xff\xfe no JSON")
            self.hang()
        elif action == "bad_json":
            self.channel.sendall(b'{"protocol": 2, "outcome": \n')
        elif action == "half_line":
            self.channel.sendall(b'{"protocol": 2, "outc')
            sys.exit(0)
        elif action == "endless_line":
            while True:
                self.channel.sendall(b"{" * (1 << 20))
        elif action == "newer":
            self.send("catalogue", {}, protocol=99)
        elif action == "chatter":
            for stream in (sys.stdout, sys.stderr):
                print("chatter\n" * 100_000, file=stream, flush=True)
        elif action:
            self.spoil(action, outcome)

    @staticmethod
    def spoil(action, outcome):
        if action == "other_id":
            outcome["id"] += "/other"
        elif action == "no_check":
            outcome.pop("validation", None)
        elif action == "untimed":
            outcome.pop("round", None)
        elif action == "steal":
            outcome["warnings"] = [{"code": "cpu_steal", "message": "The hypervisor took time."}]
        else:
            outcome.update(status=action, message=f"planted {action}", round=None)
            if action == "wrong":
                outcome["validation"] = {"checked": 8, "mismatches": 1, "first_mismatch": MISMATCH}

    def hang(self):
        """Deaf to every signal that can be ignored, and with a child of its own."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        self.record("hang", child=subprocess.Popen(["sleep", "600"]).pid)
        time.sleep(600)
