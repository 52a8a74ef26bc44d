#include "gpukit/harness/code_pages.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <map>
#include <sstream>
#include <string>

namespace gpukit {
namespace {

/// The kernel's figures for the first executable mapping, and its permissions under "mode".
std::map<std::string, std::string> first_code_mapping() {
  std::map<std::string, std::string> fields;
  std::ifstream mappings("/proc/self/smaps");
  for (std::string line; std::getline(mappings, line);) {
    std::string name;
    std::string value;
    std::istringstream(line) >> name >> value;
    if (name.ends_with(':')) {
      if (!fields.empty()) fields[name] = value;
    } else if (!fields.empty()) {
      break;
    } else if (value.find('x') != std::string::npos) {
      fields["mode"] = value;
    }
  }
  return fields;
}

TEST_CASE("copied code shares no page with the file, and cannot be written") {
  const bool is_copied = copy_code_pages();
  const auto mapping = first_code_mapping();
  CHECK(mapping.at("mode") == "r-xp");
  CHECK((mapping.at("Anonymous:") == mapping.at("Size:")) == is_copied);
}

}  // namespace
}  // namespace gpukit
