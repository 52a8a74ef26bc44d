// Other tools' files: repeated names, aggregates, contexts, nvbench, and what is not read.
#include "../io/support.hpp"
#include "driver/documents/documents.hpp"

namespace gpukit {
namespace {

Report imported(const std::string& rows, const std::string& head = R"("context": {})") {
  return std::get<Report>(parse_document("{" + head + ", \"benchmarks\": [" + rows + "]}", "f"));
}

std::string nvbench_figure(const std::string& tag, const std::string& value) {
  return R"({"tag": "nv/)" + tag + R"(", "data": [{"name": "value", "value": ")" + value + "\"}]},";
}

constexpr const char* nvbench_head =
    R"("meta": {"argv": ["bin/axpy"], "version": {"json": {"major": 1}}}, "devices": [{"name": "A"}])";

}  // namespace

TEST_CASE("benchmarks of one name stay apart, in whatever order their repetitions ran") {
  const Report report = imported(R"(
    {"name": "a", "family_index": 1, "real_time": 9}, {"name": "a", "family_index": 0, "real_time": 1},
    {"name": "a", "family_index": 1, "real_time": 9}, {"name": "a#2", "family_index": 2, "real_time": 5},
    {"name": "a", "family_index": 1, "per_family_instance_index": 1, "real_time": 7})");
  std::string ids;
  for (const Result& result : report.results) ids += result.spec.id + ' ';
  CHECK(ids == "a a#3 a#4 a#2 ");
  CHECK(report.results[0].timing->median_s == 1e-9);
  CHECK(report.results[1].timing->rounds.size() == 2);
}

TEST_CASE("aggregates alone keep their mean, deviation, count and counters") {
  const Report report = imported(R"(
    {"name": "a_mean", "repetitions": 10, "real_time": 4, "time_unit": "s", "FLOPS": 3e9},
    {"name": "a_stddev", "repetitions": 10, "real_time": 0.5, "time_unit": "s", "FLOPS": 1},
    {"name": "b_stddev", "repetitions": 10, "real_time": 0.5})");
  const RepetitionSummary summary = report.results.at(0).timing->summary.value();
  CHECK(summary.mean_s == 4);
  CHECK(summary.deviation_s == 0.5);
  CHECK(summary.count == 10);
  CHECK(report.results[0].flops_per_second == 3e9);
  CHECK(report.results.at(1).status == Status::error);
}

TEST_CASE("Google Benchmark's context gives the commit and the build") {
  const Context context = imported("", R"("context": {"date": "first", "date": "a user's",
    "GIT_COMMIT_HASH": "abc", "GIT_COMMIT_DESCRIPTION": "Fix it", "KOKKOS_COMPILER_CLANG": "1813",
    "GPU architecture": "HOPPER90", "mhz_per_cpu": 3244, "load_avg": [1, 2]})")
                              .context;
  CHECK(context.date == "first");
  CHECK(context.commit == "abc");
  CHECK(context.commit_subject == "Fix it");
  CHECK(context.properties == decltype(context.properties){{"GPU architecture", "HOPPER90"},
                                                           {"compiler", "CLANG 18.1.3 (1813)"}});
}

TEST_CASE("each state of an nvbench benchmark is a case") {
  const Report report = imported(
      R"({"name": "axpy", "states": [{"name": "Device=0 T=unsigned int", "summaries": [)" +
          nvbench_figure("cold/time/cpu/mean", "0.002") +
          nvbench_figure("cold/time/gpu/mean", "0.00125") +
          nvbench_figure("cold/time/gpu/stdev/relative", "0.5") +
          nvbench_figure("cold/sample_size", "40") + R"(]}, {"name": "N=1", "summaries": [)" +
          nvbench_figure("batch/time/gpu/mean", "1") +
          nvbench_figure("batch/time/gpu/stdev/relative", "inf") + R"(]},
          {"name": "N=2", "summaries": null, "is_skipped": true, "skip_reason": "too big"},
          {"name": "N=3", "summaries": null}]})",
      nvbench_head);
  REQUIRE(report.results.size() == 4);
  CHECK(report.context.command == CommandKind::nvbench);
  CHECK(report.results[0].spec.id == "axpy/Device=0/T=unsigned int");
  CHECK(report.results[0].timing->median_s == 0.00125);
  CHECK(report.results[0].timing->summary->count == 40);
  CHECK(report.results[1].spec.id == "axpy/N=1/batch");
  CHECK(report.results[2].status == Status::unsupported);
  CHECK(report.results[3].status == Status::error);
}

TEST_CASE("nvbench's median and minimum are read where it gives them") {
  const Report report = imported(R"({"name": "axpy", "states": [{"name": "N=1", "summaries": [)" +
                                     nvbench_figure("cold/time/gpu/mean", "3") +
                                     nvbench_figure("cold/time/gpu/median", "2") +
                                     nvbench_figure("cold/time/gpu/min", "1") + "]}]}",
                                 nvbench_head);
  CHECK(report.results.at(0).timing->median_s == 2);
  CHECK(report.results.at(0).timing->min_s == 1);
}

TEST_CASE("a time on several threads means the same before and after Google Benchmark 1.9") {
  const auto time_with = [](const std::string& context) {
    const Report report =
        imported(R"({"name": "q/threads:4", "threads": 4, "real_time": 2, "time_unit": "s"})",
                 R"("context": {)" + context + "}");
    return report.results.at(0).timing->median_s;
  };
  CHECK(time_with("") == 8);
  CHECK(time_with(R"("library_version": "v1.8.5")") == 8);
  CHECK(time_with(R"("library_version": "v1.9.0")") == 2);
  CHECK(time_with(R"("library_version": "1.10.1")") == 2);
}

TEST_CASE("a plain count of flops is no rate") {
  const Report report = imported(R"({"name": "a", "real_time": 4, "flops": 100},
    {"name": "b", "real_time": 4, "flops": 100, "flops_per_second": 25e9})");
  CHECK_FALSE(report.results.at(0).flops_per_second);
  CHECK(report.results.at(1).flops_per_second == 25e9);
}

TEST_CASE("another tool's list of benchmarks is refused") {
  CHECK_REFUSED(imported(R"({"name": "test_a", "stats": {"mean": 1}})"), "pytest-benchmark");
  CHECK_REFUSED(imported(R"({"name": "a", "mean": 1})"), "another tool");
  CHECK_REFUSED(imported(R"({"name": "a", "states": []})"), "another tool");
  CHECK_REFUSED(imported("", R"("meta": {"version": {"json": {"major": 2}}})"), "version 1");
}

}  // namespace gpukit
