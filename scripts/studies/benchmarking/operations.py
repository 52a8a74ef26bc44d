"""The operations that are compared with other libraries."""

import math
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .common import Failure, Json

ELEMENT_BYTES = {"f32": 4, "f64": 8, "i32": 4, "u8": 1, "c128": 16}


@dataclass(frozen=True)
class Operation:
    workload: str
    dtype: str = "f32"
    form: str = ""  # A vector, or else a `skinny` or a `square` matrix.
    dim: int | None = None

    def __str__(self) -> str:
        along = "" if self.dim is None else f" dim={self.dim}"
        return f"{self.workload} {self.dtype} {self.form}{along}".rstrip()

    def shape(self, size: str, cache_bytes: int) -> list[int]:
        count = (4 * cache_bytes // ELEMENT_BYTES[self.dtype] if size == "4llc"
                 else 1 << int(size.removeprefix("2^")))
        return {"": [count], "skinny": [count // 8, 8],
                "square": [math.isqrt(count)] * 2}[self.form]

    def entry(self, shape: list[int]) -> Json:
        return {"workload": self.workload, "dtype": self.dtype, "variant": "tuned",
                "shape": "x".join(map(str, shape)),
                "params": {} if self.dim is None else {"dim": self.dim}}


FOLDS = ["reduce.sum", "reduce.max", "reduce.argmax", "scan.sum"]
OPERATIONS = [
    *(Operation(f"transform.{name}", dtype)
      for name in ("sin", "exp", "log", "sqrt") for dtype in ("f32", "f64")),
    *(Operation("transform.add", dtype) for dtype in ("f32", "u8", "c128")),
    Operation("reduce.dot"),
    *(Operation("reduce.sum", dtype) for dtype in ("i32", "c128")),
    *(Operation(fold, "f32", form, dim) for fold in FOLDS
      for form, dim in (("", None), ("skinny", 0), ("skinny", 1), ("square", 0), ("square", 1))),
    Operation("find.all"),
    Operation("random.uniform"),
    Operation("random.normal"),
    Operation("local.transpose", form="square"),
]


def chosen(operations: list[Operation], only: str) -> list[Operation]:
    if found := [operation for operation in operations if fnmatchcase(str(operation), only)]:
        return found
    raise Failure(f"no operation matches '{only}'; one is '{operations[-1]}'")
