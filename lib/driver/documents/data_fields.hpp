// The JSON of a data check, which reports and comparisons share. Private to this folder.
#pragma once

#include "driver/documents/data_check.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {

void describe(const auto& field, Is<DataFinding> auto& finding) {
  field.required("kind", finding.kind);
  field("kernel", finding.kernel);
  field("call", finding.call);
  field("view", finding.view);
  field("index", finding.index);
  field("old", finding.old_value);
  field("new", finding.new_value);
  field("relative_error", finding.relative_error);
  field("message", finding.message);
  field("case_id", finding.case_id);
}

void describe(const auto& field, Is<SkippedWrites> auto& skipped) {
  field.required("reason", skipped.reason);
  field("writes", skipped.writes);
  field("views", skipped.views);
}

void describe(const auto& field, Is<DataCoverage> auto& coverage) {
  field("calls", coverage.calls);
  field("watched_calls", coverage.watched_calls);
  field("agreeing_writes", coverage.agreeing_writes);
  field("not_compared", coverage.not_compared);
  field("output_numbers", coverage.output_numbers);
}

}  // namespace gpukit
