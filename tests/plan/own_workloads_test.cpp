// Users' workloads: named variants, sweeps, ranges, paths and default shapes.
#include <random>

#include "gpukit/protocol/spelling.hpp"
#include "planning.hpp"

namespace gpukit {
namespace {

Catalogue own_worker() {
  const Variant tiled = variant_named("tiled");
  ParamInfo tile{"tile", ParamKind::integer, std::int64_t{8}, "The edge of a tile.", 1};
  tile.sweep = {std::int64_t{4}, std::int64_t{8}};
  tile.variants = {tiled};
  const ParamInfo mesh{"mesh", ParamKind::path, std::string(), "The mesh."};
  const ParamInfo step{"step", ParamKind::real, 1.0, "The time step."};

  Catalogue worker = sample_catalogues()[0];
  worker.workloads = {sample_workload("my.stencil", {tile}),
                      sample_workload("my.push", {mesh, step}), sample_workload("ceiling.read")};
  for (WorkloadInfo& workload : worker.workloads) workload.dtypes = {DType::f32, DType::f64};
  worker.workloads[0].is_searched = worker.workloads[1].is_searched = true;
  worker.workloads[0].variants = {variant_named("flat"), tiled};
  worker.workloads[0].default_shape = {9, 9};
  worker.workloads[1].variants = {Variant::plain};
  worker.workloads[1].default_shape = {5};
  worker.workloads[2].role = Role::ceiling;
  return worker;
}

Plan own_plan(const Flags& flags) {
  return make_plan(load_config(parse_selection(flags)), {own_worker()});
}

Plan config_plan(const std::string& path) {
  Flags flags;
  flags["--config"] = {path};
  return own_plan(flags);
}

/// The ids from the variant on.
std::string tails(const std::string& workload, const std::string& set,
                  const std::string& variant = "all") {
  Flags flags;
  flags["--workload"] = {workload};
  flags["--variant"] = {variant};
  if (!set.empty()) flags["--set"] = {set};
  std::vector<std::string> found;
  for (const PlannedCase& planned : own_plan(flags).cases) {
    const std::string& id = planned.spec.id;
    found.push_back(id.substr(id.find(name_of(planned.spec.variant))));
  }
  return joined(found, " ");
}

std::string mesh_of(const Plan& plan, std::size_t index = 0) {
  return to_text(plan.cases.at(index).spec.params.at("mesh"));
}

}  // namespace

TEST_CASE("a parameter sweeps only the variants that it affects") {
  CHECK(tails("my.stencil", "") == "flat tiled/tile=4 tiled");
  CHECK(tails("my.stencil", "tile=2,16") == "flat tiled/tile=2 tiled/tile=16");
  CHECK(tails("my.stencil", "tile=2", "flat") == "flat");
}

TEST_CASE("a case id is one case, also where the workload has a sweep") {
  Flags flags;
  flags["--case"] = {"my.stencil/serial/f32/3x3/tiled"};
  const Plan plan = own_plan(flags);
  CHECK(ids_of(plan) == flags["--case"][0]);
  CHECK(parse_case_id(flags["--case"][0], own_worker().workloads) == plan.cases.at(0).spec);
}

TEST_CASE("a variant is chosen by name, and an unknown one lists those that exist") {
  CHECK(tails("my.*", "tile=8", "Tiled") == "tiled");
  CHECK_REFUSED(tails("my.stencil", "", "tiles"),
                "--variant: unknown variant 'tiles'; did you mean 'tiled'? Accepted: flat, tiled");
  Flags flags;
  flags["--workload"] = {"my.push"};
  flags["--variant"] = {"flat"};
  CHECK(own_plan(flags).cases.at(0).unsupported == "my.push has no variant flat; it has plain");
}

TEST_CASE("a parameter's range doubles, as a shape's does") {
  CHECK(tails("my.stencil", "tile=2..2^4,3..7", "tiled") ==
        "tiled/tile=2 tiled/tile=4 tiled tiled/tile=16 tiled/tile=3 tiled/tile=6");
  CHECK(tails("my.push", "step=0.5..2") == "plain/step=0.5 plain plain/step=2");
  CHECK(tails("my.stencil", "tile=2^62..9223372036854775807", "tiled") ==
        "tiled/tile=4611686018427387904");
  CHECK_REFUSED(tails("my.push", "step=0..2"), "must start above 0");
  CHECK_REFUSED(tails("my.stencil", "tile=8..2"), "runs backwards");
  CHECK_REFUSED(tails("my.stencil", "tile=0..2"), "out of range for tile");
  CHECK_REFUSED(tails("my.stencil", "tile=2...8"), "two dots");
  CHECK_REFUSED(tails("my.stencil", "tile=2.."), "not a finite number");
}

TEST_CASE("any path survives the flag, the id and the resolved config") {
  const Scratch scratch;
  const std::vector<std::string> pieces{"/", ",", " ", "=",  "*", "?",  "%",      "%2F",     "..",
                                        "A", "a", "é", "\n", "'", "\"", "step=2", "\xC2\xA0"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::string path;
    for (int i = 0; i <= trial % 6; ++i) path += pieces[random() % pieces.size()];
    Flags flags;
    flags["--workload"] = {"my.push"};
    flags["--set"] = {"step=2,mesh=" + path};
    const Plan plan = own_plan(flags);
    REQUIRE(plan.cases.size() == 1);
    const Case& spec = plan.cases[0].spec;
    CHECK(mesh_of(plan) == path);
    CHECK(spec.id.find_first_of(", *?'\"\n") == std::string::npos);
    CHECK(parse_case_id(spec.id, own_worker().workloads) == spec);

    Flags by_id;
    by_id["--case"] = {spec.id};
    CHECK(own_plan(by_id).cases.at(0).spec == spec);
    CHECK(config_plan(scratch.save("c.json", resolved_config(plan).take())).cases.at(0).spec ==
          spec);
  }
  CHECK(tails("my.push", "mesh=data/A b.npy") == "plain/mesh=data%2FA%20b.npy");
  CHECK(tails("my.push", "mesh=") == "plain");
  CHECK_REFUSED(tails("my.push", "mesh=caf\xE9"), "not UTF-8");
  CHECK_REFUSED(unescaped_path("100%"), "stray %");
  CHECK_REFUSED(split_case_id("my.push/serial/f32/5/plain/mesh=data/a.npy"), "%2F for /");
}

TEST_CASE("a config's relative path starts at its folder") {
  const Scratch scratch;
  const std::string config = scratch.save(
      "c.json", R"({"cases": {"workload": "my.push", "params": {"mesh": ["a,b", "/c", ""]}}})");
  const std::filesystem::path folder = std::filesystem::canonical(config).parent_path();
  const std::filesystem::path earlier = std::filesystem::current_path();
  std::filesystem::current_path(folder.parent_path());
  const Plan from_above = config_plan(config);
  std::filesystem::current_path(GPUKIT_SOURCE_DIR "/configs");
  const Plan from_aside = config_plan(config);
  std::filesystem::current_path(earlier);
  CHECK(mesh_of(from_above) == (folder.filename() / "a,b").string());
  CHECK(mesh_of(from_aside) == (folder / "a,b").string());
  CHECK(mesh_of(from_aside, 1) == "/c");
  CHECK(mesh_of(from_aside, 2).empty());
}

TEST_CASE("long ids get folders of their own, within a file system's limit") {
  const std::string id = "a/mesh=" + std::string(300, 'x');
  CHECK(case_folder_name("a/mesh=b%2Fc") == "a_mesh=b%2Fc");
  CHECK(case_folder_name(id + "1").size() == 255);
  CHECK(case_folder_name(id + "1") != case_folder_name(id + "2"));
}

TEST_CASE("a worker with only its own workloads runs those, whatever the default suite") {
  const auto default_plan = [](const char* suite, const Catalogue& worker,
                               const Flags& flags = {}) {
    Selection selection = parse_selection(flags);
    selection.default_suite = suite;
    selection.is_timed = selection.default_suite == "quick" || selection.default_suite == "ci";
    return make_plan(load_config(selection), {worker});
  };
  for (const char* suite : {"quick", "ci", "conformance"}) {
    const Plan plan = default_plan(suite, own_worker(), {{"--exclude", {"*/f64/*"}}});
    CHECK(ids_of(plan) ==
          "my.stencil/serial/f32/9x9/flat my.stencil/serial/f32/9x9/tiled/tile=4 "
          "my.stencil/serial/f32/9x9/tiled my.push/serial/f32/5/plain");
    CHECK(plan.unmet.empty());
  }
  CHECK(default_plan("conformance", own_worker()).cases.size() == 8);

  // A file has one dtype, whether it is given or the default.
  Catalogue with_file = own_worker();
  with_file.workloads[1].params[0].default_value = std::string("mesh.npy");
  CHECK(default_plan("conformance", with_file).cases.size() == 7);
  CHECK(default_plan("conformance", with_file, {{"--set", {"mesh="}}}).cases.size() == 8);
  CHECK(default_plan("conformance", own_worker(), {{"--set", {"mesh=a"}}}).cases.size() == 7);

  Catalogue worker = own_worker();
  worker.workloads[1].default_shape.clear();
  const Plan awkward = default_plan("conformance", worker);
  CHECK(ids_of(awkward).find("my.push/serial/f64/65/plain") != std::string::npos);
  CHECK(awkward.unmet.empty());

  worker.workloads[2].name = "fault.mine";
  worker.workloads[2].role = Role::fault;
  const Plan faults = default_plan("selftest", worker);
  CHECK(ids_of(faults).find("fault.mine/") != std::string::npos);
  CHECK(ids_of(faults).find("my.push/") != std::string::npos);
  CHECK(faults.unmet.empty());
}

}  // namespace gpukit
