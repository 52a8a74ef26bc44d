// A digest changes with what a case reads, and with nothing else.
#include "driver/run/inputs.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <fstream>

namespace gpukit {
namespace {

namespace fs = std::filesystem;

struct Checkouts {
  fs::path root = fs::temp_directory_path() / ("gpukit-inputs-" + std::to_string(getpid()));

  ~Checkouts() { fs::remove_all(root); }

  std::string write(const std::string& name, const std::string& text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
    return root / name;
  }
};

std::string digest(const std::vector<std::string>& words) { return ProgramInputs(words).digest(); }

TEST_CASE("other arguments give another digest, and the same ones always give the same") {
  CHECK(digest({"-n", "10"}) == "a1f20b50-9a5a-5906-8951-3dce56585c68");
  CHECK(digest({"-n", "10"}) != digest({"-n", "11"}));
  CHECK(digest({"-n", "10"}) != digest({"-n1", "0"}));
  CHECK(digest({"rate=1/2"}) != digest({"rate=3/2"}));
  CHECK(digest({"--benchmark_filter=Copy"}) == digest({}));
  CHECK_FALSE(digest({}).empty());
}

TEST_CASE_FIXTURE(Checkouts, "a data file counts by its contents, and code by its name") {
  CHECK(digest({"--mesh=" + write("a/m", "1")}) == digest({"--mesh=" + write("b/n", "1")}));
  const std::string before = digest({write("a/m", "1")});
  CHECK(digest({write("a/m", "2")}) != before);

  CHECK(digest({write("a/bench.py", "old")}) == digest({write("b/bench.py", "new")}));
  fs::permissions(write("a/app", "old"), fs::perms::owner_all);
  fs::permissions(write("b/app", "new"), fs::perms::owner_all);
  CHECK(digest({root / "a/app"}) == digest({root / "b/app"}));
  CHECK(digest({root / "a/app"}) != digest({root / "a/bench.py"}));
}

TEST_CASE_FIXTURE(Checkouts, "a file that the program writes does not count") {
  const ProgramInputs first({root / "out"});
  fs::last_write_time(write("out", "1"), fs::file_time_type::clock::now() - std::chrono::hours(1));
  const std::string of_first = first.digest();
  const ProgramInputs second({root / "out"});
  write("out", "2");
  CHECK(second.digest() == of_first);
}

TEST_CASE_FIXTURE(Checkouts, "a case's digest is of the files that its path parameters name") {
  Catalogue catalogue;
  WorkloadInfo& workload = catalogue.workloads.emplace_back();
  workload.name = "sort";
  workload.params = {{"keys", ParamKind::path, {}, ""}, {"order", ParamKind::choice, {}, ""}};
  const auto digest_with = [&](const Params& params) {
    std::vector<Result> results(1);
    results[0].spec.workload = "sort";
    results[0].status = Status::passed;
    results[0].spec.params = params;
    digest_input_files(results, {catalogue});
    return results[0].inputs;
  };
  const std::string long_text(100'000, 'x');
  const std::string before = digest_with({{"keys", write("k.npy", long_text + "1")}});
  CHECK(digest_with({{"keys", write("k.npy", long_text + "1")}}) == before);
  CHECK(digest_with({{"keys", write("k.npy", long_text + "2")}}) != before);
  CHECK(digest_with({{"keys", std::string()}, {"order", write("up", "1")}}).empty());
}

}  // namespace
}  // namespace gpukit
