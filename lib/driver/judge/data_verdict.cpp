// What the check of a foreign program's data means for its cases.
#include "driver/judge/data_verdict.hpp"

#include "driver/documents/parts.hpp"

namespace gpukit {

bool DataVerdict::vouches_for(const std::string& id) const {
  const bool has_output = coverage.output_numbers > 0;
  if (!failures.empty() || (coverage.agreeing_writes == 0 && !has_output)) return false;
  if (id == total_case) return coverage.not_compared.empty();
  if (family_of_case(id) != "kernel") return true;
  return !in_doubt.contains(id) && ((has_output && other_output.empty()) || checked.contains(id));
}

}  // namespace gpukit
