// Runs the array tests inside Kokkos. The suite "big" runs only when asked for: -ts=big.
#include <doctest/doctest.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string_view>

int main(int argc, char** argv) {
  doctest::Context tests(argc, argv);
  bool names_a_suite = false;
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    names_a_suite =
        names_a_suite || argument.starts_with("-ts=") || argument.starts_with("--test-suite=");
  }
  if (!names_a_suite) tests.addFilter("test-suite-exclude", "big");

  // Three threads give chunks of unequal length, and one with neighbours on both sides.
  setenv("OMP_NUM_THREADS", "3", 1);
  setenv("KOKKOS_NUM_THREADS", "3", 1);
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 1);
  int kokkos_argc = 1;
  const Kokkos::ScopeGuard kokkos(kokkos_argc, argv);
  return tests.run();
}
