// The names that a Kokkos application's kernels are shown and paired by.
#include "driver/documents/parts.hpp"

#include <doctest/doctest.h>

namespace gpukit {
namespace {

TEST_CASE("a type's name is demangled and loses its namespaces, and a label stays as it is") {
  CHECK(readable_id("kernel/N2ns4StepINS_4MeshELi4EEE/3Tag") == "kernel/Step<Mesh, 4>/Tag");
  for (const char* id :
       {"kernel/f", "kernel/Force::compute (a, b)", "kernel/3D step", "region/3Tag"}) {
    CHECK(readable_id(id) == id);
  }
}

TEST_CASE("a lambda has one home, whichever Kokkos names it") {
  CHECK(home_of_lambda("kernel/Z5solveiEUliE0_") == "kernel/solve");
  CHECK(home_of_lambda("kernel/solve(int)::<lambda(int)>") == "kernel/solve");
  CHECK(home_of_lambda("kernel/solve").empty());
}

}  // namespace
}  // namespace gpukit
