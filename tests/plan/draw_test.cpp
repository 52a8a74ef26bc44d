// The cases that `soak` draws, and how one that fails is shrunk.
#include "driver/plan/draw.hpp"

#include <set>

#include "driver/plan/shrink.hpp"
#include "planning.hpp"

namespace gpukit {
namespace {

std::vector<Catalogue> drawable_workers() {
  ParamInfo offset{"offset", ParamKind::integer, std::int64_t{0}, "", 0, 4096};
  offset.meaning = ParamMeaning::offset;
  const ParamInfo steps{"steps", ParamKind::integer, std::int64_t{10}, "", 1, 1e9};
  const ParamInfo unbounded{"alpha", ParamKind::real, std::int64_t{3}, ""};
  Catalogue worker;
  BackendInfo& backend = worker.worker.backends.emplace_back();
  backend.name = "openmp";
  backend.takes_threads = true;
  backend.concurrency = 2;
  backend.caches = {{3, 32 << 20, 1}};
  worker.workloads = {sample_workload("any.shape", {offset}),
                      sample_workload("own.shape", {steps, unbounded})};
  for (WorkloadInfo& workload : worker.workloads) {
    workload.dtypes = {DType::f32, DType::f64};
    workload.variants = {Variant::plain, Variant::tuned};
    workload.layouts = {Layout::contiguous, Layout::strided};
  }
  worker.workloads[1].default_shape = {10, 20};
  worker.workloads[1].min_rank = worker.workloads[1].max_rank = 2;
  return {worker};
}

std::vector<Case> drawn_cases(const std::string& workload, Flags flags = {}, int batches = 100) {
  if (!workload.empty()) flags["--workload"] = {workload};
  const std::vector<Catalogue> workers = drawable_workers();
  const Plan plan = make_plan(load_config(parse_selection(flags)), workers);
  CaseDrawer drawer(plan, workers);
  std::vector<Case> cases;
  for (int batch = 0; batch < batches; ++batch) {
    for (const Draw& draw : drawer.next_batch()) cases.push_back(draw.planned.spec);
  }
  return cases;
}

Flags one_flag(const char* flag, const char* value) { return {{flag, {value}}}; }

std::int64_t elements_in(const Case& spec) {
  std::int64_t count = 1;
  for (const std::int64_t extent : spec.shape) count *= extent;
  return count;
}

std::int64_t whole_param(const Case& spec, const char* name) {
  return std::get<std::int64_t>(spec.params.at(name));
}

TEST_CASE("a seed fixes the draws, and each id names its case") {
  const std::vector<Case> cases = drawn_cases("*", one_flag("--seed", "5"), 10);
  CHECK(cases == drawn_cases("*", one_flag("--seed", "5"), 10));
  CHECK(cases != drawn_cases("*", one_flag("--seed", "6"), 10));
  const std::vector<WorkloadInfo> workloads = drawable_workers()[0].workloads;
  for (const Case& spec : cases) CHECK(parse_case_id(spec.id, workloads) == spec);
}

TEST_CASE("a search keeps the plan's cases, and tries awkward shapes and thread counts") {
  const std::vector<Catalogue> workers = drawable_workers();
  const Plan plan =
      make_plan(load_config(parse_selection(one_flag("--workload", "own.shape"))), workers);
  CaseDrawer drawer(plan, workers, DrawScope::edges);
  std::set<int> threads;
  std::set<std::int64_t> extents;
  for (int batch = 0; batch < 40; ++batch) {
    for (const Draw& draw : drawer.next_batch()) {
      const Case& spec = draw.planned.spec;
      CHECK(
          (draw.planned.is_drawn && spec.dtype == DType::f32 && whole_param(spec, "steps") == 10));
      CHECK((spec.shape[0] <= 10 && spec.shape[1] <= 20));
      if (batch < 2) threads.insert(spec.threads);
      extents.insert(spec.shape[1]);
    }
  }
  CHECK(threads == std::set{2, 3});
  for (const std::int64_t extent : {1, 2, 3, 9, 13, 19}) CHECK(extents.contains(extent));
}

TEST_CASE("a parameter that is only called dim is no dimension") {
  std::vector<Catalogue> workers = drawable_workers();
  workers[0].workloads[1].params = {{"dim", ParamKind::integer, std::int64_t{3}, "", 3, 9}};
  const Plan plan =
      make_plan(load_config(parse_selection(one_flag("--workload", "own.shape"))), workers);
  CHECK(plan.cases.at(0).unsupported.empty());
  CaseDrawer drawer(plan, workers);
  std::set<std::int64_t> drawn;
  for (int batch = 0; batch < 20; ++batch) {
    for (const Draw& draw : drawer.next_batch())
      drawn.insert(whole_param(draw.planned.spec, "dim"));
  }
  CHECK(drawn.size() == 7);
}

TEST_CASE("draws combine what a fixed list would keep apart") {
  std::set<int> threads;
  std::set<std::size_t> ranks;
  int large_and_unaligned = 0;
  int empty = 0;
  for (const Case& spec : drawn_cases("any.shape")) {
    threads.insert(spec.threads);
    ranks.insert(spec.shape.size());
    empty += elements_in(spec) == 0;
    large_and_unaligned += elements_in(spec) * size_of(spec.dtype) > 32 << 20 &&
                           whole_param(spec, "offset") > 0 && spec.variant == Variant::tuned;
  }
  CHECK(threads == std::set{1, 2, 3, 4, 5, 6});
  CHECK(ranks.size() == 6);
  CHECK(empty > 0);
  CHECK(large_and_unaligned >= 10);
}

TEST_CASE("draws stay near a workload's own shape and parameters") {
  std::set<std::int64_t> steps;
  for (const Case& spec : drawn_cases("own.shape", {}, 20)) {
    REQUIRE(spec.shape.size() == 2);
    CHECK((spec.shape[0] >= 1 && spec.shape[0] <= 16 && spec.shape[1] >= 1 && spec.shape[1] <= 31));
    CHECK(whole_param(spec, "alpha") == 3);
    steps.insert(whole_param(spec, "steps"));
  }
  CHECK(steps.size() > 20);
  CHECK((*steps.begin() >= 1 && *steps.rbegin() <= 84));
}

TEST_CASE("what the user gives is not drawn, and exclusions hold") {
  Flags flags = one_flag("--shape", "7,9");
  flags["--threads"] = {"3"};
  flags["--set"] = {"offset=2"};
  flags["--exclude"] = {"*/f64/9/*"};
  std::set<std::pair<DType, std::int64_t>> seen;
  for (const Case& spec : drawn_cases("any.shape", flags, 10)) {
    CHECK((spec.threads == 3 && whole_param(spec, "offset") == 2));
    seen.emplace(spec.dtype, elements_in(spec));
  }
  CHECK(seen == decltype(seen){{DType::f32, 7}, {DType::f32, 9}, {DType::f64, 7}});

  const char* id = "any.shape/openmp/f64/5/tuned/threads=4";
  for (const Case& spec : drawn_cases("", one_flag("--case", id), 2)) CHECK(spec.id == id);
}

TEST_CASE("shrinking keeps just what the failure needs") {
  const std::vector<WorkloadInfo> workloads = drawable_workers()[0].workloads;
  const Case drawn = parse_case_id(
      "any.shape/openmp/f32/300x7x900/tuned/layout=strided/memory=pinned/offset=37/threads=6",
      workloads);
  int tries = 0;
  const Case small = shrink(drawn, workloads[0], [&](const Case& spec) {
    ++tries;
    return spec.threads >= 4 && whole_param(spec, "offset") > 0 && elements_in(spec) >= 100;
  });
  CHECK(small.id == "any.shape/openmp/f32/100/tuned/offset=1/threads=4");
  CHECK(tries < 40);
  CHECK(shrink(drawn, workloads[0], [](const Case&) { return false; }) == drawn);
}

/// An idiom, and a table of three rows.
std::vector<Catalogue> kokkos_workers() {
  ParamInfo op{"op", ParamKind::choice, std::string("a"), "", {},
               {},   {"a", "b", "c"},   {"a", "b", "c"}};
  op.meaning = ParamMeaning::operation;
  std::vector<Catalogue> workers = drawable_workers();
  std::vector<WorkloadInfo>& workloads = workers[0].workloads;
  workloads = {sample_workload("check.some", {op}), sample_workload("view.allocate")};
  workloads[0].role = Role::table;
  workloads[0].variants = {Variant::plain};
  workloads[1].role = Role::idiom;
  workloads[1].variants = {Variant::plain, variant_named("raw")};
  return workers;
}

Plan kokkos_plan(const std::vector<Catalogue>& workers, bool is_timed) {
  Selection selection = parse_selection(one_flag("--suite", "kokkos"));
  selection.is_timed = is_timed;
  return make_plan(load_config(selection), workers);
}

TEST_CASE("a suite's tables are left out of a command that times") {
  CHECK(ids_of(kokkos_plan(kokkos_workers(), true)).find("check.") == std::string::npos);
  CHECK(ids_of(kokkos_plan(kokkos_workers(), false)).find("op=a") != std::string::npos);
}

TEST_CASE("each row has its turn before any has another, and only a parallel idiom is repeated") {
  const std::vector<Catalogue> workers = kokkos_workers();
  const Plan plan = kokkos_plan(workers, false);
  CaseDrawer drawer(plan, workers);
  std::set<ParamValue> dealt;
  int repeated = 0;
  for (int batch = 0; batch < 20; ++batch) {
    for (const Draw& draw : drawer.next_batch()) {
      const Case& spec = draw.planned.spec;
      repeated += draw.checks > 1 ? 1 : 0;
      if (spec.workload == "check.some" || spec.threads == 1) CHECK(draw.checks == 1);
      if (spec.workload != "check.some") continue;
      CHECK(dealt.insert(spec.params.at("op")).second);
      if (dealt.size() == 3) dealt.clear();
    }
  }
  CHECK(repeated > 0);
}

TEST_CASE("a table's failure is shrunk down to no elements, and keeps its row") {
  const std::vector<WorkloadInfo> workloads = kokkos_workers()[0].workloads;
  const Case drawn = parse_case_id("check.some/openmp/f32/300/plain/op=c", workloads);
  CHECK(shrink(drawn, workloads[0], [](const Case&) { return true; }).id ==
        "check.some/openmp/f32/0/plain/op=c");
}

}  // namespace
}  // namespace gpukit
