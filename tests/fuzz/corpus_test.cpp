// Replays the fuzzers' seeds and finds, with any compiler.
#include "../io/support.hpp"
#include "readers.hpp"

namespace gpukit {

TEST_CASE("each stored input is accepted or refused, as its name says") {
  for (const auto& reader : fuzzed_readers()) {
    const std::string folder = GPUKIT_SOURCE_DIR "/tests/fuzz/corpus/" + reader.first;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      const std::string path = file.path();
      CAPTURE(path);
      const bool is_good = !file.path().filename().string().starts_with("refused-");
      CHECK(reader.second(contents_of(path)) == is_good);
    }
  }
}

}  // namespace gpukit
