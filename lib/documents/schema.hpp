// The JSON Schemas of `configs/schemas`, compiled in.
#pragma once

#include <string_view>

namespace gpukit {

/// `kind` is `config`, `report`, `comparison`, `fleet` or `expectations`. Throws `InputError`.
std::string_view schema_text(std::string_view kind);

}  // namespace gpukit
