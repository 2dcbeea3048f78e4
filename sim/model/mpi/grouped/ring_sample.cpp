#include "model/mpi/grouped/ring_sample.hpp"

#include <algorithm>
#include <cmath>

#include "model/mpi/algorithms/exchange.hpp"
#include "model/mpi/grouped/small_ring.hpp"

namespace forerun::model {
namespace {

// A sample has at least this many members. One with equal blocks and no late member needs fewer.
constexpr int min_regular_sample = 32;
constexpr int min_irregular_sample = 256;

int sample_size(const PhaseState& state, const Transport& transport, bool is_regular) {
  int per_node = 1;
  while (per_node < state.size() && transport.is_local(state.rank_at(0), state.rank_at(per_node))) ++per_node;
  int size = divide_up(is_regular ? min_regular_sample : min_irregular_sample, per_node) * per_node;
  if (size % 2 == 1) size += per_node;
  return std::min(size, state.size());
}

// Returns the member that follows the slowest route between neighbours.
int after_slowest_route(const PhaseState& state, Transport& transport) {
  int found = 0;
  Seconds longest;
  Path path;
  for (int member = 0; member < state.size(); ++member) {
    const Rank previous = state.rank_at(wrap(member - 1, state.size()));
    if (transport.is_local(previous, state.rank_at(member))) continue;
    state.find_path(transport, previous, state.rank_at(member), path);
    if (path.data.latency <= longest) continue;
    longest = path.data.latency;
    found = member;
  }
  return found;
}

int first_of_heaviest_blocks(const collective::Member& view, int count) {
  int found = 0;
  Bytes heaviest;
  for (int first = 0; first < view.size && count < view.size; ++first) {
    const Bytes weight = view.blocks(first, count).size();
    if (weight <= heaviest) continue;
    heaviest = weight;
    found = first;
  }
  return found;
}

// A member handles all blocks but one.
double count_rounds(const collective::Phase& phase, int first, int count) {
  if (phase.pattern != collective::Phase::Pattern::segmented_ring) return count - 1;
  double segments = 0;
  for (int block = first; block < first + count; ++block)
    segments += std::max(1.0, std::ceil(phase.member.blocks(block).size() / collective::ring_segment));
  return segments * (count - 1) / count;
}

}  // namespace

RingTime time_ring(const PhaseState& state, Transport& transport, const Links& links) {
  const auto& view = state.phase.member;
  const auto [earliest, latest] = std::ranges::minmax_element(state.entered_at);
  const bool is_together = *earliest == *latest;
  const int size = sample_size(state, transport, is_together && !view.is_uneven());
  const bool is_whole = size == view.size;

  const int first_block = first_of_heaviest_blocks(view, size);
  std::vector<Bytes> blocks(size);
  for (int block = 0; block < size; ++block) blocks[block] = view.blocks(first_block + block).size();
  collective::Call call{.kind = CollectiveKind::allgatherv, .size = size};
  call.set_blocks(blocks);

  const int first_member = is_whole ? 0 : after_slowest_route(state, transport) - size;
  std::vector<Rank> ranks(size + 2);
  for (int member = -1; member <= size; ++member)
    ranks[member + 1] = state.rank_at(wrap(first_member + member, view.size));
  SmallRing ring(state, ranks, transport, links);

  // The first lap starts from the entry times. Another lap, if they differ, gives the time of further rounds.
  const int first_entry = is_whole ? 0 : static_cast<int>(latest - state.entered_at.begin()) / size * size;
  std::vector<Seconds> entries(size);
  for (int member = 0; member < size; ++member)
    entries[member] = state.entered_at[wrap(first_entry + member, view.size)] - *earliest;
  const auto laps = ring.run(call, state.phase.planner, entries, is_whole || is_together ? 1 : 2);
  const Seconds first_lap = laps.ends.front() - (*latest - *earliest);
  const Seconds steady_lap = laps.ends.size() == 1 ? first_lap : laps.ends.back() - laps.ends.front();

  const double rounds = count_rounds(state.phase, 0, view.size);
  const double lap_count = rounds / count_rounds(state.phase, first_block, size);
  return {first_lap + steady_lap * (lap_count - 1), 1 - laps.share_before_last_entry / lap_count, rounds,
          laps.local_latency, laps.remote_latency};
}

}  // namespace forerun::model
