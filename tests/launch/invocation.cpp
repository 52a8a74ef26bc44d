// The command that reproduces a case survives a shell, and reports keep only what steers a run.
#include "driver/launch/invocation.hpp"

#include <doctest/doctest.h>

namespace gpukit {
namespace {

TEST_CASE("a path with spaces and quotes stays one word") {
  Request request;
  request.spec.id = "fill.value/cuda/f32/8/tuned/value=2";
  request.seed = 9;
  request.sampling = Sampling{.cache = CacheMode::cold};
  const std::string command = reproduce_command({.path = "/it's $here/w", .device = 1}, request);
  CHECK(command.ends_with(R"( '/it'\''s $here/w' --case fill.value/cuda/f32/8/tuned/value=2)"
                          " --seed 9 --device 1 --cold"));
}

TEST_CASE("a word with a control in it is quoted so that it can be printed") {
  CHECK(shell_command({"a\tb", "'\\\n1"}) == R"($'a\011b' $'\047\134\0121')");
}

TEST_CASE("the rest of the environment stays out of a report") {
  const Environment settings = runtime_settings({{"OMP_PLACES", "cores"},
                                                 {"CUDA_VISIBLE_DEVICES", "1"},
                                                 {"Kokkos_ROOT", "/k"},
                                                 {"KOKKOS_CI_TOKEN", "x"},
                                                 {"SYCL_LICENSE_KEY", "x"},
                                                 {"OMP_SECRET", "x"},
                                                 {"KEY", "x"}});
  CHECK(settings == Environment{{"OMP_PLACES", "cores"}, {"CUDA_VISIBLE_DEVICES", "1"}});
}

TEST_CASE("whatever can change the size of a team is recorded") {
  const Environment team = {{"OMP_DYNAMIC", "true"},          {"OMP_THREAD_LIMIT", "2"},
                            {"OMP_MAX_ACTIVE_LEVELS", "0"},   {"OMP_NUM_THREADS", "4,2"},
                            {"KMP_DEVICE_THREAD_LIMIT", "2"}, {"KOKKOS_NUM_THREADS", "3"}};
  CHECK(runtime_settings(team) == team);
}

}  // namespace
}  // namespace gpukit
