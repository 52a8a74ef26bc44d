// Case ids, and the lines between the driver and a worker.
#include "gpukit/protocol/message.hpp"

#include "../io/support.hpp"
#include "catalogues.hpp"

namespace gpukit {
namespace {

Case case_of(const std::string& id) { return parse_case_id(id, sample_workloads()); }

Outcome timed_outcome() {
  Outcome outcome;
  outcome.id = "reduce.sum/serial/f32/8/plain";
  outcome.status = Status::passed;
  outcome.message = "two\nlines";
  outcome.validation.emplace().checked = 8;
  outcome.round.emplace().samples_s = {1.0000000000000002e-7, 0.1};
  return outcome;
}

}  // namespace

TEST_CASE("an id holds what is not at its default, in sorted order") {
  CHECK(case_of("transform.scale/openmp/f32/1000x1001/tuned/layout=pitched/alpha=2.0").id ==
        "transform.scale/openmp/f32/1000x1001/tuned/alpha=2/layout=pitched");
  CHECK(case_of(" Transform.Scale/OpenMP/Double/2^4/TUNED/alpha=3/memory=device ").id ==
        "transform.scale/openmp/f64/16/tuned");
  CHECK(case_of("scan.sum/openmp/u8/2x2/plain/threads=3/exclusive=yes/dim=1").id ==
        "scan.sum/openmp/u8/2x2/plain/dim=1/exclusive=true/threads=3");
}

TEST_CASE("a parsed case has every parameter, and keeps all 64 bits of one") {
  CHECK(case_of("scan.sum/serial/f32/4/plain").params ==
        Params{{"dim", std::string("all")}, {"exclusive", false}});
  CHECK(case_of("transform.scale/serial/f32/4/plain/alpha=9223372036854775806").params ==
        Params{{"alpha", INT64_MAX - 1}});
}

TEST_CASE("a bad id is refused with the cause") {
  CHECK_REFUSED(case_of("reduce.sum/serial"), "not a case id");
  CHECK_REFUSED(case_of("reduce.sun/serial/f32/4/plain"), "did you mean 'reduce.sum'");
  CHECK_REFUSED(case_of("reduce.sum/serial/f32/4/plain/din=0"), "did you mean 'dim'");
  CHECK_REFUSED(case_of("reduce.sum/serial/f32/4/plain/dim=6"), "Accepted: 0 to 5");
  CHECK_REFUSED(case_of("reduce.sum/serial/f32/4/plain/dim=0/dim=0"), "duplicate key");
  CHECK_REFUSED(case_of("reduce.sum/serial/f32/2^61/plain"), "overflows");
  CHECK_REFUSED(case_of("reduce.sum/serial/f32/0x2^40x2^40/plain"), "overflows");
}

TEST_CASE("each message comes back as it was sent, from one line") {
  const std::string catalogue = encode(sample_catalogues()[1]);
  CHECK(encode(decode_catalogue(catalogue)) == catalogue);
  CHECK(decode_catalogue(catalogue).worker.backends.at(0).caches.at(1).instances == 2);

  const Request request{case_of("transform.scale/openmp/f64/3x5/tuned/alpha=0.1/threads=2"),
                        UINT64_MAX, false, Sampling{}, "a b"};
  CHECK(decode_request(encode(request)).spec == request.spec);
  CHECK(decode_request(encode(request)).seed == UINT64_MAX);
  CHECK(encode(decode_request(encode(request))) == encode(request));

  const std::string outcome = encode(timed_outcome());
  CHECK(outcome.find('\n') == std::string::npos);
  CHECK(decode_outcome(outcome).round->samples_s == timed_outcome().round->samples_s);
  CHECK(encode(decode_outcome(outcome)) == outcome);
}

TEST_CASE("a line that is cut, foreign, of another version or senseless is refused") {
  const std::string line = encode(timed_outcome());
  for (std::size_t size = 0; size < line.size(); ++size) {
    CHECK_THROWS_AS(decode_outcome(line.substr(0, size)), Error);
  }
  CHECK_THROWS_AS(decode_request(line), Error);
  CHECK_THROWS_WITH(decode_catalogue(R"({"protocol":1,"catalogue":{}})"),
                    doctest::Contains("rebuild the worker with this gpukit"));

  Outcome outcome = timed_outcome();
  outcome.validation->mismatches = 1;
  CHECK_THROWS_AS(decode_outcome(encode(outcome)), Error);
  outcome = timed_outcome();
  outcome.round->samples_s[0] = -1;
  CHECK_THROWS_AS(decode_outcome(encode(outcome)), Error);

  Catalogue catalogue = sample_catalogues()[0];
  catalogue.workloads[0].dtypes.clear();
  CHECK_THROWS_AS(decode_catalogue(encode(catalogue)), Error);
  for (const char* name : {"threads", "a/b"}) {
    catalogue.workloads = {sample_workload("mine", {{name, ParamKind::real, 1.0, ""}})};
    CHECK_THROWS_AS(decode_catalogue(encode(catalogue)), Error);
  }
}

}  // namespace gpukit
