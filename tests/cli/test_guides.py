"""The guides' files are saved and their commands run, in order, as a new user would."""

import os
import re
import shutil
import unittest

from support import BUILD, ROOT, CliTest, cached

EXIT_CODES = {"PASSED": 0, "UNCHECKED": 0, "FAILED": 1, "WRONG": 3, "INCOMPLETE": 4}
# A verdict on speed is not for a test to depend on.
JUDGES_SPEED = re.compile(r"gpukit-bench (ab|history|fleet) ")


class Guides(CliTest):
    def setUp(self):
        super().setUp()
        self.command("cmake", "--install", BUILD, "--prefix", self.dir / "gpukit")
        prefixes = filter(None, [cached("CMAKE_PREFIX_PATH"), cached("GPUKIT_UNPACKED_PREFIX")])
        self.env = {"PATH": f"{self.dir}/gpukit/bin:{os.environ['PATH']}",
                    "CMAKE_PREFIX_PATH": ":".join(prefixes).replace(";", ":"),
                    "CXX": cached("CMAKE_CXX_COMPILER"), "Kokkos_DIR": cached("Kokkos_DIR"),
                    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                    "OMPI_MCA_rmaps_base_oversubscribe": "1",
                    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}
        self.functions = ""

    def follow(self, guide):
        """Gives what the commands printed."""
        text = (ROOT / "docs/guides" / guide).read_text()
        printed = ""
        for kind, body in re.findall(r"^```(.+?)\n(.*?)^```", text, re.M | re.S):
            if title := re.search(r'title="(.*)"', kind):
                self.write(title[1], body)
            elif kind == "console":
                for step in re.split(r"^\$ ", body, flags=re.M)[1:]:
                    printed += self.type_in(*step.split("\n", 1))
        return " ".join(printed.split())

    def type_in(self, line, shown):
        if re.match(r"\w+\(\)", line):
            self.functions += line + "\n"
        done = self.command("bash", "-ec", self.functions + line, env=self.env, expect=None)
        headline = re.search(rf"^({'|'.join(EXIT_CODES)})  ", shown, re.M)
        codes = {EXIT_CODES[headline[1]] if headline else 0}
        if JUDGES_SPEED.match(line) and codes != {3}:
            codes = {0, 1, 4}
        self.assertIn(done.returncode, codes, f"{line}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def test_a_kernel_is_checked_timed_and_gated(self):
        printed = self.follow("kernel.md")
        self.assertRegex(printed, r"wrong my.blur/\w+/f32/1/plain .* got nan \(never written\)")
        self.assertIn("my.blur", (self.dir / "blur.html").read_text())
        self.assertIn("12 runs", self.follow("pull-request.md"))
        for page in ("comparison.md", "history.html"):
            self.assertIn("my.blur", (self.dir / page).read_text())

    def test_an_application_is_gated(self):
        printed = self.follow("application.md")
        self.assertIn("In call 1 of 'conduct', element 1 of the View 'flux'", printed)
        self.assertIn("403 writes to Views agree", printed)
        done = self.gpukit("ab", "--program", "kokkos", "old/heat", "old/heat", "--time-limit",
                           "1ms", "--", "--check-output", "heat", expect=None)
        self.assertIn("--check-output stands after --", done.stderr)
        self.assertIn("A wrong result of kernel/sum would pass", done.stdout)

    @unittest.skipUnless(shutil.which("mpirun"), "no mpirun")
    @unittest.skipUnless((BUILD / "bin/gpukit-worker-openmp").exists(), "no OpenMP worker")
    def test_a_cluster_and_a_kokkos_are_accepted(self):
        printed = self.follow("cluster.md")
        for words in ("Read 2 reports", "missing rank 1", "Every failure is a known defect"):
            self.assertIn(words, printed)
