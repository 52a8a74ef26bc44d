// `info`: the host, the workers and their backends.
#include <fmt/format.h>

#include "console.hpp"
#include "driver/documents/documents.hpp"
#include "driver/report/figures.hpp"
#include "driver/run/context.hpp"
#include "gpukit/io/text.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

using InfoRows = std::vector<std::pair<std::string, std::string>>;

std::string cache_list(const std::vector<Cache>& caches) {
  std::vector<std::string> items;
  for (const Cache& cache : caches) {
    const std::string times = cache.instances > 1 ? fmt::format("{} x ", cache.instances) : "";
    items.push_back(fmt::format("L{} {}{}", cache.level, times, size_text(cache.bytes)));
  }
  return joined(items);
}

std::string backend_facts(const BackendInfo& backend) {
  std::vector<std::string> items = {backend.execution_space};
  if (backend.is_gpu) {
    items.insert(items.end(), {backend.device_name, size_text(backend.memory_bytes),
                               backend.device_uuid, "driver " + backend.driver,
                               counted(backend.device_count, "device") + " visible"});
  } else {
    if (backend.is_cpu_device) items.push_back("on the CPU, driver " + backend.driver);
    items.push_back(counted(backend.concurrency, "thread"));
  }
  if (backend.peak_bytes_per_second) {
    items.push_back("peak " + bandwidth_text(*backend.peak_bytes_per_second));
  }
  if (!backend.caches.empty()) items.push_back(cache_list(backend.caches));
  return joined(items);
}

InfoRows host_facts(const Context& context) {
  InfoRows facts = {
      {"CPU", fmt::format("{}, {}", context.cpu, counted(context.cores, "usable core"))},
      {"Caches", cache_list(context.caches)},
      {"Memory", size_text(context.memory_bytes)},
      {"OS", context.os},
      {"Settings", pairs_text(context.settings, " ")}};
  if (context.rank) facts.emplace_back("Rank", std::to_string(*context.rank));
  for (const Warning& warning : context.warnings) facts.emplace_back("Warning", warning.message);
  return facts;
}

InfoRows worker_facts(const WorkerInfo& worker) {
  if (!worker.error.empty()) return {{"Broken", joined(split(worker.error, '\n'), " ")}};
  InfoRows facts = {{"gpukit", worker.gpukit_version},
                    {"Kokkos", worker.kokkos_version},
                    {"Compiler", worker.compiler},
                    {"Flags", worker.flags},
                    {"SIMD", joined(worker.simd_targets)}};
  for (const BackendInfo& backend : worker.backends) {
    facts.emplace_back("Backend", fmt::format("{}: {}", backend.name, backend_facts(backend)));
  }
  return facts;
}

std::string fact_sheet(const std::string& title, const InfoRows& facts, int width) {
  std::string text = printable(title) + '\n';
  for (const auto& [label, value] : facts) {
    if (!value.empty()) text += labelled_lines("  " + label, printable(value), 12, width);
  }
  return text;
}

ExitCode run_info(const Arguments& arguments) {
  const Destination destination(arguments.value("--output"));
  const WorkerSet workers =
      open_workers(worker_paths(arguments), worker_options_from(arguments, {}), take_place());
  Context context = describe_context(workers);
  context.command = CommandKind::info;
  context.warnings = timing_warnings(workers);

  if (arguments.has("--json") || destination.output()) {
    destination.write(to_json(context));
  } else {
    const int width = terminal_style(1).width;
    std::string text = fact_sheet("Host " + context.host, host_facts(context), width);
    for (const WorkerInfo& worker : context.workers) {
      text += '\n' + fact_sheet("Worker " + worker.path, worker_facts(worker), width);
    }
    print(text);
  }
  return start_failures(workers).empty() ? ExitCode::ok : ExitCode::incomplete;
}

}  // namespace

Command info_command() {
  const std::vector<Option> own = {{"--json", "", "Print it as JSON, like a report's context"},
                                   output_option("Write that JSON here"),
                                   worker_option()};
  return {.name = "info",
          .summary = "Describe the host, the workers and their backends",
          .options = own + process_options(),
          .examples = {{"What a run here would use", "info"},
                       {"Another installation's workers", "info --worker /opt/gpukit --json"}},
          .run = run_info};
}

}  // namespace gpukit
