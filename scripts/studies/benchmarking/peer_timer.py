"""Times one operation in NumPy and in PyTorch, for each line of JSON on stdin.

It runs under the Python that has them, and imports nothing else of this folder.
"""

import importlib
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

np: Any = importlib.import_module("numpy")
torch: Any = importlib.import_module("torch")

Call = Callable[[], object]

DTYPES = {"f32": "float32", "f64": "float64", "i32": "int32", "i64": "int64", "u8": "uint8",
          "c128": "complex128", "bool": "bool"}
# As in lib/workloads: a function's speed can depend on its arguments.
ARGUMENTS = {"sin": (-10, 10), "exp": (-20, 20), "log": (0.001, 10), "sqrt": (0.001, 10)}
HUGE_PAGE = 2 << 20
SAMPLE_S = 5e-4
LEAST_SAMPLES = 3

random = np.random.Generator(np.random.SFC64(1))


def empty(shape: list[int], dtype: str) -> Any:
    """Aligned, touched and on huge pages, as gpukit's operands are."""
    size = math.prod(shape) * np.dtype(DTYPES[dtype]).itemsize
    memory = np.empty(size + 2 * HUGE_PAGE, "uint8")
    start = -memory.ctypes.data % HUGE_PAGE
    memory[start:start + size] = 0
    return memory[start:start + size].view(DTYPES[dtype]).reshape(shape)


def drawn(shape: list[int], dtype: str, bounds: tuple[float, float]) -> Any:
    array = empty(shape, dtype)
    flat = array.reshape(-1)
    period = random.uniform(*(bounds if dtype[0] in "fc" else (0, 100)), min(flat.size, 1 << 20))
    for start in range(0, flat.size, period.size):
        flat[start:start + period.size] = period[:flat.size - start]
    return array


def calls_of(name: str, dtype: str, shape: list[int], dim: int | None) -> tuple[Call, Call]:
    """NumPy's call and PyTorch's, on the same memory. Only `all` allocates, as gpukit's does."""
    tensor = torch.from_numpy
    x = drawn(shape, dtype, ARGUMENTS.get(name, (-1, 1)))
    tx = tensor(x)
    if name in ("sum", "max", "argmax"):
        kind = "i64" if name == "argmax" or dtype == "i32" else dtype
        out = empty([] if dim is None else shape[:dim] + shape[dim + 1:], kind)
        ours = {"sum": np.add.reduce, "max": np.maximum.reduce, "argmax": np.ndarray.argmax}[name]
        theirs = {"sum": torch.sum, "max": torch.amax, "argmax": torch.argmax}[name]
        return partial(ours, x, dim, out=out), partial(theirs, tx, dim or 0, out=tensor(out))
    if name == "dot":
        y = drawn(shape, dtype, (-1, 1))
        return partial(np.dot, x, y), partial(torch.dot, tx, tensor(y))
    if name == "all":
        mask = empty(shape, "bool")
        tmask = tensor(mask)
        return (lambda: np.greater(x, 0, out=mask).nonzero(),
                lambda: torch.gt(tx, 0, out=tmask).nonzero())
    if name == "uniform":
        return partial(random.random, dtype=x.dtype, out=x), tx.uniform_
    if name == "normal":
        return partial(random.standard_normal, dtype=x.dtype, out=x), tx.normal_
    if name == "transpose":
        out = empty(shape[::-1], dtype)
        return partial(np.copyto, out, x.T), partial(tensor(out).copy_, tx.t())
    out = empty(shape, dtype)
    if name == "cumsum":
        return (partial(np.add.accumulate, x, dim or 0, out=out),
                partial(torch.cumsum, tx, dim or 0, out=tensor(out)))
    inputs = [x, drawn(shape, dtype, (-1, 1))] if name == "add" else [x]
    return (partial(getattr(np, name), *inputs, out=out),
            partial(getattr(torch, name), *map(tensor, inputs), out=tensor(out)))


def seconds_of(call: Call, budget_s: float) -> float:
    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) / calls

    end = time.perf_counter() + budget_s
    first = sample(1)
    if first > budget_s:  # A call this long needs no warming up.
        return min(first, sample(1))
    batch = math.ceil(SAMPLE_S / sample(1))
    samples: list[float] = []
    while len(samples) < LEAST_SAMPLES or time.perf_counter() < end:
        samples.append(sample(batch))
    return statistics.median(samples)


def answer(name: str, dtype: str, shape: list[int], dim: int | None,
           budget_s: float) -> dict[str, float]:
    """Each time is less that of the same call on one element, which is Python's share and more."""
    calls = zip(calls_of(name, dtype, shape, dim), calls_of(name, dtype, [1] * len(shape), dim))
    return {peer: max(seconds_of(call, budget_s) - seconds_of(bare, 4 * SAMPLE_S), 0)
            for peer, (call, bare) in zip(("NumPy", "PyTorch"), calls)}


if __name__ == "__main__":
    print(json.dumps(f"NumPy {np.__version__} and PyTorch {torch.__version__}"), flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(**json.loads(line))), flush=True)
