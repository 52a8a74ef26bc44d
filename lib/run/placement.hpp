// Where this process stands in a parallel job, and the file names that follow from it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpukit/system/rank.hpp"

namespace gpukit {

struct JobPlacement {
  std::string host;
  std::optional<Rank> rank;
  bool shares_cores = false;  ///< The node has more ranks than cores.
  std::optional<int> device;
  bool device_is_own = false;  ///< No other rank on this node has the same `{device}`.
};

/// Under a launcher, this confines the process and its workers to the rank's own cores.
JobPlacement take_place();

struct OwnPath {
  std::string path;
  bool rank_added = false;  ///< Other ranks could have had the same name.
};

/// Replaces `{host}`, `{rank}` and `{device}`, which without a GPU is the local rank. If that does
/// not tell the ranks apart, `.rankN` goes before the extension. Throws `InputError` for any other
/// word in braces.
OwnPath parse_own_path(std::string_view pattern, const JobPlacement& placement);

}  // namespace gpukit
