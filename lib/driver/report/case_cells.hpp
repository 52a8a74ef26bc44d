// The cells that a worker's tables and a foreign program's have in common.
#pragma once

#include "driver/report/description.hpp"

namespace gpukit {

/// The far end of a time's interval, as a share of that time.
Cell interval_cell(const std::optional<Timing>& timing);
Cell ceiling_cell(std::optional<double> fraction);

Cell change_cell(const ComparedCase& compared);

/// Explains the mark that `change_cell` may set, if the table's column `change` has one.
void explain_change_mark(Table& table);

Cell change_interval_cell(const ComparedCase& compared);
/// `100`, or `100 -> 110`.
Cell calls_cell(const ComparedCase& compared);

}  // namespace gpukit
