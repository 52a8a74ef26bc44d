// Many globs at once, indexed so that a text is held only against the few that could match it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gpukit {

class GlobSet {
 public:
  explicit GlobSet(std::vector<std::string> globs = {});

  [[nodiscard]] const std::vector<std::string>& globs() const { return globs_; }

  /// The indices of the globs for which `glob_matches` holds, ascending.
  [[nodiscard]] std::vector<std::size_t> matching(std::string_view text) const;

  /// The indices that `matching` tries, which is what it costs.
  [[nodiscard]] std::vector<std::size_t> candidates(std::string_view text) const;

 private:
  std::vector<std::string> globs_;
  /// A trie of each glob's rarest run of plain characters: from 256 * node + byte to the next node.
  std::unordered_map<std::size_t, std::size_t> edges_;
  std::vector<std::vector<std::size_t>> globs_at_{1};  ///< By node. The root is the empty run.
};

}  // namespace gpukit
