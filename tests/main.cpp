// The entry point of every unit test program that needs no Kokkos.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
