// Optimised copies of `std::string`'s functions, which are linked ahead of the tables' own.
//
// Kokkos's libraries call these while the clock runs, and the linker gives them the first copy that
// it finds. The build keeps every inline function that this file uses.
#include <string>
#include <utility>

namespace gpukit::tables {

bool use_strings(const char* text, unsigned long number) {
  std::string label = text;
  std::string other(text, number);
  other = label + text + std::to_string(number);
  label = other;
  label += other;
  return std::string(std::move(label)) < text + std::string(other) || other == text ||
         other.empty();
}

}  // namespace gpukit::tables
