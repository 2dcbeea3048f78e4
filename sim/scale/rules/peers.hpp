// Defines the rules that give a rank its peer, at any number of ranks.
#pragma once

#include <optional>

#include "scale/rules/grid.hpp"

namespace forerun::scale {

// How a peer's distance changes from one iteration of a loop to the next.
enum class Progression : std::uint8_t { constant, doubling, counting };

// The rank whose peer is wanted: its position in its communicator, and the grid if the communicator is the
// world.
struct PeerQuery {
  int member;
  int size;
  const Shape* grid;
};

struct PeerText {
  std::string peer;
  std::vector<std::string> conditions;  // under which the peer exists
};

struct Peer {
  // Among rules that explain the same messages, the earlier rule is preferred.
  enum class Rule : std::uint8_t {
    shift,      // a fixed offset on a non-periodic grid
    wrap,       // a fixed offset on a periodic grid
    flip,       // an exclusive or, as in a butterfly
    fixed,      // the same peer for all ranks
    last,       // the last rank
    opposite,   // halfway around the ring
    mirror,     // as far from the last rank as this rank is from the first
    transpose,  // the transposed position on a square grid
    parent,     // in a tree that is stored as a heap
    child,
    anyone,
  };

  Rule rule = Rule::shift;
  bool is_on_line = true;  // the offset is in rank numbers, and not on the grid
  Coordinates by{};

  auto operator<=>(const Peer&) const = default;

  // Returns the peer, or `none` if there is no such rank.
  int of(const PeerQuery& peer_query) const;
  bool gives(const PeerQuery& peer_query, int peer) const {
    return rule == Rule::anyone || of(peer_query) == peer;
  }

  // Returns the rule as it is that many iterations later, or earlier if `iterations` is negative.
  std::optional<Peer> after(Progression progression, int iterations) const;

  // Returns the only grid axis along which the offset lies, or `none`.
  int axis() const;

  // Returns the rule as expressions. `iteration` is the expression that counts the progression. In a group,
  // the group's variables replace `rank` and `ranks`.
  PeerText text(const Grid& grid, bool is_in_group, bool skips_self, Progression progression,
                const std::string& iteration) const;
};

// Returns all rules that give this peer, except `anyone`.
std::vector<Peer> rules_for(const PeerQuery& peer_query, int peer);

// These placeholders stand in expressions until the group has a name.
constexpr const char* group_rank = "GROUP.rank";
constexpr const char* group_size = "GROUP.size";

}  // namespace forerun::scale
