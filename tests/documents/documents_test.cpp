// Reports, comparisons, partial reports, expectations and Google Benchmark's files.
#include "driver/documents/documents.hpp"

#include "../io/support.hpp"
#include "driver/documents/floors.hpp"

namespace gpukit {
namespace {

Result timed_result(const std::string& id, std::size_t rounds = 1) {
  Result result;
  result.spec.id = id;
  result.spec.shape = {4, 5};
  result.status = Status::passed;
  result.timing =
      Timing{2e-6, 1e-6, {}, {}, {}, std::vector<Round>(rounds, {{1e-6, 3e-6}, {}, 1, {}})};
  return result;
}

Report report_in(const std::string& text, const std::string& name = "f") {
  return std::get<Report>(parse_document(text, name));
}

Report report_with(const std::string& results) {
  return report_in(R"({"schema_version": 1, "complete": true, "results": [)" + results + "]}");
}

Report gbench_with(const std::string& rows) {
  return report_in("{\"benchmarks\": [" + rows + "]}");
}

}  // namespace

TEST_CASE("each kind of document is told by its content, and comes back as it was written") {
  Report report;
  report.context.tags = {{"Node", "<a>\n"}, {"node", ""}};
  report.results = {timed_result("a"), timed_result("b")};
  CHECK(to_json(report_in(to_json(report))) == to_json(report));
  report.config.begin_object();
  report.config.key("seed").natural(UINT64_MAX);
  CHECK(to_json(report).find(R"("seed": 18446744073709551615)") != std::string::npos);

  Comparison comparison;
  comparison.exit_code = ExitCode::wrong;
  comparison.cases.emplace_back().verdict = Verdict::added;
  CHECK(to_json(std::get<Comparison>(parse_document(to_json(comparison), "f"))) ==
        to_json(comparison));

  Fleet fleet;
  fleet.members.emplace_back().findings.push_back({Problem::slow, "a", "late"});
  CHECK(to_json(std::get<Fleet>(parse_document(to_json(fleet), "f"))) == to_json(fleet));
}

TEST_CASE("a report's command is written back as it was, known or not") {
  for (const std::string name : {"selftest", "Selftest", "tune", ""}) {
    const Report report = report_in(R"({"schema_version": 1, "complete": true, "results": [], )"
                                    R"("context": {"command": ")" +
                                    name + "\"}}");
    CHECK(report.context.command ==
          (name == "selftest" ? CommandKind::selftest : CommandKind::unknown));
    CHECK(to_json(report).find(R"("command": ")" + name + '"') != std::string::npos);
  }
}

TEST_CASE("a foreign or newer file is refused as such") {
  CHECK_REFUSED(report_in("[1]"), "f: this is not a report");
  CHECK_REFUSED(report_in(R"({"name": "left-pad"})"), "f: this is not a report");
  CHECK_REFUSED(report_in(R"({"cases": []})"), "this is a config");
  CHECK_REFUSED(report_in(R"({"schema_version": 2, "results": 7})"), "version 2 is newer");
  CHECK_REFUSED(report_in(R"({"schema_version": 2, "runs": []})"), "version 2 is newer");
  const Scratch scratch;
  CHECK_REFUSED(read_report(scratch.save("c", to_json(Comparison{}))), "this is a comparison");
}

TEST_CASE("a report that was edited by hand reads like a clean one, with keys of its own") {
  const Result result = report_with(R"({" ID": "a", "Status": "Passed ", "dtype": "double",
      "shape": "1e3", "mine": [], "timing": {"median_s": "2e-6", "rounds": {"samples_s": 2e-6}}})")
                            .results.at(0);
  CHECK(result.spec.dtype == DType::f64);
  CHECK(result.spec.shape == std::vector<std::int64_t>{1000});
  CHECK(result.timing->min_s == 2e-6);
  CHECK(result.timing->rounds.at(0).samples_s.at(0) == 2e-6);
}

TEST_CASE("a report holds only times that can be judged") {
  CHECK_REFUSED(report_with(R"({"id": "a", "status": "passed", "timing": {"median_s": 0}})"),
                "results[0].timing: median_s holds 0");
  CHECK_REFUSED(report_with(R"({"id": "a", "status": "passed",
      "timing": {"median_s": 1, "rounds": [{"samples_s": [1, NaN]}]}})"),
                "samples_s[1]");
  CHECK_REFUSED(report_with(R"({"id": "a", "status": "wrong"}, {"id": "a", "status": "passed"})"),
                "results[1]: duplicate id 'a'");
  CHECK_REFUSED(report_with(R"({"id": "a", "status": "wrong", "status": "passed"})"),
                "duplicate key");
  CHECK_FALSE(report_with(R"({"id": "a", "status": "wrong", "timing": {"median_s": 1}})")
                  .results.at(0)
                  .timing);
}

TEST_CASE("a comparison with only a failing verdict still fails") {
  const auto comparison = std::get<Comparison>(parse_document(
      R"({"schema_version": 1, "verdict": "slower", "cases": [{"id": "a", "verdict": "slower"}]})",
      "f"));
  CHECK(comparison.exit_code == ExitCode::regression);
  CHECK(comparison.cases.at(0).fails_gate);
}

TEST_CASE("Google Benchmark's repetitions become rounds, in seconds, without the aggregates") {
  const Report report = gbench_with(R"(
    {"name": "a/8", "run_type": "iteration", "real_time": 2, "time_unit": "us", "x": NaN},
    {"name": "a/8", "run_type": "iteration", "real_time": 4000, "time_unit": "ns", "y": -Infinity},
    {"name": "a/8_mean", "run_name": "a/8", "run_type": "aggregate", "aggregate_name": "mean",
     "real_time": 9, "time_unit": "s"},
    {"name": "a_BigO", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"},
    {"name": "a_RMS", "rms": 0.1},
    {"name": "b_mean", "real_time": 5, "time_unit": "ms"},
    {"name": "b_median", "real_time": 4, "time_unit": "ms"},
    {"name": "b_stddev", "real_time": 0, "time_unit": "ms"},
    {"name": "c_mean", "run_type": "iteration", "real_time": 1, "time_unit": "s"})");
  CHECK(report.context.command == CommandKind::gbench);
  REQUIRE(report.results.size() == 3);
  CHECK(report.results[0].spec.id == "a/8");
  CHECK(report.results[0].timing->rounds.size() == 2);
  CHECK(report.results[0].timing->median_s == doctest::Approx(3e-6).scale(0));
  CHECK(report.results[1].timing->median_s == 0.004);
  CHECK(report.results[2].spec.id == "c_mean");
}

TEST_CASE("a Google Benchmark row that failed, was skipped or has no time does not pass") {
  const Report report = gbench_with(R"(
    {"name": "a", "real_time": 1}, {"name": "a", "error_occurred": true, "error_message": "no"},
    {"name": "b", "skipped": true, "skip_message": "why", "real_time": 0},
    {"name": "c", "real_time": NaN})");
  CHECK(report.results.at(0).status == Status::error);
  CHECK(report.results.at(0).message == "no");
  CHECK(report.results.at(1).status == Status::unsupported);
  CHECK(report.results.at(2).status == Status::error);
  CHECK_REFUSED(gbench_with(R"({"name": "a", "real_time": 1, "time_unit": "min"})"), "time unit");
}

TEST_CASE("floors take units, percentages and lists of globs") {
  const auto floors = parse_expectations(
      R"({"floors": {"cases": ["a/*", "b/*"], "bytes_per_second": "2 GB/s", "ceiling_fraction": "80%"}})",
      "f");
  REQUIRE(floors.size() == 2);
  CHECK(floors[1].cases == "b/*");
  CHECK(floors[1].bytes_per_second == 2e9);
  CHECK(floors[1].ceiling_fraction == 0.8);
}

TEST_CASE("a floor that could never be missed, or is mistyped, is refused") {
  const auto floor_with = [](const std::string& members) {
    return parse_expectations(R"({"floors": [{"cases": "*")" + members + "}]}", "f");
  };
  CHECK_REFUSED(floor_with(""), "a floor needs");
  CHECK_REFUSED(floor_with(R"(, "bytes_per_second": NaN, "ceiling_fraction": 1)"), "is no value");
  CHECK_REFUSED(floor_with(R"(, "ceiling_fraction": 0)"), "never be missed");
  CHECK_REFUSED(floor_with(R"(, "ceiling_fraction": 80)"), "write 80%");
  CHECK_REFUSED(floor_with(R"(, "bytes_per_sec": 1)"), "did you mean 'bytes_per_second'");
  CHECK_REFUSED(parse_expectations(R"({"floors": []})", "f"), "nothing would be checked");
}

}  // namespace gpukit
