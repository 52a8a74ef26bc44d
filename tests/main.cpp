// The entry point of every unit test program that needs no Kokkos.
#include <doctest/doctest.h>

int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
