// Many globs at once, indexed so that a text is held only against the few that could match it.
#include "gpukit/io/glob.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::vector<std::string> plain_runs(std::string glob) {
  std::replace(glob.begin(), glob.end(), '?', '*');
  return split(folded(glob), '*');
}

std::size_t edge_key(std::size_t node, char c) {
  return 256 * node + static_cast<unsigned char>(c);
}

}  // namespace

GlobSet::GlobSet(std::vector<std::string> globs) : globs_(std::move(globs)) {
  std::unordered_map<std::string, std::size_t> uses;
  for (const std::string& glob : globs_) {
    for (const std::string& run : plain_runs(glob)) ++uses[run];
  }
  const auto is_rarer = [&](const std::string& a, const std::string& b) {
    return std::tuple(a.empty(), uses[a], b.size()) < std::tuple(b.empty(), uses[b], a.size());
  };
  for (std::size_t i = 0; i < globs_.size(); ++i) {
    const std::vector<std::string> runs = plain_runs(globs_[i]);
    std::size_t node = 0;
    for (const char c : *std::min_element(runs.begin(), runs.end(), is_rarer)) {
      node = edges_.try_emplace(edge_key(node, c), edges_.size() + 1).first->second;
    }
    globs_at_.resize(edges_.size() + 1);
    globs_at_[node].push_back(i);
  }
}

std::vector<std::size_t> GlobSet::candidates(std::string_view text) const {
  const std::string lower = edges_.empty() ? "" : folded(text);
  std::vector<std::size_t> found = globs_at_[0];
  for (std::size_t start = 0; start < lower.size(); ++start) {
    for (std::size_t at = start, node = 0; at < lower.size(); ++at) {
      const auto edge = edges_.find(edge_key(node, lower[at]));
      if (edge == edges_.end()) break;
      node = edge->second;
      found.insert(found.end(), globs_at_[node].begin(), globs_at_[node].end());
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<std::size_t> GlobSet::matching(std::string_view text) const {
  std::vector<std::size_t> found = candidates(text);
  std::erase_if(found, [&](std::size_t i) { return !glob_matches(globs_[i], text); });
  return found;
}

}  // namespace gpukit
