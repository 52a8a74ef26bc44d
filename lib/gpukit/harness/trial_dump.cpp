// Saves a trial's arrays, for NumPy.
#include <fmt/format.h>

#include "gpukit/harness/npy.hpp"
#include "gpukit/harness/trial.hpp"

namespace gpukit {

void Trial::dump(const std::string& folder) {
  const std::filesystem::path path(folder);
  if (!inputs_.copies) {
    int number = 0;
    for (const reference::Source& source : sources()) {
      write_npy(path / ("in" + std::to_string(number++) + ".npy"), source);
    }
    return write_npy(path / "out.npy", staging_.download(only_output()));
  }
  for (std::size_t k = 0; k < declaration_->operands.size(); ++k) {
    const Operand& operand = declaration_->operands[k];
    const auto write = [&](const char* stage, std::byte* base) {
      write_npy(path / fmt::format("{}.{}.npy", name_in(declaration_->operands, k), stage),
                operand.elements_at(base), operand.element.dtype);
    };
    if (!operand.starts_poisoned()) write("in", inputs_.copies->start(k));
    if (!operand.is_output()) continue;
    write("out", staging_.download(operand).base);
    if (declaration_->host_reference) write("expected", inputs_.copies->expected(k));
  }
}

}  // namespace gpukit
