"""The README's commands run as they are written, and the manual's links lead somewhere."""

import os
import re

from support import BUILD, ROOT, CliTest


class ReadmeTest(CliTest):
    def test_every_example_command_runs(self):
        (self.dir / "build").symlink_to(BUILD)
        blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
        lines = "".join(blocks).splitlines()
        self.assertGreaterEqual(len(lines), 5)
        for line in lines:
            with self.subTest(line):
                done = self.command("bash", "-c", line, expect=None,
                                    env={"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"})
                # A verdict on speed is not for a test to depend on.
                self.assertIn(done.returncode, (0, 1) if " ab " in line else (0,), done.stderr)
        self.assertIn("reduce.sum", (self.dir / "run.html").read_text())

    def test_the_run_script_passes_its_arguments_on_and_keeps_stdout_clean(self):
        arguments = ["run", "--workload", "fill.value", "--dry-run"]
        through_script = self.command(ROOT / "scripts/run", *arguments).stdout
        self.assertIn("fill.value/", through_script)
        self.assertEqual(through_script, self.gpukit(*arguments).stdout)

    def test_every_link_between_pages_has_a_target(self):
        def prose_of(page):
            return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)

        for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
            links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)",
                               re.sub(r"`[^`]*`", "", prose_of(page)))
            for path, anchor in links:
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", prose_of(target), re.M)
                        words = [re.sub(r"[^\w -]", "", text).lower() for text in headings]
                        self.assertIn(anchor, [text.replace(" ", "-") for text in words])
