// A collective algorithm is a plan: a generator without side effects that yields one member's messages, round
// by round.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/generator.hpp"
#include "ops/operation.hpp"

namespace forerun::model::collective {

// A part of a collective's data: `count` pieces from `first`, wrapping around, out of a total of `of`. If
// each member has a block, the pieces are the blocks. If there is one vector, they are equal parts of it.
struct Pieces {
  int first = 0;
  int count = 0;
  int of = 1;
  int bit = 0;  // For Bruck's alltoall, selects all blocks that have this bit in their remaining distance.
};

struct Step {
  enum class Kind : std::uint8_t { send, receive, combine, wait };

  Kind kind;
  int peer;
  Pieces pieces;
};

inline Step send(int peer, Pieces pieces) {
  return {Step::Kind::send, peer, pieces};
}

inline Step receive(int peer, Pieces pieces) {
  return {Step::Kind::receive, peer, pieces};
}

// Receives pieces, and reduces them into the member's own data.
inline Step combine(int peer, Pieces pieces) {
  return {Step::Kind::combine, peer, pieces};
}

// Ends a round: everything posted so far completes before the plan continues. The last round needs no wait.
constexpr Step wait{Step::Kind::wait, 0, {}};

using Plan = Generator<Step>;

struct Member;
struct NodeGroups;
using Planner = Plan (*)(Member);

// One member's view of a collective: the communicator's size, its own number and the root's number.
struct Member {
  int size;
  int me;
  int root;

  // Chooses the algorithm for another collective on the same data, for algorithms that combine two
  // collectives.
  const std::function<Planner(CollectiveKind)>* library = nullptr;
  const NodeGroups* groups = nullptr;

  int at(int distance) const { return wrap(me + distance, size); }
  int from_root() const { return wrap(me - root, size); }
  int after_root(int distance) const { return wrap(root + distance, size); }
  Pieces all() const { return {0, size, size}; }
  Pieces blocks(int first, int count = 1) const { return {wrap(first, size), count, size}; }
};

// Runs the first plan to its end, and then the second.
Plan in_sequence(Plan first, Plan second);

// How the peers of all members follow from the peers of member 0, in a symmetric algorithm. With `mirror`,
// even members shift one way and odd members the other.
enum class Symmetry : std::uint8_t { none, shift, exclusive_or, mirror };

struct Algorithm {
  std::string_view name;
  Planner plan;
  Symmetry (*symmetry)(int size) = [](int) { return Symmetry::none; };
};

std::span<const Algorithm> algorithms_for(CollectiveKind kind);

// Whether the kind's size is that of one vector, rather than of one block for each member.
bool has_one_vector(CollectiveKind kind);

// `blocks` is empty if all blocks have the size `bytes`.
Bytes size_of(Pieces pieces, CollectiveKind kind, Bytes bytes, std::span<const Bytes> blocks);

}  // namespace forerun::model::collective
