// Names the GPUs that a process can see.
#include "gpukit/system/cards.hpp"

#include <fmt/format.h>

#include <sstream>

#include "gpukit/core/error.hpp"

namespace gpukit {

std::string uuid_text(const void* bytes) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<const unsigned char*>(bytes)[i]);
  }
  return text;
}

std::vector<std::string> visible_cards(const std::vector<std::string>& all, const char* list) {
  if (list == nullptr) return all;
  std::vector<std::string> visible;
  std::istringstream numbers(list);
  for (int number = 0; numbers >> number;) {
    if (number < 0 || number >= static_cast<int>(all.size())) {
      throw Error(fmt::format("KOKKOS_VISIBLE_DEVICES names device {}, and there are only {}",
                              number, all.size()));
    }
    visible.push_back(all[number]);
    if (numbers.peek() == ',') numbers.ignore();
  }
  return visible;
}

}  // namespace gpukit
