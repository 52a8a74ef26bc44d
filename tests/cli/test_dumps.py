"""NumPy agrees with the arrays that `validate --dump` writes."""

import numpy as np
from scipy import stats
from support import CliTest

DTYPES = {"f32": np.float32, "f64": np.float64, "i32": np.int32, "i64": np.int64, "i8": np.int8,
          "u8": np.uint8, "i16": np.int16, "u64": np.uint64, "c128": np.complex128}


def positions(case):
    return np.arange(np.prod(case["shape"])).reshape(case["shape"]).astype(DTYPES[case["dtype"]])


def constant(case, value):
    return np.full(case["shape"], value, DTYPES[case["dtype"]])


def axis(case):
    dim = case["params"]["dim"]
    return None if dim == "all" else dim


def wide(x):
    return x.astype(np.int64) if x.dtype == np.int32 else x


def scanned(case, x, operation):
    """The prefixes from the start value, of which an exclusive scan drops the last."""
    along = axis(case) or 0
    lines = x.ravel() if axis(case) is None else x
    lines = lines.astype(operation.reduce(lines).dtype)
    prefixes = operation.accumulate(np.insert(lines, 0, case["params"]["init"], along), along)
    return np.delete(prefixes, -1 if case["params"]["exclusive"] else 0, along).reshape(x.shape)


NUMPY = {
    "alloc.undef": lambda case, stored: stored,
    "alloc.zeros": lambda case: constant(case, 0),
    "alloc.ones": lambda case: constant(case, 1),
    "fill.value": lambda case: constant(case, case["params"]["value"]),
    "fill.iota": positions,
    "transform.scale": lambda case, x: case["params"]["alpha"] * x,
    "transform.square": lambda case, x: x * x,
    "transform.add": lambda case, x, y: x + y,
    "transform.triad": lambda case, x, y: x + case["params"]["alpha"] * y,
    "transform.fma": lambda case, x, y, z: x + y * z,
    "transform.broadcast": lambda case, x, column, row: x + column * row,
    "transform.increment": lambda case, x: x + 1,
    "transform.context": lambda case, x: x + positions(case),
    "transform.sin": lambda case, x: np.sin(x),
    "transform.exp": lambda case, x: np.exp(x),
    "transform.log": lambda case, x: np.log(x),
    "transform.sqrt": lambda case, x: np.sqrt(x),
    "reduce.sum": lambda case, x: x.sum(axis(case)),
    "reduce.prod": lambda case, x: x.prod(axis(case)),
    "reduce.mean": lambda case, x: x.mean(axis(case)),
    "reduce.dot": lambda case, x, y: (wide(x) * y).sum(axis(case)),
    "reduce.min": lambda case, x: x.min(axis(case)),
    "reduce.max": lambda case, x: x.max(axis(case)),
    "reduce.argmin": lambda case, x: x.argmin(axis(case)),
    "reduce.argmax": lambda case, x: x.argmax(axis(case)),
    "reduce.count": lambda case, x: (x.real > 0).sum(axis(case)),
    "scan.sum": lambda case, x: scanned(case, x, np.add),
    "scan.prod": lambda case, x: scanned(case, x, np.multiply),
    "find.all": lambda case, x: np.flatnonzero(x > 0),
    "copy.h2d": lambda case, x: x,
    "copy.d2h": lambda case, x: x,
    "copy.d2d": lambda case, x: x,
    "local.transpose": lambda case, x: x.T,
}


class Dumps(CliTest):
    def dumped(self, *entries, expect=0):
        """Each case's result, inputs and output."""
        config = self.write("config.json", {"cases": entries})
        report = self.gpukit_json("validate", "--config", config, "--dump", "arrays", expect=expect)
        for case in report["results"]:
            folder = self.dir / "arrays" / case["id"].replace("/", "_")
            inputs = [np.load(path) for path in sorted(folder.glob("in*.npy"))]
            yield case, inputs, np.load(folder / "out.npy")

    def assert_numpy_agrees(self, *entries):
        """Returns the workloads that were compared."""
        compared = set()
        for case, inputs, out in self.dumped(*entries):
            with self.subTest(case["id"]), np.errstate(all="ignore"):
                expected = np.asarray(NUMPY[case["workload"]](case, *inputs))
                self.assertEqual((out.shape, out.dtype), (expected.shape, expected.dtype))
                if out.dtype.kind in "iu":
                    np.testing.assert_array_equal(out, expected)
                else:
                    # NumPy rounds too, and its sums cancel as the kernels' do.
                    limit = np.finfo(out.dtype).eps * 16
                    terms = inputs[0].size if case["workload"].startswith(("reduce", "scan")) else 1
                    np.testing.assert_allclose(out, expected, rtol=limit, atol=limit * terms)
            compared.add(case["workload"])
        return compared

    def test_every_workload_and_dtype(self):
        entry = {"workload": "*", "dtype": "all", "shape": "13x21",
                 "layout": ["contiguous", "window"], "exclude": ["random.*", "launch.*"]}
        self.assertEqual(self.assert_numpy_agrees(entry), set(NUMPY))

    def test_along_dimensions_and_with_start_values(self):
        entry = {"workload": ["reduce.*", "scan.*"], "dtype": ["f64", "i32"], "shape": "4x5x6",
                 "params": {"dim": [0, 1, 2], "exclusive": True, "init": 3}}
        self.assertEqual(len(self.assert_numpy_agrees(entry)), 11)

    def test_special_values(self):
        entry = {"workload": ["transform.s*", "transform.log", "transform.exp", "reduce.arg*"],
                 "dtype": ["f32", "f64"], "shape": 2000, "variant": "tuned",
                 "params": {"values": "special"}}
        self.assertEqual(len(self.assert_numpy_agrees(entry)), 8)

    def test_random_numbers_fit_and_tuned_ones_are_the_same_everywhere(self):
        tuned = []
        entry = {"workload": "random.*", "shape": 100003, "threads": [1, 3]}
        for case, _, out in self.dumped(entry):
            law = "uniform" if case["workload"] == "random.uniform" else "norm"
            self.assertGreater(stats.kstest(out, law).pvalue, 1e-6, case["id"])
            if law == "uniform" and case["variant"] == "tuned":
                tuned.append(out.tobytes())
        self.assertEqual(len(set(tuned)), 1)

    def test_a_failure_dumps_the_pass_that_failed(self):
        cases = list(self.dumped({"workload": "fault.sum_dropped_element", "shape": 100}, expect=3))
        self.assertTrue(cases)
        for _, (x,), out in cases:
            self.assertEqual(x.sum() - x[50], out)
