// An ordinary Kokkos application of ten kernels, for scripts/calibrate.
//
// Usage: ten_kernels ELEMENTS STEPS. A file named like the program plus `.extra` may give a
// kernel's number and a factor on its elements, since both sides of `ab` get the same arguments.
#include <Kokkos_Core.hpp>
#include <fstream>
#include <string>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 3) return 2;
  const int elements = std::stoi(argv[1]);
  const int steps = std::stoi(argv[2]);
  int planted = -1;
  double factor = 1;
  std::ifstream(std::string(argv[0]) + ".extra") >> planted >> factor;

  const Kokkos::View<double*> values(Kokkos::view_alloc("values", Kokkos::WithoutInitializing),
                                     2 * elements);
  Kokkos::deep_copy(values, 1.0);
  for (int step = 0; step < steps; ++step) {
    for (int kernel = 0; kernel < 10; ++kernel) {
      const int count = kernel == planted ? static_cast<int>(factor * elements) : elements;
      Kokkos::parallel_for(
          "step " + std::to_string(kernel), count,
          KOKKOS_LAMBDA(int i) { values(i) = (values(i) + kernel) / (values(i) + 2); });
    }
  }
  Kokkos::fence();
}
