#include "model/mpi/algorithms/butterfly.hpp"

#include <bit>

namespace forerun::model::collective {
namespace {

// The power of two of members that take part. Each has a seat; the data is cut into as many chunks.
class Seats {
 public:
  explicit Seats(Member m)
      : m_(m),
        count_(static_cast<int>(std::bit_floor(static_cast<unsigned>(m.size)))),
        pairs_(m.size - count_) {}

  int count() const { return count_; }
  bool is_paired() const { return m_.me < 2 * pairs_; }
  bool sits_out() const { return is_paired() && m_.me % 2 == 0; }
  int seat_of(int member) const { return member < 2 * pairs_ ? member / 2 : member - pairs_; }
  int own() const { return seat_of(m_.me); }
  int member_at(int seat) const { return seat < pairs_ ? 2 * seat + 1 : seat + pairs_; }

  // A chunk is an equal part of a vector, or else the blocks of the members that share a seat.
  Pieces chunks(int first, int count, bool of_blocks) const {
    const auto start = [&](int seat) { return seat + std::min(seat, pairs_); };
    return of_blocks ? m_.blocks(start(first), start(first + count) - start(first))
                     : Pieces{first, count, count_};
  }

  // With the nearest partner first, a seat ends up with the chunk whose number is its own, bit-reversed.
  int reversed(int seat) const {
    int chunk = 0;
    for (int bit = 1; bit < count_; bit *= 2) chunk = 2 * chunk + ((seat & bit) != 0 ? 1 : 0);
    return chunk;
  }

 private:
  Member m_;
  int count_;
  int pairs_;
};

Plan pair_up(Member m) {
  const Seats seats(m);
  if (seats.is_paired()) co_yield (seats.sits_out() ? send : combine)(m.me ^ 1, m.all());
}

Plan hand_back(Member m, bool own_block_only) {
  const Seats seats(m);
  const Pieces result = own_block_only ? m.blocks(m.me & ~1) : m.all();
  if (seats.is_paired()) co_yield (seats.sits_out() ? receive : send)(m.me ^ 1, result);
}

Plan swap_all(Member m) {
  const Seats seats(m);
  for (int bit = 1; bit < seats.count() && !seats.sits_out(); bit *= 2) {
    const int partner = seats.member_at(seats.own() ^ bit);
    co_yield combine(partner, m.all());
    co_yield send(partner, m.all());
    co_yield wait;
  }
}

// Partners swap half of what they hold, until each seat has one chunk, fully reduced.
Plan halve(Member m, bool nearest_first, bool of_blocks) {
  const Seats seats(m);
  const int goal = nearest_first ? seats.reversed(seats.own()) : seats.own();
  for (int width = seats.count() / 2; width > 0 && !seats.sits_out(); width /= 2) {
    const int partner = seats.member_at(seats.own() ^ (nearest_first ? seats.count() / 2 / width : width));
    const int kept = goal / width * width;
    co_yield combine(partner, seats.chunks(kept, width, of_blocks));
    co_yield send(partner, seats.chunks(kept ^ width, width, of_blocks));
    co_yield wait;
  }
}

// Retraces `halve`, towards every seat or towards the root's alone.
Plan double_back(Member m, bool to_root) {
  const Seats seats(m);
  const int chunk = seats.reversed(seats.own());
  for (int width = 1; width < seats.count() && !seats.sits_out(); width *= 2) {
    const int bit = seats.count() / 2 / width;
    const int partner = seats.member_at(seats.own() ^ bit);
    const int held = chunk / width * width;
    const bool leaves = to_root && ((seats.own() ^ seats.seat_of(m.root)) & bit) != 0;
    if (!leaves) co_yield receive(partner, seats.chunks(held ^ width, width, false));
    if (leaves || !to_root) co_yield send(partner, seats.chunks(held, width, false));
    if (leaves) co_return;
    co_yield wait;
  }
}

Plan hand_to_root(Member m) {
  const Seats seats(m);
  const int holder = seats.member_at(seats.seat_of(m.root));
  if (holder != m.root && m.me == holder) co_yield send(m.root, m.all());
  if (holder != m.root && m.me == m.root) co_yield receive(holder, m.all());
}

Plan swap_reversed(Member m) {
  const Seats seats(m);
  const int other = seats.reversed(seats.own());
  if (seats.sits_out() || other == seats.own()) co_return;
  co_yield receive(seats.member_at(other), seats.chunks(seats.own(), 1, true));
  co_yield send(seats.member_at(other), seats.chunks(other, 1, true));
}

Plan among_seats(Member m, Plan work, Plan ending) {
  if (!Seats(m).is_paired()) return work;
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
