// Deals a node's cores and cards to its ranks, from what each of them may use.
#include "gpukit/system/shares.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace gpukit {
namespace {

/// What each rank would take, best first.
using Wishes = std::vector<std::vector<int>>;

/// A maximum matching, grown by augmenting paths.
class Dealer {
 public:
  explicit Dealer(const Wishes& wishes) : wishes_(wishes) {}

  /// Whether the rank got one more item, for which others may have had to change theirs.
  bool give_one(std::size_t rank) {
    std::set<std::size_t> asked;
    return give_one(rank, asked);
  }

  [[nodiscard]] bool holds(std::size_t rank, int item) const {
    const auto owner = owners_.find(item);
    return owner != owners_.end() && owner->second == rank;
  }

 private:
  bool give_one(std::size_t rank, std::set<std::size_t>& asked) {
    if (!asked.insert(rank).second) return false;
    for (const int item : wishes_[rank]) {
      if (owners_.emplace(item, rank).second) return true;
    }
    for (const int item : wishes_[rank]) {
      if (!give_one(owners_[item], asked)) continue;
      owners_[item] = rank;
      return true;
    }
    return false;
  }

  const Wishes& wishes_;
  std::map<int, std::size_t> owners_;
};

/// Ranks with the same list start at even distances along it, so that they spread over its caches.
Wishes staggered(const Wishes& lists) {
  Wishes wishes = lists;
  for (auto own = lists.begin(); own != lists.end(); ++own) {
    std::vector<int>& list = wishes[own - lists.begin()];
    const auto before = std::count(lists.begin(), own, *own);
    const auto alike = std::count(lists.begin(), lists.end(), *own);
    std::rotate(list.begin(), list.begin() + before * std::ssize(list) / alike, list.end());
  }
  return wishes;
}

}  // namespace

std::vector<std::vector<int>> deal_cores(const std::vector<std::vector<int>>& bound) {
  std::set<int> all;
  std::size_t listed = 0;
  for (const std::vector<int>& cores : bound) {
    all.insert(cores.begin(), cores.end());
    listed += cores.size();
  }
  if (listed == all.size()) return bound;

  // One more core each, for as long as all can have one.
  const Wishes wishes = staggered(bound);
  Dealer dealer(wishes);
  std::vector<std::vector<int>> shares(bound.size());
  for (bool is_first = true, is_even = true; is_even; is_first = false) {
    for (std::size_t rank = 0; rank < bound.size(); ++rank) {
      if (!bound[rank].empty() && !dealer.give_one(rank)) is_even = false;
    }
    for (std::size_t rank = 0; (is_even || is_first) && rank < bound.size(); ++rank) {
      shares[rank] = bound[rank];
      std::erase_if(shares[rank], [&](int core) { return !dealer.holds(rank, core); });
      if (shares[rank].empty() && !bound[rank].empty()) {
        shares[rank] = {bound[rank][rank % bound[rank].size()]};
      }
    }
  }
  return shares;
}

std::vector<int> deal_cards(const std::vector<std::vector<std::string>>& visible) {
  std::map<std::string, int> numbers;
  Wishes wishes(visible.size());
  std::vector<std::vector<int>> positions(visible.size());
  for (std::size_t rank = 0; rank < visible.size(); ++rank) {
    for (int position = 0; position < std::ssize(visible[rank]); ++position) {
      const std::string& card = visible[rank][position];
      if (card.empty()) continue;
      wishes[rank].push_back(numbers.emplace(card, numbers.size()).first->second);
      positions[rank].push_back(position);
    }
  }
  Dealer dealer(wishes);
  for (std::size_t rank = 0; rank < visible.size(); ++rank) dealer.give_one(rank);

  std::vector<int> dealt(visible.size(), -1);
  for (std::size_t rank = 0; rank < visible.size(); ++rank) {
    const std::vector<int>& cards = wishes[rank];
    if (cards.empty()) continue;
    const auto own = std::find_if(cards.begin(), cards.end(),
                                  [&](int card) { return dealer.holds(rank, card); });
    dealt[rank] = positions[rank][own != cards.end() ? own - cards.begin() : rank % cards.size()];
  }
  return dealt;
}

}  // namespace gpukit
