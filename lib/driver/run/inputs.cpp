// Digests of what a case reads from outside, by which stored runs on other inputs are told apart.
#include "driver/run/inputs.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>
#include <map>

#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

namespace fs = std::filesystem;

/// By SHA-1, which does not give away a secret among the words. Stored reports hold these digests,
/// so what goes into one must not change.
std::string digest_of_words(const std::vector<std::string>& words) {
  boost::uuids::uuid digest{};
  for (const std::string& word : words) digest = boost::uuids::name_generator_sha1(digest)(word);
  return to_string(digest);
}

/// Its size, and the CRC-64/XZ of its first gibibyte, which takes seconds and no more.
std::string checksum_of_file(const fs::path& path) {
  constexpr int most_blocks = 1 << 14;
  boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~0ULL, ~0ULL, true, true> sum;
  std::vector<char> block(std::size_t{1} << 16);
  std::ifstream file(path, std::ios::binary);
  for (int blocks = 0; file && blocks < most_blocks; ++blocks) {
    file.read(block.data(), std::ssize(block));
    sum.process_bytes(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  std::error_code ignored;
  return fmt::format("contents {} {:016x}", fs::file_size(path, ignored), sum.checksum());
}

/// What a launcher or an interpreter is given to run is the code under test, and no input.
bool is_code_file(const fs::path& path, fs::file_status status) {
  constexpr auto endings =
      names(".py", ".sh", ".jl", ".js", ".pl", ".rb", ".R", ".lua", ".jar", ".so", ".dll", ".wasm");
  return (status.permissions() & fs::perms::owner_exec) != fs::perms::none ||
         std::ranges::count(endings, path.extension().string()) > 0;
}

fs::file_time_type time_written(const fs::path& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

std::string meaning_of_argument(const fs::path& value, fs::file_time_type written_before) {
  std::error_code ignored;
  // Such as /dev/stdout, which is not the same file to us as to the program.
  if (value.parent_path() == "/dev" || value.parent_path() == "/dev/fd" ||
      value.native().starts_with("/proc/"))
    return value;
  const fs::file_status status = fs::status(value, ignored);
  if (is_regular_file(status)) {
    if (time_written(value) != written_before) return "output";
    if (!is_code_file(value, status)) return checksum_of_file(value);
  }
  if (!exists(status) && !value.is_absolute()) return value;
  if (equivalent(value, ".", ignored)) return ".";
  return (value.has_filename() ? value : value.parent_path()).filename();
}

}  // namespace

void digest_input_files(std::vector<Result>& results, const std::vector<Catalogue>& catalogues) {
  std::map<std::string, const WorkloadInfo*> workloads;
  for (const Catalogue& catalogue : catalogues) {
    for (const WorkloadInfo& info : catalogue.workloads) workloads.emplace(info.name, &info);
  }
  std::map<std::string, std::string> checksums;  // By path.
  for (Result& result : results) {
    const auto workload = workloads.find(result.spec.workload);
    if (workload == workloads.end() || !is_measured(result.status)) continue;
    std::vector<std::string> words;
    for (const auto& [name, value] : result.spec.params) {
      const ParamInfo* param = find_param(*workload->second, name);
      if (param == nullptr || param->kind != ParamKind::path) continue;
      const std::string path = to_text(value);
      if (std::error_code ignored; !fs::is_regular_file(path, ignored)) continue;
      if (!checksums.contains(path)) checksums[path] = checksum_of_file(path);
      words.push_back(checksums[path]);
    }
    if (!words.empty()) result.inputs = digest_of_words(words);
  }
}

ProgramInputs::ProgramInputs(const std::vector<std::string>& arguments,
                             const std::optional<std::string>& within) {
  if (within) arguments_.push_back({"within " + *within, {}, {}});
  for (const std::string& word : arguments) {
    if (word.starts_with("--benchmark_")) continue;
    std::error_code ignored;
    const std::size_t start = fs::exists(word, ignored) ? 0 : word.find('=') + 1;
    const fs::path value = word.substr(start);
    arguments_.push_back({word.substr(0, start), value, time_written(value)});
  }
}

std::string ProgramInputs::digest() const {
  std::vector<std::string> words = {"arguments"};
  for (const auto& [key, value, written] : arguments_) {
    words.push_back(key + meaning_of_argument(value, written));
  }
  return digest_of_words(words);
}

}  // namespace gpukit
