// Runs a Kokkos application with our Kokkos Tools library: to time it, or to inspect its Views.
#include "driver/launch/kokkos_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// Old releases read only the second, and new ones warn of it.
constexpr std::array tool_variables = {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"};

/// Hashing and page faults can make a run many times as long.
constexpr double inspection_patience = 10;

/// The same place in a build tree and in an installed one.
std::string tool_library() {
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "lib/gpukit/libgpukit-kokkos-tool.so";
  if (exists(path)) return path;
  throw Error(fmt::format("--program kokkos needs {}, which is missing", path.string()));
}

class ToolNotLoaded : public NoAnswer {
 public:
  explicit ToolNotLoaded(const std::string& last_output)
      : NoAnswer(Status::error,
                 with_last_output("never loaded the tool that times kernels. It must call "
                                  "Kokkos::initialize on this machine, in a Kokkos built with "
                                  "Kokkos_ENABLE_LIBDL=ON. `--program command` needs neither",
                                  last_output)) {}
};

template <class T>
std::string_view bytes_of_array(const T* first, std::size_t count) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

void set_path(Orders::Path& path, const ResultFile& file) {
  file.path().copy(path, sizeof path - 1);
}

}  // namespace

std::vector<LogEntry> entries_from_log(std::string_view bytes, std::size_t record_size) {
  std::vector<LogEntry> entries(bytes.size() / sizeof(LogEntry));
  std::ranges::copy(bytes.substr(0, entries.size() * sizeof(LogEntry)),
                    reinterpret_cast<char*>(entries.data()));
  for (LogEntry& entry : entries) {
    for (bool* flag : {&entry.is_in_stretch, &entry.is_kept, &entry.is_unsteady,
                       &entry.is_unchanged, &entry.is_unexpected, &entry.is_adrift,
                       &entry.likeness.may_be_relabelled, &entry.likeness.has_integer_noise}) {
      *flag = *reinterpret_cast<const char*>(flag) != 0;
    }
    entry.label[sizeof entry.label - 1] = '\0';
    if (entry.counterpart >= record_size) entry.counterpart = nowhere;
  }
  return entries;
}

KokkosProgram::KokkosProgram(const ProgramOptions& options)
    : ForeignProgram(options),
      library_(tool_library()),
      tool_variable_(tool_variables[0]),
      headers_(Orders::header_slots * sizeof(std::uint64_t)) {
  for (const std::string& word : options.arguments) {
    if (!word.starts_with("--kokkos-tools-lib")) continue;
    throw InputError(in_quotes(word) + " would replace the tool that times kernels; leave it out");
  }
}

KokkosProgram::TalliedRun KokkosProgram::run_with_tool(const ProgramOptions& options,
                                                       const std::string& orders_path) const {
  const ResultFile tables(LabelTable::most_tables * sizeof(LabelTable));
  std::string users_tool;
  Environment environment = environment_of(options);
  for (const char* name : tool_variables) {
    if (!environment[name].empty()) users_tool = environment[name];
    environment.erase(name);
  }
  for (const char* name : {"KOKKOS_TOOLS_ARGS", within_variable, orders_variable}) {
    environment.erase(name);
  }
  environment[tool_variable_] = library_;
  environment[label_table_variable] = tables.path();
  if (options.within) environment[within_variable] = *options.within;
  if (!orders_path.empty()) environment[orders_variable] = orders_path;

  TalliedRun tallied{run_to_end(options, options.arguments, environment), {}};
  if (!users_tool.empty()) {
    tallied.run.warnings.push_back(
        {"tool_replaced",
         "Kokkos loads one tool, so the program ran without " + in_quotes(users_tool) + "."});
  }
  for (std::size_t start = 0; tables.piece(start, 8).find_first_not_of('\0') != std::string::npos;
       start += sizeof(LabelTable)) {
    tallied.ranks.push_back(tally_from_label_table(tables.piece(start, sizeof(LabelTable))));
  }
  if (tallied.ranks.empty()) throw ToolNotLoaded(tallied.run.last_output);
  if (options.within && std::ranges::max(tallied.ranks, {}, &RankTally::counted_s).counted_s == 0) {
    std::vector<std::string> regions;
    for (const auto& [id, slot] : tallied.ranks[0].parts) {
      if (slot.activity == Activity::region) regions.push_back(id.substr(id.find('/') + 1));
    }
    throw NoAnswer(Status::error,
                   fmt::format("never went through the region {} of --within. Its regions: {}",
                               in_quotes(*options.within),
                               regions.empty() ? "none" : clipped(joined(regions), 500)));
  }
  return tallied;
}

std::vector<std::string> KokkosProgram::find_cases() {
  Orders orders;
  set_path(orders.headers, headers_);
  const ResultFile orders_file(bytes_of_array(&orders, 1));
  try {
    survey_ = run_with_tool(options(), orders_file.path()).ranks;
  } catch (const ToolNotLoaded&) {
    tool_variable_ = tool_variables[1];
    survey_ = run_with_tool(options(), orders_file.path()).ranks;
  }
  Outcomes outcomes =
      outcomes_of_tallies(survey_, options().within ? std::nullopt : std::optional(0.0));
  for (const auto& [id, outcome] : outcomes) {
    if (outcome.round->samples_s[0] < outcome.part->trifle_s) trifles_.insert(id);
  }
  std::vector<std::string> ids;
  for (const RankTally& rank : survey_) {
    for (const CountedPart& part : rank.parts) {
      if (outcomes.erase(part.id) > 0) ids.push_back(part.id);
    }
  }
  for (const auto& entry : outcomes) ids.push_back(entry.first);
  return ids;
}

Outcomes KokkosProgram::measure(const Request& /*request*/) const {
  const auto [run, ranks] = run_with_tool(options(), "");
  Outcomes outcomes =
      outcomes_of_tallies(ranks, options().within ? std::nullopt : std::optional(run.seconds));
  Outcome& total = outcomes.at(total_case);
  total.peak_bytes = run.peak_bytes;
  total.warnings.insert(total.warnings.end(), run.warnings.begin(), run.warnings.end());
  for (auto& [id, outcome] : outcomes) outcome.warnings = std::vector(total.warnings);
  return outcomes;
}

Inspected KokkosProgram::inspect(Orders orders, const ResultFile* values,
                                 const std::vector<LogEntry>& record,
                                 std::optional<double> timeout_s) const {
  Inspected inspected;
  const ResultFile log;
  try {
    const ResultFile record_file(bytes_of_array(record.data(), record.size()));
    set_path(orders.headers, headers_);
    set_path(orders.record, record_file);
    set_path(orders.log, log);
    if (values != nullptr) set_path(orders.values, *values);
    const ResultFile orders_file(bytes_of_array(&orders, 1));

    ProgramOptions patient = options();
    patient.timeout_s = timeout_s.value_or(inspection_patience * patient.timeout_s);
    auto [run, ranks] = run_with_tool(patient, orders_file.path());
    inspected.ranks = std::move(ranks);
    inspected.seconds = run.seconds;
  } catch (const NoAnswer& failure) {
    inspected.failure = NoAnswer(failure.status(), without_arguments(failure.what(), options()));
  }
  inspected.log = entries_from_log(log.piece(0, log.size()), record.size());
  return inspected;
}

}  // namespace gpukit
