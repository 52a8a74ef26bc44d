// Deals a node's cores and cards to its ranks, from what each of them may use.
#pragma once

#include <string>
#include <vector>

namespace gpukit {

/// `bound[rank]` lists cores by id, neighbours next to each other. Each rank gets some of its own,
/// and two get the same core only if the bindings leave no other way. Ranks whose bindings overlap
/// get equal numbers, even if cores are left over, so that their timings can be compared.
std::vector<std::vector<int>> deal_cores(const std::vector<std::vector<int>>& bound);

/// `visible[rank]` lists cards by identity, with an empty one where a card may not be taken. Gives
/// each rank a position in its list, or -1 if it has no card. Two get the same card only if there
/// is no other way.
std::vector<int> deal_cards(const std::vector<std::vector<std::string>>& visible);

}  // namespace gpukit
