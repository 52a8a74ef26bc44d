// Which commit a run measured.
#pragma once

#include "driver/documents/report.hpp"

namespace gpukit {

/// From the variables that CI services set, if there are any.
void take_commit_from_environment(Context& context);

/// The tags `commit`, `commit_date` and `commit_subject` overrule what the context holds. A commit
/// that is only the word `HEAD` is unknown.
void take_commit_from_tags(Context& context);

}  // namespace gpukit
