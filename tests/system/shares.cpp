// No two ranks of a node get the same core or card while there are enough.
#include "gpukit/system/shares.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "gpukit/core/error.hpp"
#include "gpukit/system/cards.hpp"
#include "gpukit/system/rank.hpp"

namespace gpukit {
namespace {

using Ids = std::vector<int>;
using Cards = std::vector<std::string>;

enum class Binding {
  none,               ///< Hydra, Flux, and Slurm when the tasks do not fill the allocation.
  own_cores,          ///< Slurm and PALS; Open MPI up to two ranks.
  sockets_in_turn,    ///< Open MPI 4.
  sockets_in_blocks,  ///< Open MPI 5.
  sockets_filled,     ///< Mapped by core, and bound by socket.
  sockets_at_random,  ///< A rank file.
};

Ids ids_from(int first, int count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

std::vector<Core> cores_with(const Ids& ids) {
  std::vector<Core> cores;
  for (const int id : ids) cores.push_back({{id}, {}, id});
  return cores;
}

std::vector<Ids> bound_by(Binding binding, int sockets, int width, int ranks,
                          std::mt19937& random) {
  Ids socket_of = ids_from(0, binding == Binding::sockets_at_random ? sockets * width : ranks);
  for (int& socket : socket_of) {
    socket = binding == Binding::sockets_filled ? socket / width : socket % sockets;
  }
  if (binding == Binding::sockets_in_blocks) std::sort(socket_of.begin(), socket_of.end());
  if (binding == Binding::sockets_at_random)
    std::shuffle(socket_of.begin(), socket_of.end(), random);

  const int each = sockets * width / ranks;
  std::vector<Ids> bound(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    bound[rank] = binding == Binding::none        ? ids_from(0, sockets * width)
                  : binding == Binding::own_cores ? ids_from(rank * each, each)
                                                  : ids_from(socket_of[rank] * width, width);
  }
  return bound;
}

/// What each rank takes if it cannot ask the others.
std::vector<Ids> taken_alone(const std::vector<Ids>& bound, int cores) {
  const int ranks = static_cast<int>(bound.size());
  std::vector<Ids> shares(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const CoreShare share = share_of_cores({rank, ranks, rank, ranks}, cores_with(bound[rank]),
                                           cores_with(ids_from(0, cores)));
    for (const Core& core : share.cores) shares[rank].push_back(core.id);
  }
  return shares;
}

void check_exclusive(const std::vector<Ids>& shares, const std::vector<Ids>& bound) {
  std::set<int> taken;
  for (std::size_t rank = 0; rank < bound.size(); ++rank) {
    const Ids& share = shares[rank];
    REQUIRE(!share.empty());
    REQUIRE(share.size() == shares[0].size());
    REQUIRE(std::includes(bound[rank].begin(), bound[rank].end(), share.begin(), share.end()));
    taken.insert(share.begin(), share.end());
  }
  REQUIRE(taken.size() == bound.size() * shares[0].size());
}

TEST_CASE("no core is shared, for any sockets, cores, ranks and launcher's binding") {
  std::mt19937 random(16);
  for (int trial = 0; trial < 300; ++trial) {
    const int sockets = 1 + static_cast<int>(random() % 4);
    const int width = 1 + static_cast<int>(random() % 12);
    const int ranks = 1 + static_cast<int>(random() % (sockets * width));
    const auto binding = static_cast<Binding>(trial % 6);
    CAPTURE(trial);
    const std::vector<Ids> bound = bound_by(binding, sockets, width, ranks, random);
    const std::vector<Ids> shares = deal_cores(bound);
    check_exclusive(shares, bound);

    std::size_t most = bound[0].size();
    for (const Ids& ids : bound) {
      most = std::min(most, ids.size() / std::count(bound.begin(), bound.end(), ids));
    }
    REQUIRE(shares[0].size() == most);
    if (binding < Binding::sockets_filled) {
      check_exclusive(taken_alone(bound, sockets * width), bound);
    }
  }
}

TEST_CASE("Open MPI 5's eight ranks on two packages of 32 cores get eight neighbours each") {
  std::mt19937 unused;
  const std::vector<Ids> bound = bound_by(Binding::sockets_in_blocks, 2, 32, 8, unused);
  for (int rank = 0; rank < 8; ++rank) CHECK(deal_cores(bound)[rank] == ids_from(8 * rank, 8));
  check_exclusive(taken_alone(bound, 64), bound);
}

TEST_CASE("a rank gives way to one that has no other core, and separate bindings are kept") {
  CHECK(deal_cores({{0, 1}, {0}}) == std::vector<Ids>{{1}, {0}});
  CHECK(deal_cores({{0, 1, 2}, {3}}) == std::vector<Ids>{{0, 1, 2}, {3}});
}

TEST_CASE("more ranks than cores get one each") {
  CHECK(deal_cores({{0, 1}, {0, 1}, {0, 1}, {0, 1}}) == std::vector<Ids>{{0}, {1}, {0}, {1}});
}

TEST_CASE("no card is shared, whichever of them each rank sees, in whatever order") {
  std::mt19937 random(16);
  for (int trial = 0; trial < 300; ++trial) {
    const int cards = 1 + static_cast<int>(random() % 8);
    const int ranks = 1 + static_cast<int>(random() % cards);
    Ids own = ids_from(0, cards);
    std::shuffle(own.begin(), own.end(), random);
    // Each sees one card that would be its own, and none, some or all of the rest.
    std::vector<Cards> visible(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      for (int card = 0; card < cards; ++card) {
        if (card == own[rank] || static_cast<int>(random() % 2) < trial % 3) {
          visible[rank].push_back("GPU-" + std::to_string(card));
        }
      }
      std::shuffle(visible[rank].begin(), visible[rank].end(), random);
    }
    const Ids dealt = deal_cards(visible);
    std::set<std::string> taken;
    for (int rank = 0; rank < ranks; ++rank) taken.insert(visible[rank].at(dealt[rank]));
    CAPTURE(trial);
    REQUIRE(std::ssize(taken) == ranks);
  }
}

TEST_CASE("ranks that see the same cards take them in turn, and pass over a CPU") {
  CHECK(deal_cards(std::vector<Cards>(5, Cards{"a", "b"})) == Ids{0, 1, 0, 1, 0});
  CHECK(deal_cards({Cards{"", "a", "b"}, Cards{"", "a", "b"}, Cards{""}}) == Ids{1, 2, -1});
}

TEST_CASE("KOKKOS_VISIBLE_DEVICES picks and orders the cards") {
  const Cards all = {"a", "b", "c", "d"};
  CHECK(visible_cards(all, nullptr) == all);
  CHECK(visible_cards(all, "3,1") == Cards{"d", "b"});
  CHECK_THROWS_AS(visible_cards(all, "4"), Error);
}

TEST_CASE("a UUID is spelt as nvidia-smi does") {
  CHECK(uuid_text("\x01\xff"
                  "23456789abcdef") == "GPU-01ff3233-3435-3637-3839-616263646566");
}

TEST_CASE("an AMD card has the last cache of its architecture, and an unknown one the largest") {
  CHECK(amd_level_3_bytes("gfx942:sramecc+:xnack-") == 256 << 20);
  CHECK(amd_level_3_bytes("gfx90a:sramecc+:xnack-") == 0);
  CHECK(amd_level_3_bytes("gfx1100") == 96 << 20);
  CHECK(amd_level_3_bytes("gfx9999") == 256 << 20);
}

}  // namespace
}  // namespace gpukit
