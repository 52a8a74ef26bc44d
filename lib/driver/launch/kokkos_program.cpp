// Times the kernels and regions of a Kokkos application, through our Kokkos Tools library.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "driver/launch/label_table.hpp"
#include "driver/launch/program_run.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// Kokkos 3 reads only the first. Later releases prefer the second, and abort if the two differ.
constexpr std::array tool_variables = {"KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"};

/// The same place in a build tree and in an installed one.
std::string tool_library() {
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "lib/gpukit/libgpukit-kokkos-tool.so";
  if (exists(path)) return path;
  throw Error(fmt::format("--program kokkos needs {}, which is missing", path.string()));
}

std::string id_of_slot(const LabelTable::Slot& slot) {
  const std::string_view label(slot.text, std::min<std::size_t>(slot.length, sizeof slot.text));
  std::string id = (slot.is_region != 0 ? "region/" : "kernel/") + printable(label);
  if (label.size() < slot.length) id += fmt::format("...{:016x}", slot.hash);
  return std::string(trimmed(id));
}

class KokkosProgram final : public ForeignProgram {
 public:
  using ForeignProgram::ForeignProgram;

  std::vector<std::string> find_cases() override {
    std::vector<std::string> ids;
    for (const auto& entry : measure({})) ids.push_back(entry.first);
    return ids;
  }

  [[nodiscard]] Outcomes measure(const Request& /*request*/) const override {
    const ResultFile table(sizeof(LabelTable));
    std::string users_tool;
    Environment environment = current_environment();
    for (const char* name : tool_variables) {
      if (!environment[name].empty()) users_tool = environment[name];
      environment[name] = library_;
    }
    environment.erase("KOKKOS_TOOLS_ARGS");
    environment[label_table_variable] = table.path();

    ProgramRun run = run_to_end(options(), options().arguments, environment);
    if (!users_tool.empty()) {
      run.warnings.push_back(
          {"tool_replaced",
           "Kokkos loads one tool, so the program ran without " + in_quotes(users_tool) + "."});
    }
    Outcomes outcomes;
    try {
      outcomes = outcomes_from_label_table(table.contents());
    } catch (const NoAnswer& failure) {
      throw NoAnswer(failure.status(), with_last_output(failure.what(), run.last_output));
    }
    Outcome& total = outcomes.at(total_case);
    total.round->samples_s = {run.seconds};
    for (auto& [id, outcome] : outcomes) {
      outcome.warnings.insert(outcome.warnings.end(), run.warnings.begin(), run.warnings.end());
    }
    return outcomes;
  }

 private:
  std::string library_ = tool_library();
};

}  // namespace

Outcomes outcomes_from_label_table(std::string_view bytes) {
  const auto refuse = [](const std::string& what) { throw NoAnswer(Status::error, what); };
  const auto table = std::make_unique<LabelTable>();
  if (bytes.size() != sizeof *table) refuse("damaged the table of its kernels' times");
  std::memcpy(table.get(), bytes.data(), bytes.size());
  if (table->initialised == 0) {
    refuse(
        "never loaded the tool that times kernels. It must call Kokkos::initialize on this "
        "machine, in a Kokkos built with Kokkos_ENABLE_LIBDL=ON. `--program command` needs "
        "neither");
  }
  if (table->labels > LabelTable::most_labels) {
    refuse(
        fmt::format("has more than {} labels. Keep counters out of them, or use `--program "
                    "command`",
                    LabelTable::most_labels));
  }

  Outcomes outcomes = {{total_case, unchecked_outcome(total_case, {1e-9})}};
  for (const LabelTable::Slot& slot : table->slots) {
    if (slot.calls == 0) continue;
    // Labels that differ only in spaces at their end share an id, and add up.
    const std::string id = id_of_slot(slot);
    Outcome& outcome = outcomes.try_emplace(id, unchecked_outcome(id, {0})).first->second;
    outcome.round->samples_s[0] += 1e-9 * std::max(static_cast<double>(slot.nanoseconds), 1.0);
    outcome.counters["calls"] += static_cast<double>(slot.calls);
  }
  if (table->finalised >= table->initialised) return outcomes;
  for (auto& [id, outcome] : outcomes) {
    outcome.warnings.push_back({"not_finalised",
                                "The program ended without Kokkos::finalize. A region that was "
                                "open then is not counted."});
  }
  return outcomes;
}

std::unique_ptr<ForeignProgram> make_kokkos_program(const ProgramOptions& options) {
  for (const std::string& word : options.arguments) {
    if (!word.starts_with("--kokkos-tools-lib")) continue;
    throw InputError(in_quotes(word) + " would replace the tool that times kernels; leave it out");
  }
  return std::make_unique<KokkosProgram>(options);
}

}  // namespace gpukit
