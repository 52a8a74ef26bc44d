// One row of a CSV export.
#pragma once

#include <cmath>
#include <optional>

#include "driver/report/escape.hpp"
#include "gpukit/io/numbers.hpp"

namespace gpukit {

/// Its cells name their columns, so that a header cannot fall out of step with them.
class CsvRow {
 public:
  void text(std::string_view column, std::string_view value) { add(column, escape_csv(value)); }

  void real(std::string_view column, std::optional<double> value) {
    add(column, value && std::isfinite(*value) ? number_text(*value) : "");
  }

  void integer(std::string_view column, std::optional<std::int64_t> value) {
    add(column, value ? std::to_string(*value) : "");
  }

  std::string header() const { return header_ + "\r\n"; }
  std::string line() const { return line_ + "\r\n"; }

 private:
  void add(std::string_view column, const std::string& cell) {
    const char* comma = header_.empty() ? "" : ",";
    header_.append(comma).append(escape_csv(column));
    line_.append(comma).append(cell);
  }

  std::string header_;
  std::string line_;
};

}  // namespace gpukit
