// A partial report can be read at any moment, loses no round, and grows linearly.
#include "driver/documents/partial_report.hpp"

#include <nlohmann/json.hpp>

#include "../io/support.hpp"
#include "driver/documents/documents.hpp"

namespace gpukit {
namespace {

Result one_round(const std::string& id, double seconds = 1e-6) {
  Result result;
  result.spec.id = id;
  result.status = Status::passed;
  result.timing = Timing{seconds, seconds, {}, {}, {}, {{{seconds}, {}, 1, {}}}};
  return result;
}

/// By this process, to any file.
long bytes_written() {
  const std::string counters = contents_of("/proc/self/io");
  const std::size_t field = counters.find("wchar:");
  return field == std::string::npos ? 0 : std::stol(counters.substr(field + 6));
}

TEST_CASE("a partial report is a whole, incomplete report after every round of every case") {
  const Scratch scratch;
  const std::string path = scratch.path("r.json.partial");
  PartialReport partial(Output(scratch.path("r.json")), Report{});
  CHECK(read_report(path).results.empty());
  for (const std::string id : {"a", "b", "c"}) {
    partial.record(one_round(id));
    CHECK(read_report(path).results.back().spec.id == id);
    CHECK_FALSE(read_report(path).complete);
  }
  partial.record(one_round("c", 2e-6));
  const Timing timing = *read_report(path).results.at(2).timing;
  CHECK(timing.median_s == 2e-6);
  CHECK(timing.rounds.at(0).samples_s == std::vector{1e-6});
  CHECK(timing.rounds.at(1).samples_s == std::vector{2e-6});

  Result crashed = one_round("b");
  crashed.status = Status::crashed;
  partial.record(crashed);
  CHECK(read_report(path).results.at(1).status == Status::crashed);
  CHECK_FALSE(read_report(path).results.at(1).timing);

  SUBCASE("even when cut inside a line") {
    const std::string whole = contents_of(path);
    for (std::size_t end = whole.find("],\"updates"); end < whole.size(); end += 7) {
      CHECK(std::get<Report>(parse_document(whole.substr(0, end), path)).results.size() == 3);
    }
  }
  SUBCASE("even when the disk fills") {
    bool threw = false;
    try {
      const FileSizeLimit full_disk(contents_of(path).size() + 10);
      partial.record(one_round("d"));
    } catch (const Error&) {
      threw = true;
    }
    CHECK(threw);
    CHECK(contents_of(path).ends_with("\n]}\n"));
    CHECK(read_report(path).results.size() == 3);
  }
  partial.remove();
  CHECK(scratch.file_count() == 0);
}

TEST_CASE("a failure in a later round shows to a reader that knows nothing of updates") {
  const Scratch scratch;
  const std::string path = scratch.path("r.json.partial");
  SUBCASE("in a new file") {}
  SUBCASE("in place of an earlier run's") { scratch.save("r.json.partial", "earlier"); }
  PartialReport partial(Output(scratch.path("r.json")), Report{});
  for (const std::string id : {"é", "b", "c", "é"}) partial.record(one_round(id));
  const std::string long_message(3000, 'x');
  for (const auto& [id, message] : {std::pair("é", long_message), {"c", "short"}}) {
    Result failed = one_round(id);
    failed.status = Status::timed_out;
    failed.message = message;
    failed.timing.reset();
    partial.record(failed);
  }
  partial.record(one_round("b"));

  const nlohmann::json results = nlohmann::json::parse(contents_of(path)).at("results");
  REQUIRE(results.size() == 3);
  CHECK(results[0].at("id") == "é");
  CHECK(results[0].at("status") == "timed_out");
  CHECK(results[0].at("timing").is_null());
  CHECK(results[1].at("status") == "passed");
  CHECK(results[2].at("status") == "timed_out");
  CHECK(results[2].at("message") == "short");
  CHECK(read_report(path).results.at(0).message == long_message);
  CHECK(read_report(path).results.at(1).timing->rounds.size() == 2);
}

TEST_CASE("each byte of a partial report is written once, and each round takes as many") {
  const auto size_after = [](int cases, int rounds) {
    const Scratch scratch;
    const long before = bytes_written();
    PartialReport partial(Output(scratch.path("r.json")), Report{});
    for (int i = 0; i < cases * rounds; ++i) partial.record(one_round(std::to_string(i % cases)));
    const auto size = static_cast<long>(contents_of(scratch.path("r.json.partial")).size());
    CHECK(bytes_written() - before < size + size / 10);
    return size;
  };
  CHECK(size_after(3, 50) <= 10 * size_after(3, 5));
  CHECK(size_after(30, 5) <= 10 * size_after(3, 5));
}

TEST_CASE("a run that never had a case leaves no partial report") {
  const Scratch scratch;
  { const PartialReport partial(Output(scratch.path("r.json")), Report{}); }
  CHECK(scratch.file_count() == 0);
}

}  // namespace
}  // namespace gpukit
