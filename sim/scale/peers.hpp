// Rules that give a rank its peer, at any number of ranks.
#pragma once

#include <optional>

#include "scale/grid.hpp"

namespace forerun::scale {

// How a peer's distance changes from one round of a loop to the next.
enum class Progression : std::uint8_t { constant, doubling, counting };

// The rank that asks: its place in its communicator, and the grid if that is the world.
struct PeerQuery {
  int member;
  int size;
  const Shape* grid;
};

struct PeerText {
  std::string peer;
  std::vector<std::string> conditions;  // under which there is one
};

struct Peer {
  // Of rules that explain the same messages, the earlier is taken.
  enum class Rule : std::uint8_t {
    shift,      // on an open grid
    wrap,       // on a periodic one
    flip,       // a butterfly
    fixed,      // one rank for all
    last,       // the same, counted from the end
    opposite,   // halfway round
    mirror,     // as far from the end
    transpose,  // on a square
    parent,     // in a tree that is stored as a heap
    child,
    anyone,
  };

  Rule rule = Rule::shift;
  bool is_on_line = true;  // and not on the grid
  Coordinates by{};

  auto operator<=>(const Peer&) const = default;

  // none where there is no such rank.
  int of(const PeerQuery& asker) const;
  bool gives(const PeerQuery& asker, int peer) const { return rule == Rule::anyone || of(asker) == peer; }

  // After so many rounds, or before them if that is negative.
  std::optional<Peer> after(Progression progression, int rounds) const;

  // The one axis of the grid along which it lies, or none.
  int axis() const;

  // `round` is an expression for the progression. The words of a group stand in place of rank and ranks.
  PeerText text(const Grid& grid, bool is_in_group, bool skips_self, Progression progression,
                const std::string& round) const;
};

// All rules that give this peer, but for `anyone`.
std::vector<Peer> rules_for(const PeerQuery& asker, int peer);

// In expressions, until the group has its name.
constexpr const char* group_rank = "GROUP.rank";
constexpr const char* group_size = "GROUP.size";

}  // namespace forerun::scale
