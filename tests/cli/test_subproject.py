"""A user's own CMake project takes gpukit by FetchContent or add_subdirectory, and is gated."""

import json
import os
import re
import shutil

import yaml

from support import ROOT, CliTest, cached, first_block

# The kernel repeats its work as often as a shared library says, which has that from a default in
# CMake's cache. A job sees a change of it only if neither side leaks into the other.
TARGETS = """
set(PASSES {passes} CACHE STRING "How often the kernel runs")
add_library(passes SHARED passes.cpp)
target_compile_definitions(passes PRIVATE PASSES=${{PASSES}})
target_link_libraries(my_worker PRIVATE passes)
add_executable(my_app app.cpp)
target_link_libraries(my_app PRIVATE passes gpukit::array gpukit::stable_layout)
"""
WORKLOAD = """
#include <gpukit/backend/kernel.hpp>
using namespace gpukit;
int passes();

struct Twice {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const auto x = bench.input("x", view_of<T*>(n), uniform(-1, 1));
    const auto y = bench.output("y", view_of<T*>(n));
    bench.reference([=](const HostViews& host) {
      for (Index i = 0; i < n; ++i) host(y)(i) = 2 * host(x)(i);
    });
    const auto body = KOKKOS_LAMBDA(Index i) { y(i) = 2 * x(i); };
    bench.plain([=] {
      for (int pass = 0; pass < passes(); ++pass) Kokkos::parallel_for(Range<Exec>(0, n), body);
    });
  }
};

const Register<Twice, float> twice(describe({"own.twice", "y = 2 x", {1000}}));
"""
APPLICATION = """
#include <gpukit/array/array.hpp>
int passes();

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Kokkos::View<int*> y("y", 1000);
  const int value = passes();
  Kokkos::parallel_for("fill", 1000, KOKKOS_LAMBDA(int i) { y(i) = value; });
}
"""


def prefix_path():
    return [cached("CMAKE_PREFIX_PATH"), cached("GPUKIT_UNPACKED_PREFIX")]


class ExampleJobTest(CliTest):
    """Runs the shell steps of docs/examples/*.yml as their services would, but for apt's."""

    def git(self, *words, folder="project"):
        return self.command("git", "-c", "user.name=Test", "-c", "user.email=test@example.org",
                            "-c", "commit.gpgsign=false", *words,
                            cwd=self.dir / folder).stdout.strip()

    def commit(self, folder="project"):
        self.git("add", ".", folder=folder)
        self.git("commit", "-m", "A change", folder=folder)
        return self.git("rev-parse", "HEAD", folder=folder)

    def commit_project(self, passes, gpukit_tag):
        project = first_block("install.md", "cmake").replace("saxpy.cpp", "saxpy.cpp twice.cpp")
        self.write("project/CMakeLists.txt",
                   f'set(GPUKIT_URL "{(self.dir / "gpukit").as_uri()}")\n'
                   + project.replace("GIT_TAG main", f"GIT_TAG {gpukit_tag}")
                   + TARGETS.format(passes=passes))
        return self.commit()

    def make_repositories(self):
        """A pull request makes 4 passes of 1. Gives where it began, its head, and its merge."""
        for part in ("app", "configs", "lib", "scripts"):
            shutil.copytree(ROOT / part, self.dir / "gpukit" / part)
        shutil.copy(ROOT / "CMakeLists.txt", self.dir / "gpukit")
        self.git("init", "-b", "main", folder="gpukit")
        self.commit("gpukit")

        self.git("init", "-b", "main", "project", folder=".")
        self.write("project/saxpy.cpp", first_block("kernels.md", "cpp"))
        self.write("project/twice.cpp", WORKLOAD)
        self.write("project/app.cpp", APPLICATION)
        self.write("project/passes.cpp", "int passes() { return PASSES; }\n")
        # The base asks for a gpukit that cannot be had, so it must get the change's.
        start = self.commit_project(passes=1, gpukit_tag="gone")
        self.git("checkout", "-b", "change")
        head = self.commit_project(passes=4, gpukit_tag="main")
        self.git("checkout", "main")
        self.write("project/passes.cpp", "int passes() { return 10 * PASSES; }\n")
        self.commit()
        self.git("checkout", "--detach")
        self.git("merge", "--no-edit", "change")
        return start, head, self.git("rev-parse", "HEAD")

    def job(self, example, commit, edit=("", ""), **env):
        """Runs an example on a commit, and gives its exit code. Only objects outlive a job."""
        project = self.dir / "project"
        if (project / "build-old").exists():
            (project / "build-old").rename(project / "build")
        self.git("clean", "-fd", "-e", "build", "-e", "results", "-f")
        (project / "build/CMakeCache.txt").unlink(missing_ok=True)
        self.git("checkout", "--detach", commit)

        text = (ROOT / "docs/examples" / example).read_text().replace(*edit)
        document = yaml.safe_load(text)
        if example.startswith("github"):
            [job] = document["jobs"].values()
            steps = [step for step in job["steps"][1:] if "run" in step]
            main = [step["run"] for step in steps if "if" not in step]
            after = [step["run"] for step in steps if "if" in step]
            env = {**document["env"], "GITHUB_SHA": commit, "GITHUB_RUN_ID": "1",
                   "GITHUB_RUN_ATTEMPT": "1", "GITHUB_STEP_SUMMARY": str(project / "summary.md"),
                   **env}
        else:
            [job] = document.values()
            main, after = ["\n".join(job["script"])], ["\n".join(job["after_script"])]
            env = {**job["variables"], "GITHUB_SHA": "", "CI_COMMIT_SHA": commit, "CI_JOB_ID": "2",
                   **env}
        path = self.write("path", "")
        env.update(CMAKE_BUILD_TYPE="None", CMAKE_BUILD_PARALLEL_LEVEL="2", GITHUB_PATH=str(path),
                   CXX=cached("CMAKE_CXX_COMPILER"), Kokkos_DIR=cached("Kokkos_DIR"),
                   CMAKE_PREFIX_PATH=":".join(prefix_path()).replace(";", ":"))

        def run(step, expect):
            env["PATH"] = ":".join([*path.read_text().split(), os.environ["PATH"]])
            return self.command("sh", "-ec", step, cwd=project, env=env, expect=expect)

        for step in main[:-1]:
            run(step, expect=0)
        done = run(main[-1], expect=None)
        self.log = (done.stdout + done.stderr)[-4000:]
        for step in after:
            run(step, expect=0)
        self.assertEqual(self.git("rev-parse", "HEAD"), commit)
        return done.returncode

    def read(self, name):
        return (self.dir / "project" / name).read_text()

    def test_the_example_jobs_gate_the_manuals_project_and_keep_its_history(self):
        start, head, merge = self.make_repositories()
        application = ("-o comparison.json", "-o comparison.json --program kokkos")

        with self.subTest("A slower kernel fails the pull request"):
            edit = ("-o comparison.json", "-o comparison.json --workload own.twice")
            self.assertEqual(self.job("github-actions.yml", merge, edit), 1, self.log)
            self.assertRegex(self.read("summary.md"), "slower.*own.twice|own.twice.*slower")
            built = {path.name for path in (self.dir / "project/build-new").rglob("*")}
            self.assertEqual([name for name in built if re.match("gpukit-worker|test-", name)], [])

        # The application's values tell which commits were built.
        detached = {"CI_MERGE_REQUEST_EVENT_TYPE": "detached"}
        for example, commit, env, old, new in (("github-actions.yml", merge, {}, 10, 40),
                                               ("gitlab-ci.yml", merge, {}, 10, 40),
                                               ("gitlab-ci.yml", head, detached, 1, 4)):
            with self.subTest("An application is held to the right base", example=example, **env):
                self.assertEqual(self.job(example, commit, application, PROGRAM="my_app",
                                          CI_MERGE_REQUEST_DIFF_BASE_SHA=start, **env), 3, self.log)
                self.assertIn(f"is {old} on the old side and {new} on the new",
                              self.read("comparison.json"))

        for example, commit, report in (("github-nightly.yml", head, "results/1-1.json"),
                                        ("gitlab-nightly.yml", merge, "results/2.json")):
            with self.subTest("A night's run joins the history", example=example):
                edit = ("--min-duration 30s", "--rounds 2 --shape 1000")
                self.assertEqual(self.job(example, commit, edit), 4, self.log)
                self.assertIn(commit, self.read(report))
                self.assertTrue(commit[:10] in self.read("history.html"))

        check = self.command("cmake", "--build", "project/build", "-t", "check")
        self.assertIn("PASSED", check.stdout)

    def test_the_example_jobs_install_every_package_that_the_build_asks_for(self):
        required = (ROOT / "scripts/cmake/Dependencies.cmake").read_text()
        packages = set(re.findall(r"^gpukit_require\(\S+ ([\w-]+)", required, re.M)) - {"libc6-dev"}
        self.assertIn("libfmt-dev", packages)
        for example in (ROOT / "docs/examples").glob("*.yml"):
            self.assertEqual(packages - set(example.read_text().split()), set(), example.name)


class SubprojectTest(CliTest):
    def configure(self, *flags):
        prefixes = ";".join(prefix_path())
        self.command("cmake", "-B", "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                     f"-DCMAKE_PREFIX_PATH={prefixes}", f"-DKokkos_DIR={cached('Kokkos_DIR')}",
                     f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}", *flags)
        commands = json.loads((self.dir / "out/compile_commands.json").read_text())
        return {entry["command"].split(".dir/")[0].rsplit("/", 1)[1]: entry["command"].split()
                for entry in commands}

    def write_project(self, kokkos):
        self.write("own.cpp", "int main() {}\n")
        self.write("CMakeLists.txt", "\n".join([
            "cmake_minimum_required(VERSION 3.22)", "project(own LANGUAGES CXX)", kokkos,
            "add_executable(before own.cpp)", f'add_subdirectory("{ROOT}" gpukit)',
            "add_executable(after own.cpp)", "gpukit_add_worker(own_worker own.cpp)"]))

    def test_the_project_keeps_its_flags_and_build_type_and_what_is_timed_is_optimised(self):
        self.write_project("")
        flags = self.configure()
        for target in ("before", "after"):
            self.assertEqual([flag for flag in flags[target] if flag[0] == "-"], ["-o", "-c"])
        for target in ("gpukit_simd", "gpukit_ceilings", "own_worker"):
            self.assertEqual([flag for flag in flags[target] if flag.startswith("-O")][-1], "-O3")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (self.dir / "out/CMakeCache.txt").read_text())
        self.command("cmake", "--install", "out", "--prefix", "installed")
        self.assertFalse((self.dir / "installed").exists())

    def test_a_kokkos_that_is_a_subproject_serves_the_workers_and_no_other_is_sought(self):
        self.write_project("add_library(kokkos INTERFACE)\n"
                           "target_compile_definitions(kokkos INTERFACE OWN_KOKKOS)\n"
                           "add_library(Kokkos::kokkos ALIAS kokkos)\n"
                           "set(Kokkos_ENABLE_THREADS ON CACHE BOOL Threads)")
        flags = self.configure("-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON",
                               "-DGPUKIT_BUILT_IN_WORKERS=ON")
        self.assertEqual({target for target, words in flags.items() if "-DOWN_KOKKOS" in words},
                         {"own_worker", "gpukit-worker-threads"})
