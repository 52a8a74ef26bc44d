// How a workload describes itself and its parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

/// Offers the `plain` variant and the contiguous layout, at any rank. Change the result for more.
WorkloadInfo describe(std::string name, std::string description,
                      std::vector<ParamInfo> params = {});

struct WorkloadDescription {
  std::string name;
  std::string description;
  std::vector<std::int64_t> shape =
      {};  ///< What runs if the user gives none. It also fixes the rank.
  std::vector<std::string> variants = {"plain"};
  std::vector<ParamInfo> params = {};
  std::vector<Layout> layouts = {Layout::contiguous};
  int revision = 1;
  /// In place of `shape` on a GPU, where a small kernel would time only its launch.
  std::vector<std::int64_t> gpu_shape = {};
};

WorkloadInfo describe(const WorkloadDescription& workload);

ParamInfo real_param(std::string name, double default_value, std::string description);
ParamInfo integer_param(std::string name, std::int64_t default_value, std::string description,
                        std::optional<std::int64_t> min = {}, std::optional<std::int64_t> max = {});

/// The first choice is the default.
ParamInfo choice_param(std::string name, std::vector<std::string> choices, std::string description);

/// The default, an empty path, names no file.
ParamInfo path_param(std::string name, std::string description, std::string default_path = "");

/// Says that a parameter changes how these variants work, and not what they compute. Its values
/// then compete for the fastest. `sweep` is what runs if the user gives none.
ParamInfo tuning(ParamInfo param, const std::vector<std::string>& variants,
                 std::vector<ParamValue> sweep = {});

}  // namespace gpukit
