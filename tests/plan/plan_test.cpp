// Which cases a config and the flags choose.
#include <random>

#include "planning.hpp"

namespace gpukit {

TEST_CASE("a workload alone runs on every backend, in both variants") {
  Flags flags;
  flags["--workload"] = {"Local.Transpose"};
  const Plan plan = plan_of(flags);
  CHECK(ids_of(plan) ==
        "local.transpose/serial/f32/1024x1024/plain local.transpose/serial/f32/1024x1024/tuned "
        "local.transpose/openmp/f32/1024x1024/plain local.transpose/openmp/f32/1024x1024/tuned");
  CHECK(plan.cases.back().worker == 1);
  CHECK(plan.unmet.empty());
}

TEST_CASE("beside a config, --workload filters and other flags replace") {
  Flags flags;
  flags["--workload"] = {"*.scale"};
  flags["--dtype"] = {"float, i32", "f32"};
  flags["--axes"] = {"0:2,0:3"};
  flags["--set"] = {"alpha=0.5"};
  CHECK(
      ids_of(entry_plan(
          R"("workload": "*", "dtype": "f64", "shape": [1, 2], "params": {"alpha": 2})", flags)) ==
      "transform.scale/serial/f32/2x3/tuned/alpha=0.5 "
      "transform.scale/serial/i32/2x3/tuned/alpha=0.5");
}

TEST_CASE("a glob passes over what is not offered, and a name reports it") {
  const Plan globbed = entry_plan(R"("workload": "transform.*", "dtype": "i32", "shape": 4)");
  CHECK(ids_of(globbed) == "transform.scale/serial/i32/4/tuned");
  CHECK(globbed.notes.at(0).ends_with("transform.sin"));
  const Plan named = entry_plan(R"("workload": "transform.sin", "dtype": "i32")");
  CHECK(named.cases.at(0).unsupported == "transform.sin has no dtype i32; it has f32, f64");
  CHECK(
      entry_plan(R"("workload": "transform.sin", "dtype": "all", "layout": "all")").cases.size() ==
      4);
}

TEST_CASE("faults answer only to a glob that names their family") {
  CHECK(ids_of(entry_plan(R"("workload": "*")")).find("fault") == std::string::npos);
  CHECK(ids_of(entry_plan(R"("workload": "fault.*", "shape": 4)")) ==
        "fault.no_op/serial/f32/4/tuned");
}

TEST_CASE("parameters sweep, and go to the workloads that have them") {
  CHECK(ids_of(entry_plan(R"("workload": "*.sum", "shape": 4,
                             "params": {"dim": ["all", 0, 1], "exclusive": true})")) ==
        "reduce.sum/serial/f32/4/tuned reduce.sum/serial/f32/4/tuned/dim=0 "
        "scan.sum/serial/f32/4/tuned/exclusive=true "
        "scan.sum/serial/f32/4/tuned/dim=0/exclusive=true");
  CHECK_REFUSED(entry_plan(R"("shape": "4x4", "params": {"dim": 2})"),
                "dim=2 is beyond the shape 4x4");

  Flags flags;
  flags["--set"] = {"dim=0,1,exclusive=true"};
  CHECK(entry_plan(R"("workload": "scan.sum", "shape": "2x2")", flags).cases.size() == 2);
  CHECK_REFUSED(entry_plan("", flags), "--set: unknown parameter 'exclusive'");
  flags["--set"] = {"alpha=2,5"};
  CHECK_REFUSED(entry_plan(R"("workload": "transform.scale")", flags), "decimal mark");
}

TEST_CASE("threads apply only where the backend takes them") {
  CHECK(ids_of(entry_plan(R"("backend": "all", "shape": 4, "threads": "2..max")")) ==
        "reduce.sum/serial/f32/4/tuned reduce.sum/openmp/f32/4/tuned/threads=2 "
        "reduce.sum/openmp/f32/4/tuned/threads=4 reduce.sum/openmp/f32/4/tuned/threads=6");
}

TEST_CASE("a case id gives that case, whatever the config's defaults") {
  Flags flags;
  flags["--case"] = {"scan.sum/openmp/u8/2x2/plain/dim=1/memory=shared/threads=3"};
  CHECK(ids_of(plan_of(R"({"defaults": {"layout": "pitched"}, "cases": {"workload": "*"}})",
                       flags)) == flags["--case"][0]);
}

TEST_CASE("exclusions match ids or workloads") {
  CHECK(ids_of(entry_plan(
            R"("workload": "*.sum", "shape": [1, 2], "exclude": ["*/1/*", "scan.sum"])")) ==
        "reduce.sum/serial/f32/2/tuned");
}

TEST_CASE("2,000 exclusions each take out their own cases") {
  Flags flags{{"--workload", {"reduce.sum"}}, {"--backend", {"serial"}}};
  for (int size = 1; size <= 2001; ++size) {
    flags["--shape"].push_back(std::to_string(size));
    if (size != 77) flags["--exclude"].push_back("*/" + std::to_string(size) + "/*");
  }
  CHECK(ids_of(plan_of(flags)) == "reduce.sum/serial/f32/77/plain reduce.sum/serial/f32/77/tuned");
}

TEST_CASE("a planted fault that the workers lack is unmet") {
  const Plan plan = plan_of(Flags{{"--suite", {"selftest"}}});
  CHECK(joined(plan.unmet).find("'fault.halo_*'") != std::string::npos);
  CHECK(entry_plan(R"("workload": ["fault.halo_*", "scan.sum"])").unmet.size() == 1);
}

TEST_CASE("what is asked for and absent is unmet, and the rest still runs") {
  const Plan plan = entry_plan(R"("backend": ["cuda", "serial"])");
  CHECK(plan.cases.size() == 1);
  CHECK(plan.unmet.at(0) == "no worker offers the backend 'cuda'. Available: serial, openmp");
  CHECK(entry_plan(R"("workload": ["nothing.*", "scan.sum"])").unmet.size() == 1);
  CHECK(plan_of(R"({"cases": []})").unmet.size() == 1);

  Flags flags;
  flags["--workload"] = {"reduce.sum,scan.sum"};
  CHECK(entry_plan("", flags).unmet.size() == 1);
  CHECK(make_plan(load_config(parse_selection(flags)), {Catalogue{}}).unmet.size() == 1);
}

TEST_CASE("a worker with only workloads of its own runs them in place of the default suite") {
  Catalogue own = sample_catalogues()[0];
  own.workloads = {sample_workload("mine.saxpy")};
  const Plan plan = make_plan(load_config(Selection()), {own});
  CHECK(plan.cases.size() == 2);
  CHECK(plan.unmet.empty());
}

TEST_CASE("more than 100,000 cases are refused") {
  const auto sweep = [](int values) {
    std::string list = "1";
    for (int value = 2; value <= values; ++value) list += "," + std::to_string(value);
    return entry_plan(
        R"("workload": "transform.scale", "backend": "openmp", "threads": [1,2,3,4,5,6,7,8,9,10],
        "shape": [)" +
        list + R"(], "params": {"alpha": [)" + list + "]}");
  };
  CHECK(sweep(100).cases.size() == max_cases);
  CHECK_REFUSED(sweep(101), "limit of 100,000");
  CHECK_REFUSED(sweep(50'000), "limit of 100,000");
}

TEST_CASE("the resolved config gives the same cases in the same order, and is its own") {
  const std::vector<std::vector<std::string>> axes{
      {R"("workload": "*")", R"("workload": ["scan.sum", "transform.sin"])",
       R"("workload": "*.sum", "params": {"dim": [1, "all"], "exclusive": [true, false]})",
       R"("workload": "transform.*", "params": {"alpha": [0.1, 3, -1e300]})"},
      {R"("shape": ["2^3..2^5", "2x3"])", R"("shape": ["4llc", "8x1"])", R"("axes": "0:2,0:3")"},
      {R"("dtype": "all")", R"("dtype": ["i32", "f32"])", R"("backend": "openmp")"},
      {R"("threads": ["default", 2])", R"("layout": ["window", "pitched"])",
       R"("exclude": "*f32*plain*")"}};
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    std::string config = R"({"threshold": "150%", "seed": 18446744073709551615, "cases": [)";
    for (int entry = 0; entry < 3; ++entry) {
      config += "{";
      for (const auto& choices : axes) config += choices[random() % choices.size()] + ",";
      config += "},";
    }
    const Plan plan = plan_of(config + "]}");
    const Plan again = plan_of(resolved_config(plan).take());
    CHECK(ids_of(again) == ids_of(plan));
    CHECK(resolved_config(again).take() == resolved_config(plan).take());
    CHECK(again.settings.threshold == 1.5);
  }
}

TEST_CASE("a sweep resolves to one entry") {
  const Plan plan =
      entry_plan(R"("backend": "all", "dtype": "all", "shape": "1..2^40", "memory": "all")");
  CHECK(plan.cases.size() == 2 * 4 * 41 * 3);
  CHECK(resolved_config(plan).take().size() < 1000);
}

}  // namespace gpukit
