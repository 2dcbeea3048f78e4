#include "model/mpi/algorithms/butterfly.hpp"

#include <bit>

namespace forerun::model::collective {
namespace {

// The members that take part in the butterfly. Their number is a power of two, each has a position, and the
// data is divided into one chunk per position.
class Positions {
 public:
  explicit Positions(Member m)
      : m_(m),
        count_(static_cast<int>(std::bit_floor(static_cast<unsigned>(m.size)))),
        pairs_(m.size - count_) {}

  int count() const { return count_; }
  bool is_paired() const { return m_.me < 2 * pairs_; }
  bool sits_out() const { return is_paired() && m_.me % 2 == 0; }
  int seat_of(int member) const { return member < 2 * pairs_ ? member / 2 : member - pairs_; }
  int own() const { return seat_of(m_.me); }
  int member_at(int position) const { return position < pairs_ ? 2 * position + 1 : position + pairs_; }

  // A chunk is an equal part of a vector, or the blocks of the members that share a position.
  Pieces chunks(int first, int count, bool of_blocks) const {
    const auto start = [&](int position) { return position + std::min(position, pairs_); };
    return of_blocks ? m_.blocks(start(first), start(first + count) - start(first))
                     : Pieces{first, count, count_};
  }

  // If the nearest partner comes first, a position ends up with the chunk whose number is its own in
  // bit-reversed order.
  int reversed(int position) const {
    int chunk = 0;
    for (int bit = 1; bit < count_; bit *= 2) chunk = 2 * chunk + ((position & bit) != 0 ? 1 : 0);
    return chunk;
  }

 private:
  Member m_;
  int count_;
  int pairs_;
};

Plan pair_up(Member m) {
  const Positions positions(m);
  if (positions.is_paired()) co_yield (positions.sits_out() ? send : combine)(m.me ^ 1, m.all());
}

Plan hand_back(Member m, bool own_block_only) {
  const Positions positions(m);
  const Pieces result = own_block_only ? m.blocks(m.me & ~1) : m.all();
  if (positions.is_paired()) co_yield (positions.sits_out() ? receive : send)(m.me ^ 1, result);
}

Plan swap_all(Member m) {
  const Positions positions(m);
  for (int bit = 1; bit < positions.count() && !positions.sits_out(); bit *= 2) {
    const int partner = positions.member_at(positions.own() ^ bit);
    co_yield combine(partner, m.all());
    co_yield send(partner, m.all());
    co_yield wait;
  }
}

// Recursive halving: partners swap half of what they hold, until each position has one fully reduced chunk.
Plan halve(Member m, bool nearest_first, bool of_blocks) {
  const Positions positions(m);
  const int goal = nearest_first ? positions.reversed(positions.own()) : positions.own();
  for (int width = positions.count() / 2; width > 0 && !positions.sits_out(); width /= 2) {
    const int partner =
        positions.member_at(positions.own() ^ (nearest_first ? positions.count() / 2 / width : width));
    const int kept = goal / width * width;
    co_yield combine(partner, positions.chunks(kept, width, of_blocks));
    co_yield send(partner, positions.chunks(kept ^ width, width, of_blocks));
    co_yield wait;
  }
}

// Recursive doubling: reverses `halve`, towards every position or only towards the root.
Plan double_back(Member m, bool to_root) {
  const Positions positions(m);
  const int chunk = positions.reversed(positions.own());
  for (int width = 1; width < positions.count() && !positions.sits_out(); width *= 2) {
    const int bit = positions.count() / 2 / width;
    const int partner = positions.member_at(positions.own() ^ bit);
    const int held = chunk / width * width;
    const bool leaves = to_root && ((positions.own() ^ positions.seat_of(m.root)) & bit) != 0;
    if (!leaves) co_yield receive(partner, positions.chunks(held ^ width, width, false));
    if (leaves || !to_root) co_yield send(partner, positions.chunks(held, width, false));
    if (leaves) co_return;
    co_yield wait;
  }
}

Plan hand_to_root(Member m) {
  const Positions positions(m);
  const int holder = positions.member_at(positions.seat_of(m.root));
  if (holder != m.root && m.me == holder) co_yield send(m.root, m.all());
  if (holder != m.root && m.me == m.root) co_yield receive(holder, m.all());
}

Plan swap_reversed(Member m) {
  const Positions positions(m);
  const int other = positions.reversed(positions.own());
  if (positions.sits_out() || other == positions.own()) co_return;
  co_yield receive(positions.member_at(other), positions.chunks(positions.own(), 1, true));
  co_yield send(positions.member_at(other), positions.chunks(other, 1, true));
}

Plan among_seats(Member m, Plan work, Plan ending) {
  if (!Positions(m).is_paired()) return work;
  return in_turn(in_turn(pair_up(m), std::move(work)), std::move(ending));
}

}  // namespace

Plan allreduce_recursive_doubling(Member m) {
  return among_seats(m, swap_all(m), hand_back(m, false));
}

Plan allreduce_rabenseifner(Member m) {
  return among_seats(m, in_turn(halve(m, true, false), double_back(m, false)), hand_back(m, false));
}

Plan reduce_rabenseifner(Member m) {
  return among_seats(m, in_turn(halve(m, true, false), double_back(m, true)), hand_to_root(m));
}

Plan reduce_scatter_recursive_halving(Member m) {
  return among_seats(m, halve(m, false, true), hand_back(m, true));
}

Plan reduce_scatter_butterfly(Member m) {
  return among_seats(m, in_turn(halve(m, true, true), swap_reversed(m)), hand_back(m, true));
}

}  // namespace forerun::model::collective
