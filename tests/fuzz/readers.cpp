// The readers that are fuzzed, and libFuzzer's entry point. `scripts/fuzz` runs them.
#include "readers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "../protocol/catalogues.hpp"
#include "driver/documents/documents.hpp"
#include "driver/documents/floors.hpp"
#include "driver/judge/writes.hpp"
#include "driver/launch/kokkos_program.hpp"
#include "driver/launch/program.hpp"
#include "driver/launch/worker_image.hpp"
#include "driver/plan/plan.hpp"
#include "driver/run/output_check.hpp"
#include "driver/tool/likeness.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/harness/npy_reader.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

void must_hold(bool property, const char* what) {
  if (!property) throw std::logic_error(what);
}

/// What was read must be written as JSON that another parser takes, and that reads back the same.
template <class Refusal, class Rewrite>
bool rewrites_stably(const std::string& input, const Rewrite& rewrite) {
  std::string once;
  try {
    once = rewrite(input);
  } catch (const Refusal&) {
    return false;
  }
  must_hold(nlohmann::json::accept(once), "what was written is not strict JSON");
  must_hold(rewrite(once) == once, "what was written reads back differently");
  return true;
}

/// With a user's workload too, so that paths and named variants are read.
std::vector<Catalogue> fuzzed_catalogues() {
  ParamInfo tile{"tile", ParamKind::integer, std::int64_t{8}, "", 1};
  tile.variants = {variant_named("tiled")};
  WorkloadInfo own =
      sample_workload("my.stencil", {tile, {"mesh", ParamKind::path, std::string(), ""}});
  own.variants = {variant_named("flat"), variant_named("tiled")};
  std::vector<Catalogue> catalogues = sample_catalogues();
  for (Catalogue& catalogue : catalogues) catalogue.workloads.push_back(own);
  return catalogues;
}

std::string resolve(const Flags& flags) {
  static const std::vector<Catalogue> catalogues = fuzzed_catalogues();
  const Plan plan = make_plan(load_config(parse_selection(flags)), catalogues);
  if (!plan.cases.empty()) {
    const Case& last = plan.cases.back().spec;
    must_hold(parse_case_id(last.id, catalogues[0].workloads) == last, "an id names another case");
  }
  return resolved_config(plan).take();
}

std::string resolve_text(const std::string& config) {
  static const int file = ::memfd_create("config", MFD_CLOEXEC);
  must_hold(::ftruncate(file, 0) == 0 && ::lseek(file, 0, SEEK_SET) == 0 && write_all(file, config),
            "the config could not be saved");
  Flags flags;
  flags["--config"] = {"/proc/self/fd/" + std::to_string(file)};
  return resolve(flags);
}

bool read_shape(const std::string& input) {
  Flags flags;
  flags["--workload"] = {"reduce.sum"};
  flags["--dtype"] = {"u8,f64"};
  (input.find(':') == std::string::npos ? flags["--shape"] : flags["--axes"]) = {input};
  std::string config;
  try {
    config = resolve(flags);
  } catch (const InputError&) {
    return false;
  }
  must_hold(resolve_text(config) == config, "the resolved shapes give other cases");
  return true;
}

bool read_config(const std::string& input) {
  return rewrites_stably<InputError>(input, resolve_text);
}

bool read_any_document(const std::string& input) {
  return rewrites_stably<InputError>(input, [](const std::string& text) {
    return std::visit([](const auto& document) { return to_json(document); },
                      parse_document(text, "fuzz.partial"));
  });
}

bool read_floors(const std::string& input) {
  try {
    for (const Floor& floor : parse_expectations(input, "fuzz")) {
      must_hold(floor.bytes_per_second.value_or(0) > 0 || floor.ceiling_fraction.value_or(0) > 0,
                "a floor cannot be missed");
    }
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool read_program(const std::string& input) {
  const OpenFile file(memfd_create("program", MFD_CLOEXEC));
  must_hold(write_all(file.descriptor(), input), "the input cannot be stored");
  return holds_worker_image("/proc/self/fd/" + std::to_string(file.descriptor()));
}

/// Whatever a foreign program leaves behind must give a report that reads back.
template <class Read>
bool gives_sound_outcomes(const Read& read) {
  try {
    for (const auto& [id, outcome] : read()) {
      must_hold(decode_outcome(encode(outcome)).id == id, "an id is not plain text");
      must_hold(id == trimmed(id) && !id.empty(), "an id would read back as another");
    }
    return true;
  } catch (const NoAnswer&) {
    return false;
  }
}

bool read_label_table(const std::string& input) {
  std::string bytes = input;
  bytes.resize(sizeof(LabelTable));
  return gives_sound_outcomes(
      [&] { return outcomes_of_tallies({tally_from_label_table(bytes)}, 1.0); });
}

/// The first half is a record, and the second a follower's log.
bool read_view_log(const std::string& input) {
  const std::size_t half = input.size() / sizeof(LogEntry) / 2 * sizeof(LogEntry);
  const std::vector<LogEntry> record = entries_from_log(input.substr(0, half), 0);
  const std::vector<LogEntry> log = entries_from_log(input.substr(half), record.size());
  next_first_watched(record, log);
  for (const JudgedWrite& write : judge_writes(record, log, {})) {
    must_hold(!write.differs || !write.skipped, "a write both differs and is skipped");
  }
  return !record.empty();
}

/// The two halves are states of one View.
bool read_view_states(const std::string& input) {
  std::vector<std::byte> bytes(input.size() / 2 * 2);
  std::ranges::copy(std::as_bytes(std::span(input.data(), bytes.size())), bytes.begin());
  const ByteSpan recorded = std::span(bytes).first(bytes.size() / 2);
  const ByteSpan seen = std::span(bytes).last(bytes.size() / 2);
  const Lanes lanes = guess_lanes(recorded, seen);
  must_hold(compare_states(seen, seen, lanes, {}).agreement == Agreement::exact,
            "a View differs from itself");
  take_over(recorded, seen, lanes, compare_states(recorded, seen, lanes, {}).agreement);
  return !bytes.empty();
}

bool read_output(const std::string& input) {
  static const std::regex pattern = parse_line_pattern("[0-9a-z]");
  for (const std::string& line : split(input, '\n')) {
    must_hold(printable(readable_id("kernel/" + printable(line))).starts_with("kernel/"),
              "a name lost its family");
  }
  return !numbers_printed(input, pattern).empty();
}

bool read_gbench_run(const std::string& input) {
  return gives_sound_outcomes([&] { return outcomes_from_gbench(input); });
}

bool read_message(const std::string& input) {
  using Line = const std::string&;
  return rewrites_stably<Error>(input, [](Line line) { return encode(decode_catalogue(line)); }) ||
         rewrites_stably<Error>(input, [](Line line) { return encode(decode_request(line)); }) ||
         rewrites_stably<Error>(input, [](Line line) { return encode(decode_outcome(line)); });
}

bool read_npy_header(const std::string& input) {
  try {
    const NpyHeader header = parse_npy_header(input, std::ssize(input));
    double bytes = header.element_bytes;
    for (const std::int64_t extent : header.shape) bytes = std::min(bytes * extent, 1e100);
    must_hold(header.data_offset + bytes <= input.size(), "the elements lie beyond the file");
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

const std::map<std::string, Reader>& fuzzed_readers() {
  static const std::map<std::string, Reader> readers{
      {"shape", read_shape},         {"config", read_config},      {"report", read_any_document},
      {"expectations", read_floors}, {"program", read_program},    {"npy", read_npy_header},
      {"protocol", read_message},    {"labels", read_label_table}, {"gbench", read_gbench_run},
      {"log", read_view_log},        {"states", read_view_states}, {"output", read_output}};
  return readers;
}

}  // namespace gpukit

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const name = std::getenv("GPUKIT_FUZZ_READER");
  static const gpukit::Reader reader =
      gpukit::fuzzed_readers().at(name != nullptr ? name : "config");
  reader(std::string(data, size));
  return 0;
}
