"""Users' own kernels, in real workers: the manual's examples, every kind of operand, and files."""

import io
import os

import numpy as np

from support import BUILD, ROOT, CliTest

EXAMPLES = sorted((ROOT / "docs/examples/kernels").glob("*.cpp"))
WORKERS = sorted((BUILD / "tests/.workers").glob("kernels-*"))


class KernelTest(CliTest):
    def report(self, command, workload, *flags, expect=0):
        workers = [word for worker in WORKERS for word in ("--worker", worker)]
        return self.gpukit_json(command, *workers, "--workload", workload, *flags, expect=expect,
                                env={"OMP_WAIT_POLICY": "passive"})

    def validate(self, *arguments, **options):
        results = self.report("validate", *arguments, "--no-search", **options)["results"]
        self.assertEqual(len({result["backend"] for result in results}), len(WORKERS))
        return results


class Examples(KernelTest):
    def test_each_is_short_and_stands_alone(self):
        self.assertEqual(len(EXAMPLES), 7)
        for path in EXAMPLES:
            lines = path.read_text().splitlines()
            self.assertLessEqual(len(lines), 90, path)
            self.assertEqual([line for line in lines if "#include" in line and "gpukit" in line],
                             ["#include <gpukit/backend/kernel.hpp>"])

    def test_all_pass_in_every_dtype_and_variant(self):
        results = self.validate("example.*", "--dtype", "all", "--shape", "1000,9x10x11")
        self.assertEqual({r["workload"] for r in results if r["status"] == "passed"},
                         {f"example.{path.stem}" for path in EXAMPLES})

    def test_a_workload_that_is_named_is_checked_in_every_dtype_unless_one_is_given(self):
        for flags, dtypes in ([], {"f64", "i32"}), (["--dtype", "i32"], {"i32"}):
            results = self.validate("example.sort", "--shape", "50", *flags)
            self.assertEqual({result["dtype"] for result in results}, dtypes)

    def test_a_tuning_parameter_is_swept_only_for_its_variant(self):
        results = self.validate("example.stencil", "--shape", "9x9x9", "--param", "tile=2..32")
        self.assertEqual({(r["variant"], r["params"]["tile"]) for r in results},
                         {("cells", 8), ("planes", 8), *(("tiled", 2**k) for k in range(1, 6))})

    def test_variants_and_tuning_values_are_ranked_together_and_other_values_are_not(self):
        report = self.report("run", "example.stencil,example.push", "--shape", "9x9x9,99",
                             "--param", "dt=0.1,0.2", "--rounds", "1", "--no-ceilings",
                             "--budget", "1ms", "--backend", "serial")
        table = self.gpukit("report", self.write("run.json", report)).stdout
        self.assertRegex(table, r"example.stencil +f64 9x9x9 +no winner: .* and 3 more\n")
        self.assertNotRegex(table, r"example.push .*no winner")

    def test_a_product_of_matrices_is_held_to_the_compute_ceiling(self):
        report = self.report("run", "example.gemm", "--shape", "96x96x960", "--variant", "rows",
                             "--dtype", "f32,f64", "--backend", "serial", "--rounds", "1")
        limits = {c["dtype"]: c["flops_per_second"] for c in report["compute_ceilings"]}
        self.assertEqual(set(limits), {"f32", "f64"})
        bandwidth = min(ceiling["bytes_per_second"] for ceiling in report["ceilings"])
        for result in report["results"]:
            self.assertEqual(result["flops"], 2 * 96 * 96 * 960)
            share = result["flops"] / result["timing"]["median_s"] / limits[result["dtype"]]
            if result["roof"] == "compute":
                self.assertAlmostEqual(result["ceiling_fraction"] / share, 1)
            else:
                self.assertGreaterEqual(result["bytes_per_second"] / bandwidth, share)


class Operands(KernelTest):
    def test_every_element_type_and_layout_passes_and_a_slip_gives_its_place(self):
        results = self.validate("test.copy", "--dtype", "all", "--layout", "all", "--param",
                                "slip=0,1", expect=3)
        self.assertEqual({result["dtype"] for result in results},
                         {"f32", "f16", "bf16", "u8", "u16", "u32", "c64"})
        for result in results:
            self.assertEqual(result["status"], "wrong" if result["params"]["slip"] else "passed")
            if result["params"]["slip"]:
                first = result["validation"]["first_mismatch"]
                self.assertEqual((first["operand"], first["position"], first["index"]),
                                 ("out", [2, 1], 7))

    def test_structs_and_predicates_are_checked(self):
        said = {0: "", 1: "particles(3): got 6 at byte 8, expected 37", 2: "accept() refused order"}
        for result in self.validate("test.forms", "--param", "slip=0,1,2", expect=3):
            slip = result["params"]["slip"]
            self.assertEqual(result["status"], "wrong" if slip else "passed")
            self.assertIn(said[slip], result["message"])

    def test_the_16_bit_reals_round_as_numpy_does(self):
        self.validate("test.half", "--dtype", "all", "--dump", "dump")
        [folder] = (self.dir / "dump").glob("*serial*_f16*")
        with np.errstate(all="ignore"):
            expected = np.load(folder / "x.in.npy").astype(np.float16)
        np.testing.assert_array_equal(np.load(folder / "narrow.out.npy"), expected)

    def test_a_single_precision_complex_number_has_its_own_dtype(self):
        self.assertEqual({(r["dtype"], r["status"]) for r in self.validate("test.conjugate")},
                         {("c64", "passed")})

    def test_an_unchecked_kernel_is_timed_and_never_passes(self):
        for result in self.report("run", "test.unchecked", "--rounds", "2")["results"]:
            self.assertEqual((result["status"], result["bytes"]), ("unchecked", 4000))
            self.assertEqual(len(result["timing"]["rounds"]), 2)
        self.validate("test.unchecked", expect=4)

    def test_borrowed_views_and_a_named_result_are_checked(self):
        said = {0: "", 1: "factor: got 4, expected 3", 2: "in sum: got"}
        for result in self.validate("test.lender", "--shape", "0,1,50", "--param", "slip=0,1,2",
                                    expect=3):
            slip = result["params"]["slip"]
            self.assertEqual(result["status"], "wrong" if slip else "passed", result["message"])
            self.assertIn(said[slip], result["message"])
        self.report("run", "test.lender,example.cg", "--shape", "50", "--rounds", "2",
                    "--no-ceilings", "--budget", "1ms")

    def test_workloads_of_the_first_release_pass(self):
        results = self.validate("released.*", "--dtype", "all", "--shape", "0,1,1000")
        self.assertEqual({result["status"] for result in results}, {"passed"})


class Search(KernelTest):
    def test_a_missing_remainder_is_found_and_shrunk(self):
        self.validate("test.no_remainder")
        report = self.report("validate", "test.no_remainder", "--search", "1ms", expect=3)
        wrong = [result for result in report["results"] if result["status"] == "wrong"]
        self.assertEqual(len(wrong), len(WORKERS))
        for result in wrong:
            self.assertNotEqual(result["shape"][0] % 8, 0)
            self.command("bash", "-c", result["reproduce"], expect=3)

    def test_sound_kernels_pass_and_gain_no_results(self):
        listed = self.validate("released.reverse,test.lender")
        report = self.report("validate", "released.reverse,test.lender", "--search", "0.2s")
        self.assertEqual([r["id"] for r in report["results"]], [r["id"] for r in listed])
        self.assertTrue(all(tally["checks"] > 0 for tally in report["soak"]["tallies"]))
        self.assertIn("; the search made",
                      self.gpukit("report", self.write("v.json", report)).stdout)

    def test_a_shape_that_is_given_stays_and_built_in_workloads_are_not_searched(self):
        self.report("validate", "test.no_remainder", "--shape", "64", "--search", "0.1s")
        report = self.gpukit_json("validate", "--workload", "fill.value", "--shape", "64")
        self.assertIsNone(report.get("soak"))


def saved(array, **options):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, **options)
    return buffer.getvalue()


class Files(KernelTest):
    MATRIX = np.arange(12, dtype=np.float32).reshape(4, 3)

    def load(self, path, *flags, expect):
        [result] = self.report("validate", "test.copy", "--backend", "serial", "--param",
                               f"file={path}", "--no-search", *flags, expect=expect)["results"]
        return result

    def test_every_order_byte_order_and_format_reads_the_same(self):
        pairs = self.MATRIX + 1j * self.MATRIX[::-1]
        files = [("f32", self.MATRIX, {"version": (version, 0)}) for version in (1, 2, 3)]
        for dtype, array in [("f32", self.MATRIX.astype(">f4")), ("f16", self.MATRIX.astype(">f2")),
                             ("c64", pairs.astype(">c8")), ("u8", self.MATRIX > 4)]:
            files += [(dtype, array, {}), (dtype, np.asfortranarray(array), {})]
        for number, (dtype, array, options) in enumerate(files):
            path = self.write(f"My Data {number}.npy", saved(array, **options))
            self.load(path, "--dtype", dtype, "--dump", number, expect=0)
            [out] = (self.dir / str(number)).glob("*/out.out.npy")
            np.testing.assert_array_equal(np.load(out), array)

    def test_a_file_that_will_not_do_is_named_with_the_cause(self):
        whole = saved(self.MATRIX)
        archive = io.BytesIO()
        np.savez(archive, self.MATRIX)
        os.mkfifo(self.dir / "pipe")
        causes = {
            "No such file": self.dir / "missing.npy",
            "directory": self.dir,
            "not a regular file": self.dir / "pipe",
            "it is empty": b"",
            "cut short inside its header": whole[:40],
            "needs 48 bytes, and it holds 47": whole[:-1],
            "holds float64, and the operand needs float32": saved(self.MATRIX.astype("f8")),
            "has rank 2": saved(self.MATRIX.ravel()),
            "structured": saved(np.zeros((2, 2), [("x", "f4")])),
            "pickled": saved(self.MATRIX.astype(object)),
            ".npz": archive.getvalue(),
            "not a .npy file": b"1,2,3\n",
        }
        for cause, content in causes.items():
            path = self.write("bad.npy", content) if isinstance(content, bytes) else content
            result = self.load(path, expect=4)
            self.assertEqual(result["status"], "error")
            self.assertIn(cause, result["message"])
            self.assertIn(str(path), result["message"])

    def test_a_file_too_big_for_memory_is_refused_before_it_is_read(self):
        with open(self.dir / "huge.npy", "wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f4", "fortran_order": False, "shape": (2**19, 2**19)})
            file.truncate(file.tell() + 2**40)
        self.assertIn("GiB is free", self.load(self.dir / "huge.npy", expect=4)["message"])

    def test_a_result_has_the_digest_of_its_files_contents(self):
        def digest(array):
            result = self.load(self.write("m.npy", saved(array)), expect=0)
            return result["inputs_digest"]
        self.assertEqual(digest(self.MATRIX), digest(self.MATRIX))
        self.assertNotEqual(digest(self.MATRIX), digest(self.MATRIX + 1))

    def test_the_sort_takes_keys_of_its_own_shape(self):
        path = self.write("keys.npy", saved(np.arange(50.0)[::-1]))
        self.validate("example.sort", "--param", f"keys={path}", "--shape", "50")
        for result in self.validate("example.sort", "--param", f"keys={path}", expect=4):
            self.assertIn("it has the shape 50, and the operand 100000", result["message"])
