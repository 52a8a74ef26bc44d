// What the tables share: their registration, their launches and the naming of known defects.
//
// A row whose code runs in a kernel is one line of a macro, which is expanded once for the names,
// once into the kernel and once into the reference. So a whole table costs one kernel to compile.
#pragma once

// With relaxed constexpr, nvcc takes every function of a `std::vector<long double>` for device
// code.
#ifdef __NVCC__
#pragma nv_diag_suppress 20208
#endif

#include <string>
#include <utility>

#include "gpukit/backend/spaces.hpp"
#include "workloads/probe/rows.hpp"
#include "workloads/tables/since.hpp"

namespace gpukit::tables {

/// Adds the workload `name`. `Operations` has a member `template <class Exec> static Rows rows()`.
template <class Operations>
struct RegisterTable {
  RegisterTable(const char* name, const char* description, int size) {
    Table table{name, description, size, KOKKOS_VERSION};
    for_each_space([&](auto space) {
      using Exec = typename decltype(space)::type;
      table.rows_by_backend[backend_name<Exec>()] = Operations::template rows<Exec>();
    });
    register_workload(workload_of(std::move(table)));
  }
};

/// Adds the next of the rows that `check` tells apart by their order, from 0.
inline void add_row(Rows& rows, std::string name, int since, void (*check)(Probe&, int) = nullptr) {
  int which = 0;
  for (const Row& row : rows) which += row.check == check ? 1 : 0;
  rows.push_back({std::move(name), since, check, which});
}

/// Puts a failure down to a defect, if this Kokkos is older than `fixed_in` and the draw `shows`
/// it.
inline void known_defect(Probe& probe, int fixed_in, bool shows, const char* description) {
  if (KOKKOS_VERSION < fixed_in && shows) probe.blame({description, release_name(fixed_in)});
}

/// The same for one that the newest release that was tried still has.
inline void open_defect(Probe& probe, bool shows, const char* description) {
  if (shows) probe.blame({description, ""});
}

template <class Exec, class T>
using Vector = Kokkos::View<T*, Exec>;

template <class Exec>
using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

template <class Exec, class Body>
void launch(int count, const Body& body) {
  Kokkos::parallel_for("gpukit::check", Kokkos::RangePolicy<Exec>(0, count), body);
}

template <class Exec>
TeamShape draw_team(Probe& probe) {
  return probe.team(Kokkos::TeamPolicy<Exec>::vector_length_max());
}

template <class Exec>
Kokkos::TeamPolicy<Exec> teams(int league, TeamShape shape) {
  return Kokkos::TeamPolicy<Exec>(league, shape.members, shape.lanes);
}

/// `values` at every `stride`th place, with `unwritten` between them.
inline Numbers spread(const Numbers& values, int stride) {
  if (stride == 1) return values;
  Numbers wide = filled(values.size() * stride);
  for (std::size_t i = 0; i < values.size(); ++i) wide[i * stride] = values[i];
  return wide;
}

}  // namespace gpukit::tables
