// Tells of a foreign program: where its time went, and how much of its data was compared.
#pragma once

#include "driver/report/description.hpp"

namespace gpukit {

/// Whether its cases are parts of one run.
bool has_parts(const Report& report);
bool has_parts(const Comparison& comparison);

/// By share of the run. A brief one fits a screen, and folds the smallest parts into one row.
Table parts_table(const Report& report, Detail detail);
Table parts_table(const Comparison& comparison, Detail detail);

/// The data that were compared, peak memory and the slowest rank.
void add_program_facts(Description& description, const Report& report);
void add_program_facts(Description& description, const Comparison& comparison);

/// The key `breakdown` of the page's data: a bar for each side or thread count.
void write_breakdown(JsonWriter& json, const Report& report);
void write_breakdown(JsonWriter& json, const Comparison& comparison);

}  // namespace gpukit
