// Where this process stands in a parallel job, and the file names that follow from it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpukit/system/rank.hpp"

namespace gpukit {

class NodeMeeting;

struct JobPlacement {
  std::string host;
  std::optional<Rank> rank;
  std::optional<int> device;
  bool device_is_own = false;  ///< No other rank on this node has the same `{device}`.
  bool shares_cores = false;
  bool shares_device = false;
  bool has_met_all = true;  ///< Otherwise it took its share by its local rank alone.
  bool is_assumed = false;  ///< That share rests on a guess about the others.
  std::shared_ptr<NodeMeeting> meeting;
};

/// Under a launcher, this meets the node's other ranks, and confines the process and its workers to
/// cores of its own.
JobPlacement take_place();

/// Agrees with those ranks on a device, unless one is `asked` for. `cards` are the identities of
/// those that this process sees. Every rank must call it once, even with none.
void take_device(JobPlacement& placement, std::vector<std::string> cards, std::optional<int> asked,
                 double timeout_s);

struct OwnPath {
  std::string path;
  bool rank_added = false;  ///< Other ranks could have had the same name.
};

/// Replaces `{host}`, `{rank}` and `{device}`, which without a GPU is the local rank. If that does
/// not tell the ranks apart, `.rankN` goes before the extension. Throws `InputError` for any other
/// word in braces.
OwnPath parse_own_path(std::string_view pattern, const JobPlacement& placement);

}  // namespace gpukit
