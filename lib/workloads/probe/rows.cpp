// Checks one row of a table on many draws, from the smallest up.
#include "workloads/probe/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpukit/harness/checks.hpp"
#include "gpukit/harness/describe.hpp"
#include "gpukit/reference/pattern.hpp"

namespace gpukit::tables {
namespace {

/// Up to here the rows' sums are exact, even in `float`.
constexpr int most_elements = 1 << 16;

/// Ascending, so that the first failure is a small one.
std::vector<int> sizes_to_draw(int most, int draws, std::uint64_t seed) {
  std::vector<int> sizes = {most, 0, 1, 2};
  while (std::ssize(sizes) < draws) {
    const double fraction =
        static_cast<double>(reference::hash(seed, sizes.size()) >> 11) * 0x1p-53;
    sizes.push_back(static_cast<int>(std::pow(most + 2.0, fraction)) - 1);
  }
  sizes.resize(draws);
  for (int& size : sizes) size = std::min(size, most);
  std::ranges::sort(sizes);
  return sizes;
}

const Row& row_for(const Table& table, const Case& spec) {
  const Rows& rows = table.rows_by_backend.at(spec.backend);
  const std::string name = to_text(spec.params.at("op"));
  const auto row = std::ranges::find(rows, name, &Row::name);
  if (row == rows.end()) throw Unsupported(fmt::format("{} has no {}", table.name, name));
  if (table.kokkos_version < row->since) {
    throw Unsupported(fmt::format("{} needs Kokkos {}", name, release_name(row->since)));
  }
  if (row->check == nullptr) throw Unsupported(fmt::format("{} has no {}", spec.backend, name));
  if (spec.memory != MemoryKind::device) throw Unsupported("the tables take only device memory");
  if (spec.shape.front() > most_elements) {
    throw Unsupported("the tables take at most 2^16 elements");
  }
  return *row;
}

void check_row(const Table& table, const Request& request, Device& device, Outcome& outcome) {
  const Case& spec = request.spec;
  const Row& row = row_for(table, spec);
  std::uint64_t seed = request.seed;
  for (const char letter : row.name) seed = reference::hash(seed, letter);
  const auto draws = static_cast<int>(std::get<std::int64_t>(spec.params.at("draws")));
  Validation all;
  all.unit = "exact";
  outcome.status = Status::passed;
  for (int draw = 0; const int size : sizes_to_draw(static_cast<int>(spec.shape[0]), draws, seed)) {
    Probe probe(device, reference::hash(~seed, draw++), size);
    row.check(probe, row.which);
    const std::int64_t mismatches = probe.found().mismatches;
    probe.finish();
    const Validation& found = probe.found();
    if (found.checked == 0) throw Error(row.name + " compared nothing");
    all.checked += found.checked;
    if (!found.unit.empty()) all.unit = found.unit;

    // A known defect must not hide another fault, so the draws go on after one.
    const bool is_known = probe.defect() && found.mismatches == mismatches;
    if (found.mismatches == 0 || (is_known && outcome.known_defect)) continue;
    all.mismatches = found.mismatches;
    all.first_mismatch = found.first_mismatch;
    outcome.known_defect = is_known ? probe.defect() : std::nullopt;
    declare_wrong(outcome, found, "with " + probe.arguments());
    if (!is_known) break;
  }
  outcome.validation = all;
}

}  // namespace

void check_on_a_type(Probe& probe, int which, std::initializer_list<TypedCheck> checks) {
  std::vector<TypedCheck> able(checks);
  std::erase_if(able, [](const TypedCheck& typed) { return !typed.has_row; });
  if (able.empty()) throw Unsupported("this Kokkos has no such operation for any type");
  const TypedCheck& drawn = able[probe.between(0, static_cast<int>(able.size()) - 1)];
  probe.note_word("type", drawn.type);
  drawn.check(probe, which);
}

Workload workload_of(Table table) {
  std::vector<std::string> names;
  for (const Row& row : table.rows_by_backend.begin()->second) names.push_back(row.name);
  ParamInfo op = choice_param("op", names, "The operation");
  op.sweep.assign(names.begin(), names.end());
  op.meaning = ParamMeaning::operation;
  const ParamInfo draws = integer_param("draws", 16, "How often its arguments are drawn", 1);

  WorkloadInfo info = describe({table.name, table.description, {table.size}});
  info.gpu_shape = {16 * table.size};
  info.params = {op, draws};
  info.dtypes = {DType::i32};
  info.role = Role::table;
  info.is_searched = false;
  return {info, nullptr, std::bind_front(check_row, std::move(table))};
}

}  // namespace gpukit::tables
