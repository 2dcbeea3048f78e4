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
  int position_of_member(int member) const { return member < 2 * pairs_ ? member / 2 : member - pairs_; }
  int my_position() const { return position_of_member(m_.me); }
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

// If the size is not a power of two, each extra member sends its data to a neighbour, which reduces it.
Plan combine_extra_members(Member m) {
  const Positions positions(m);
  if (positions.is_paired()) co_yield (positions.sits_out() ? send : combine)(m.me ^ 1, m.all());
}

Plan return_to_extra_members(Member m, bool own_block_only) {
  const Positions positions(m);
  const Pieces result = own_block_only ? m.blocks(m.me & ~1) : m.all();
  if (positions.is_paired()) co_yield (positions.sits_out() ? receive : send)(m.me ^ 1, result);
}

Plan exchange_whole_vectors(Member m) {
  const Positions positions(m);
  for (int bit = 1; bit < positions.count() && !positions.sits_out(); bit *= 2) {
    const int partner = positions.member_at(positions.my_position() ^ bit);
    co_yield combine(partner, m.all());
    co_yield send(partner, m.all());
    co_yield wait;
  }
}

// Recursive halving: partners swap half of what they hold, until each position has one fully reduced chunk.
Plan recursive_halving(Member m, bool nearest_first, bool of_blocks) {
  const Positions positions(m);
  const int final_chunk =
      nearest_first ? positions.reversed(positions.my_position()) : positions.my_position();
  for (int width = positions.count() / 2; width > 0 && !positions.sits_out(); width /= 2) {
    const int partner = positions.member_at(positions.my_position() ^
                                            (nearest_first ? positions.count() / 2 / width : width));
    const int first_kept_chunk = final_chunk / width * width;
    co_yield combine(partner, positions.chunks(first_kept_chunk, width, of_blocks));
    co_yield send(partner, positions.chunks(first_kept_chunk ^ width, width, of_blocks));
    co_yield wait;
  }
}

// Recursive doubling: reverses `recursive_halving`, towards every position or only towards the root.
Plan recursive_doubling_gather(Member m, bool to_root) {
  const Positions positions(m);
  const int chunk = positions.reversed(positions.my_position());
  for (int width = 1; width < positions.count() && !positions.sits_out(); width *= 2) {
    const int bit = positions.count() / 2 / width;
    const int partner = positions.member_at(positions.my_position() ^ bit);
    const int first_held_chunk = chunk / width * width;
    const bool leaves =
        to_root && ((positions.my_position() ^ positions.position_of_member(m.root)) & bit) != 0;
    if (!leaves) co_yield receive(partner, positions.chunks(first_held_chunk ^ width, width, false));
    if (leaves || !to_root) co_yield send(partner, positions.chunks(first_held_chunk, width, false));
    if (leaves) co_return;
    co_yield wait;
  }
}

Plan send_result_to_root(Member m) {
  const Positions positions(m);
  const int holder = positions.member_at(positions.position_of_member(m.root));
  if (holder != m.root && m.me == holder) co_yield send(m.root, m.all());
  if (holder != m.root && m.me == m.root) co_yield receive(holder, m.all());
}

Plan swap_reversed(Member m) {
  const Positions positions(m);
  const int other = positions.reversed(positions.my_position());
  if (positions.sits_out() || other == positions.my_position()) co_return;
  co_yield receive(positions.member_at(other), positions.chunks(positions.my_position(), 1, true));
  co_yield send(positions.member_at(other), positions.chunks(other, 1, true));
}

// Runs `work` on the butterfly. A member of a pair first combines its data, and runs `ending` afterwards.
Plan with_extra_members(Member m, Plan work, Plan ending) {
  if (!Positions(m).is_paired()) return work;
  return in_sequence(in_sequence(combine_extra_members(m), std::move(work)), std::move(ending));
}

}  // namespace

Plan allreduce_recursive_doubling(Member m) {
  return with_extra_members(m, exchange_whole_vectors(m), return_to_extra_members(m, false));
}

Plan allreduce_rabenseifner(Member m) {
  return with_extra_members(
      m, in_sequence(recursive_halving(m, true, false), recursive_doubling_gather(m, false)),
      return_to_extra_members(m, false));
}

Plan reduce_rabenseifner(Member m) {
  return with_extra_members(
      m, in_sequence(recursive_halving(m, true, false), recursive_doubling_gather(m, true)),
      send_result_to_root(m));
}

Plan reduce_scatter_recursive_halving(Member m) {
  return with_extra_members(m, recursive_halving(m, false, true), return_to_extra_members(m, true));
}

Plan reduce_scatter_butterfly(Member m) {
  return with_extra_members(m, in_sequence(recursive_halving(m, true, true), swap_reversed(m)),
                            return_to_extra_members(m, true));
}

}  // namespace forerun::model::collective
