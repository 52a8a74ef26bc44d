// Shapes, settings and the faults of a config.
#include "planning.hpp"

namespace gpukit {
namespace {

std::string shapes_in(const Plan& plan) {
  std::vector<std::string> shapes;
  shapes.reserve(plan.cases.size());
  for (const PlannedCase& planned : plan.cases) shapes.push_back(shape_text(planned.spec.shape));
  return joined(shapes, " ");
}

std::string shapes_by_flag(const std::string& text, const std::string& dtype = "f32") {
  Flags flags;
  flags["--shape"] = {text};
  flags["--dtype"] = {dtype};
  return shapes_in(entry_plan("", flags));
}

}  // namespace

TEST_CASE("every form of a shape gives its extents") {
  for (const char* text : {"1048576", "2^20", "2**20", "4MiB", "4 mib", "4096KiB", "1.048576e+6"}) {
    CHECK(shapes_by_flag(text) == "1048576");
  }
  CHECK(shapes_by_flag("1.5KiB", "f64") == "192");
  CHECK(shapes_by_flag("0,2^10-1,2^10+1,0x5,3 X 2^4,2×2") == "0 1023 1025 0x5 3x16 2x2");
  CHECK(shapes_by_flag("2^2..2^4,100..500") == "4 8 16 100 200 400");
  CHECK(shapes_by_flag("128,256,512") == "128 256 512");
  CHECK(shapes_by_flag("100,200") == "100 200");
  CHECK(shapes_by_flag("2^61..2^62", "u8") == "2305843009213693952 4611686018427387904");
  CHECK(shapes_in(entry_plan(R"("shape": [1e3, "7", [2, 3]])")) == "1000 7 2x3");
}

TEST_CASE("llc is the power of two that fills the backend's caches") {
  CHECK(shapes_in(entry_plan(R"("shape": "4llc", "backend": "all")")) == "4194304 8388608");
  CHECK(shapes_by_flag("8MiB..4llc", "f64") == "1048576 2097152");
  CHECK(shapes_by_flag("1GiB..4llc").empty());
}

TEST_CASE("axes give the same case as their shape") {
  for (const std::string axes : {"[[0, 4], [0, 5]]", R"("0:4, 0:5")", R"([["0", "4"], "0:5"])"}) {
    CHECK(ids_of(entry_plan("\"axes\": " + axes)) == ids_of(entry_plan(R"("shape": "4x5")")));
  }
  CHECK(shapes_in(entry_plan(R"("axes": [0, 4])")) == "4");
  CHECK(shapes_in(entry_plan(R"("axes": [[[0, 4]], [[0, 2], [0, 3]]])")) == "4 2x3");
  CHECK(shapes_in(entry_plan(R"("axes": ["0:4", "0:2,0:3"])")) == "4 2x3");
  CHECK_REFUSED(entry_plan(R"("axes": [[0, 4], [1, 5]])"),
                "axis 1 is '1:5', which does not start at 0");
}

TEST_CASE("a shape that is ambiguous or impossible is refused with the cause") {
  for (const char* text :
       {"1,048,576", "65,536", "262,144", "1,500", "1,024x4", "1,5GiB", "1M", "256MB"}) {
    CHECK_REFUSED(shapes_by_flag(text), "--shape: '" + std::string(text) + "' is ambiguous");
  }
  for (const char* text : {"2^61", "2^63", "1e30", "2^32x2^32", "1e12TiB", "1..2^62", "1e30llc"}) {
    CHECK_REFUSED(shapes_by_flag(text), "overflows");
  }
  CHECK_REFUSED(shapes_by_flag("-4"), "negative");
  CHECK_REFUSED(shapes_by_flag("2.5"), "not a whole number");
  CHECK_REFUSED(shapes_by_flag("6B"), "not a whole number of f32");
  CHECK_REFUSED(shapes_by_flag("4x"), "not a shape");
  CHECK_REFUSED(shapes_by_flag("4,,5"), "missing");
  CHECK_REFUSED(shapes_by_flag("1x1x1x1x1x1x1"), "rank 7");
  CHECK_REFUSED(shapes_by_flag("0..8"), "cannot start at 0");
  CHECK_REFUSED(shapes_by_flag("8..4"), "backwards");
}

TEST_CASE("flags override the config's settings, and those the command's") {
  const Scratch scratch;
  const std::string config = scratch.save("c.json", R"({"Rounds": "4", "seed": 2, "budget": "3ms",
      "cache": "COLD", "tags": {"a": 1, "b": "old"}, "thresholds": {"z*": "10%", "a*": 0.2}})");
  Selection selection = parse_selection({{"--config", {config}},
                                         {"--seed", {"1e3"}},
                                         {"--max-samples", {"2"}},
                                         {"--tag", {"b = x=y"}}});
  selection.default_settings.rounds = 9;
  selection.default_settings.time_limit_s = 7;
  const Settings settings = load_settings(selection);
  CHECK(settings.rounds == 4);
  CHECK(settings.time_limit_s == 7);
  CHECK(settings.seed == 1000);
  CHECK(settings.sampling.budget_s == 0.003);
  CHECK(settings.sampling.cache == CacheMode::cold);
  CHECK(settings.sampling.min_samples == 2);
  CHECK(settings.tags == std::map<std::string, std::string>{{"a", "1"}, {"b", "x=y"}});
  CHECK(settings.thresholds ==
        std::vector<std::pair<std::string, double>>{{"z*", 0.1}, {"a*", 0.2}});
}

TEST_CASE("rounds are exact unless a duration comes with them or after them") {
  const auto duration = [](const std::string& keys, const Flags& flags) {
    return plan_of("{" + keys + R"(, "cases": []})", flags).settings.min_duration_s;
  };
  CHECK(duration(R"("rounds": 2, "min_duration": "1min")", {}) == 60);
  CHECK(duration(R"("rounds": 2)", {{"--min-duration", {"3s"}}}) == 3);
  CHECK_FALSE(duration(R"("min_duration": 9)", {{"--rounds", {"3"}}}).has_value());
}

TEST_CASE("a config's fault is named with its file, place, value and remedy") {
  CHECK_REFUSED(entry_plan(R"("dtype": ["f32", "f46"])"),
                "c.json:2:29: cases[0].dtype[1]: unknown dtype 'f46'; did you mean 'f64'?");
  CHECK_REFUSED(entry_plan(R"("shapes": 4)"), "did you mean 'shape'");
  CHECK_REFUSED(entry_plan(R"("shape": 4, "Shape": 5)"), "duplicate key");
  CHECK_REFUSED(entry_plan(R"("params": {"dim": 0, "DIM": 0})"), "duplicate key");
  CHECK_REFUSED(entry_plan(R"("params": {"din": 0})"), "did you mean 'dim'");
  CHECK_REFUSED(entry_plan(R"("dtype": null)"), "'null' is no value");
  CHECK_REFUSED(entry_plan(R"("dtype": [])"), "the list is empty");
  CHECK_REFUSED(entry_plan(R"("workload": "reduce")"), "did you mean 'reduce.*'");
  CHECK_REFUSED(entry_plan(R"("backend": "opnemp")"), "did you mean 'openmp'");
  CHECK_REFUSED(plan_of(R"({"cases": [{"shape": 4}]})"), "'workload' is missing");
  CHECK_REFUSED(plan_of(R"({"rounds": 3})"), "'cases' is missing");
  CHECK_REFUSED(plan_of(R"({"rounds": 0, "cases": []})"), "rounds: '0' is out of range");
  CHECK_REFUSED(plan_of(R"({"min_samples": 5, "max_samples": 4, "cases": []})"),
                "below min_samples");
  CHECK_REFUSED(plan_of(R"({"schema_version": 2, "novel": 1})"), "version 2 is newer");
  CHECK_REFUSED(plan_of(R"({"suite": "quik"})"), "did you mean 'quick'");
}

TEST_CASE("every built-in suite loads, and says what it is for") {
  for (const SuiteInfo& suite : built_in_suites()) {
    Flags flags;
    flags["--suite"] = {suite.name};
    CHECK_NOTHROW(load_config(parse_selection(flags)));
    CHECK_FALSE(suite.description.empty());
  }
}

}  // namespace gpukit
