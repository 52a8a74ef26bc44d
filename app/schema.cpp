// `schema`: prints the JSON Schema of a kind of file.
#include "gpukit/documents/schema.hpp"

#include "command.hpp"
#include "console.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

Command schema_command() {
  const std::vector<std::string> kinds = {"config", "report", "comparison", "fleet",
                                          "expectations"};
  return {
      .name = "schema",
      .summary = "Print the JSON Schema of a kind of file",
      .options = {{"KIND", "", joined(kinds), Arity::once, kinds},
                  output_option("Write the schema here")},
      .examples = {{"For an editor to check configs with", "schema config -o config.schema.json"}},
      .run = [](const Arguments& arguments) {
        const std::string_view text = schema_text(*arguments.value("KIND"));
        Destination(arguments.value("--output")).write(text);
        return ExitCode::ok;
      }};
}

}  // namespace gpukit
