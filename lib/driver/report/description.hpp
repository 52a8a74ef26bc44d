// What people are told about a run, a comparison or a fleet, before it is given a format.
//
// The terminal, Markdown and HTML all lay out a `Description`, so they say the same things. Its
// text is raw: each format escapes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/documents/fleet.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

enum class Tone { plain, quiet, good, warn, bad };
constexpr auto enum_names(Tone) { return names("plain", "quiet", "good", "warn", "bad"); }

struct Cell {
  std::string text = {};
  Tone tone = Tone::plain;
  std::optional<double> value = {};  ///< What it sorts by, where that is not its text.
  std::string in_full = {};  ///< What it is short for. A page shows that on request, and finds it.
  std::string link = {};     ///< The place on a page that shows it.
};

enum class ColumnKind {
  text,
  number,
  name,     ///< Text that may be long. A terminal cuts its middle out to make the row fit.
  key,      ///< Follows the section. A terminal leaves it blank where it repeats the row above.
  section,  ///< The first column, which a terminal turns into headings.
};

struct Column {
  std::string title;
  ColumnKind kind = ColumnKind::text;
  bool minor = false;  ///< Gives way in a narrow terminal, leftmost first.
};

using Row = std::vector<Cell>;

struct Table {
  std::string title;
  std::vector<Column> columns = {};
  std::vector<Row> rows = {};
  std::string legend = {};
  bool has_heading = false;  ///< A terminal shows its title, and keeps its legend close.
  bool leads = false;        ///< A page shows it straight under the verdict.
};

/// A failure or a warning.
struct Remark {
  std::string label;  ///< `wrong`, `slower`, `cpu_steal`.
  std::string subject;
  std::string detail;
  std::string command = {};  ///< Reproduces it.
};

struct Fact {
  std::string name;
  std::string value;
};

struct Description {
  std::string title;
  ExitCode exit_code = ExitCode::ok;
  std::string summary;
  std::vector<Fact> facts = {};
  std::vector<Table> tables = {};
  std::vector<Remark> warnings = {};
  std::vector<Remark> failures = {};  ///< Formats with little room show only the first.
  std::string failures_title = {};    ///< Where their count would not be the summary's.
  /// What would make a reader mistake the figures. Every format puts these beside the verdict.
  std::vector<std::string> caveats = {};
  bool has_unchecked = false;   ///< Some case has no reference.
  bool judges_nothing = false;  ///< It gives figures, and so neither passes nor fails.
};

/// `brief` sums up where there may be thousands of rows. `full` has a row for everything.
enum class Detail { brief, full };

Description describe(const Report& report, Detail detail);
Description describe(const Comparison& comparison, Detail detail);
Description describe(const Fleet& fleet, Detail detail);

Remark case_failure(const Result& result);
Remark case_failure(const ComparedCase& compared);
Remark member_remark(const FleetMember& member);
Remark fleet_failure(const Finding& finding);
Remark worker_failure(const WorkerInfo& worker);
Remark floor_failure(const MissedExpectation& miss);

Tone tone_of(const ComparedCase& compared);
Tone tone_of(const FleetMember& member);

/// The cases that fail the gate, then the faster ones, each by size of change; then the
/// inconclusive ones; then the rest.
std::vector<const ComparedCase*> gravest_first(const Comparison& comparison);

/// `ok`, `unchecked` or `not_compared`: what a member is if it has no findings.
std::string clear_status(const FleetMember& member);

/// `PASSED`, `UNCHECKED`, `FAILED`, `WRONG` or `INCOMPLETE`, with its tone.
Cell headline(const Description& description);

/// `2 failures`, unless the description has a title for them.
std::string failures_heading(const Description& description);

inline constexpr const char* unchecked_detail =
    "It has no reference, so a wrong result would not be noticed.";

struct NamedCell {
  const char* title;
  Cell cell;
  ColumnKind kind = ColumnKind::text;
  bool minor = false;
};

/// The cells name their columns, so that the two cannot fall out of step.
void add_row(Table& table, std::vector<NamedCell> cells);

/// Whether any cell of that column has text, which holds `part`.
bool has_cell(const Table& table, std::string_view column, std::string_view part = "");

/// These add to the legend, if the table shows that column, or that mark in it.
void explain(Table& table, const std::string& column, const std::string& meaning);
void explain_mark(Table& table, std::string_view column, const std::string& mark,
                  const std::string& meaning);

/// Adds the table without its empty columns, unless it has no rows.
void add_table(Description& description, Table table);

/// Adds the fact unless its value is empty.
void add_fact(Description& description, const std::string& name, const std::string& value);

/// Appends `item` to a comma list, unless it is empty.
void add_to_list(std::string& list, const std::string& item);

/// A figure spelt by `spell`, or an empty cell.
Cell figure_cell(std::optional<double> value, std::string (*spell)(double),
                 Tone tone = Tone::plain);

Cell count_cell(std::size_t count, Tone tone = Tone::plain);

}  // namespace gpukit
