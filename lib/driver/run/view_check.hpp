// Which runs it takes to say whether a Kokkos application's Views are right.
#pragma once

#include "driver/run/view_record.hpp"

namespace gpukit {

/// Does the new side compute what the old one does? Both throw only `Interrupted`.
DataVerdict compare_views(const KokkosProgram& old_side, const KokkosProgram& new_side,
                          const DataRules& rules);

/// Does the program repeat its own results, whatever its new Views hold?
DataVerdict validate_views(const KokkosProgram& program, const DataRules& rules);

}  // namespace gpukit
