// Whether a run passed. The exit code and every rendering take their answer from here.
#pragma once

#include "driver/documents/report.hpp"
#include "driver/judge/findings.hpp"

namespace gpukit {

/// Whether the case is one of `selftest`'s kernels that are broken on purpose.
bool is_planted_fault(const Result& result, const Context& context);

/// A planted fault turns the meaning round: `wrong` is a catch, and `passed` or `unchecked` a miss.
Grade grade_of(const Result& result, const Context& context);
ExitCode exit_code_of(const Result& result, const Context& context);

Grade grade_of(const MissedExpectation& miss);

/// The worst over the results and floors. An interrupted run, a worker that could not start, a run
/// in which nothing ran and a `validate` in which nothing was checked are `incomplete`.
ExitCode exit_code_of(const Report& report);

}  // namespace gpukit
