// Names the GPUs that a process can see.
#include "gpukit/system/cards.hpp"

#include <fmt/format.h>

#include <map>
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

std::int64_t amd_level_3_bytes(std::string_view architecture) {
  // From the table of GPU specifications in ROCm's manual.
  static const std::map<std::string_view, std::int64_t> mebibytes = {
      {"gfx803", 0},   {"gfx900", 0},    {"gfx906", 0},   {"gfx908", 0},   {"gfx90a", 0},
      {"gfx1012", 0},  {"gfx1030", 128}, {"gfx1031", 96}, {"gfx1032", 32}, {"gfx1100", 96},
      {"gfx1101", 64}, {"gfx1102", 32},  {"gfx942", 256}, {"gfx950", 256}};
  // Too small a guess would pass a cache's bandwidth off as the memory's.
  constexpr std::int64_t largest_known = 256;
  const auto known = mebibytes.find(architecture.substr(0, architecture.find(':')));
  return (known == mebibytes.end() ? largest_known : known->second) << 20;
}

}  // namespace gpukit
