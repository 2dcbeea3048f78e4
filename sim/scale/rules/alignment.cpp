#include <algorithm>

#include "scale/rules/alignment_cursor.hpp"

namespace forerun::scale {
namespace {

// Limits the number of columns of a channel. Regular messages need about as many columns as the busiest rank
// has events.
class ColumnBudget {
 public:
  bool overflows_with(const std::vector<EventRef>& column) {
    for (const EventRef place : column) max_events_ = std::max(max_events_, ++events_[place.rank]);
    return ++columns_ > 64 + 4 * max_events_;
  }

 private:
  std::map<Rank, int> events_;
  int max_events_ = 0;
  int columns_ = 0;
};

class Aligner {
 public:
  explicit Aligner(Alignment& result) : result_(result), trace_set_(result.trace_set) {
    for (int run = 0; run <= trace_set_.largest(); ++run) {
      cursors_.emplace_back(trace_set_, run);
      column_of_.emplace_back(trace_set_.runs[run].ranks());
    }
  }

  // Returns false if the runs cannot be aligned in fewer than `limit` columns.
  bool align(std::size_t limit) {
    result_.irregular = PeerRules(trace_set_, trace_set_.largest()).irregular_channels();
    while (!cursors_.back().has_ended() && result_.irregular.empty() && result_.columns.size() < limit)
      add_column_led_by(trace_set_.largest());
    return cursors_.back().has_ended() && result_.columns.size() < limit;
  }

 private:
  // Adds the column that the run `leader` chooses next. Smaller runs join the column if their events match.
  void add_column_led_by(int leader) {
    auto choice = cursors_[leader].choose();
    choose_direction(choice, leader);
    keep_to_butterfly(choice, leader);
    auto& [earlier, later] = latest_[choice.type];
    if (!prefer_trend(choice, earlier, later)) prefer_rule_of_smaller_runs(choice, leader);
    if (!choice.peers.empty()) earlier = std::exchange(later, choice.peers.front());
    const Peer* peer = choice.peers.empty() ? nullptr : choice.peers.data();
    const Peer* joining_rule =
        !choice.peers.empty() && choice.peers.back().rule == Peer::Rule::anyone ? &choice.peers.back() : peer;
    // A run that cannot join the column, and has more events left than the leader, is in a loop that is
    // longer on fewer ranks. That run leads until it has caught up.
    for (int run = leader - 1; run >= 0; --run) {
      const auto is_behind = [&] {
        if (!cursors_[run].matching_events(choice, joining_rule).empty()) return false;
        const auto left_in_run = cursors_[run].remaining_syncs_and_events();
        return left_in_run > cursors_[leader].remaining_syncs_and_events() && left_in_run != std::pair(1, 0);
      };
      while (result_.irregular.empty() && is_behind()) add_column_led_by(run);
    }
    Column column{choice.type, choice.split, leader, choice.peers};
    column.event_refs.resize(cursors_.size());
    column.event_refs[leader] = choice.event_refs;
    for (int run = 0; run <= leader; ++run) {
      if (run < leader) column.event_refs[run] = cursors_[run].matching_events(choice, joining_rule);
      if (run < leader && has_left_loop(column, run)) column.event_refs[run].clear();
      cursors_[run].advance(column.event_refs[run], peer);
    }
    for (const EventRef place : choice.event_refs)
      column_of_[leader][place.rank].resize(place.event + 1, static_cast<int>(result_.columns.size()));
    if (peer != nullptr) {
      const int channel = trace_set_.runs[leader].at(choice.event_refs.front()).channel;
      if (budgets_[{leader, channel}].overflows_with(choice.event_refs)) result_.irregular.insert(channel);
    }
    result_.columns.push_back(std::move(column));
  }

  const Column* column_at(int run, EventRef place) const {
    const auto& column_indices = column_of_[run][place.rank];
    return place.event >= 0 && place.event < std::ssize(column_indices)
               ? &result_.columns[column_indices[place.event]]
               : nullptr;
  }

  // Returns whether a smaller run has left a loop that the leader is still in. Without this test, a write
  // after the loop would join the column of a write within the loop.
  bool has_left_loop(const Column& column, int run) const {
    if (column.event_refs[run].empty() || !column.peers.empty() || column.leader != trace_set_.largest())
      return false;
    const EventRef leader_event = column.event_refs[column.leader].front();
    const Column* before = column_at(column.leader, {leader_event.rank, leader_event.event - 1});
    return before != nullptr && before->event_refs[run].empty() &&
           cursors_[run].similar_events_left(column.event_refs[run].front()) <
               cursors_[column.leader].similar_events_left(leader_event);
  }

  // On a periodic axis of two ranks, both directions lead to the same peer. Successive messages alternate
  // between the directions, and the other side of a message takes the opposite direction.
  void choose_direction(AlignmentCursor::Choice& choice, int leader) const {
    auto& peers = choice.peers;
    const auto directions = std::ranges::count_if(peers, [&](const Peer& candidate) {
      return candidate.rule == Peer::Rule::wrap && simplicity_key(candidate) == simplicity_key(peers.front());
    });
    if (directions < 2 || leader != trace_set_.largest()) return;
    const EventRef place = choice.event_refs.front();
    auto chosen = peers.begin() + cursors_[leader].occurrence_number(place) % directions;
    if (const Column* other = column_at(leader, trace_set_.runs[leader].at(place).partner)) {
      Peer back = other->peers.front();
      for (int& distance : back.by) distance = -distance;
      chosen = std::ranges::find(peers, back);
    }
    if (chosen != peers.end()) std::rotate(peers.begin(), chosen, chosen + 1);
  }

  // A butterfly's widest step goes halfway around the ring at every size. This removes the rule `opposite`
  // from such a step, because the widest step of a smaller run belongs to another iteration of the leader's
  // loop.
  void keep_to_butterfly(AlignmentCursor::Choice& choice, int leader) const {
    const auto opposite = std::ranges::find(choice.peers, Peer::Rule::opposite, &Peer::rule);
    if (opposite == choice.peers.end() ||
        std::ranges::count(choice.peers, Peer::Rule::flip, &Peer::rule) == 0)
      return;
    const EventRef place = choice.event_refs.front();
    const Run& run = trace_set_.runs[leader];
    const PeerQuery peer_query = trace_set_.peer_query(choice.split, leader, place.rank);
    const auto is_half_as_wide = [&](const Event& event) {
      return event.type == choice.type && event.communicator == run.at(place).communicator &&
             event.peer == (peer_query.member ^ peer_query.size / 4);
    };
    if (std::ranges::any_of(run.rank_traces[place.rank].events, is_half_as_wide))
      choice.peers.erase(opposite);
  }

  // Prefers the rule that continues a counting sequence: after distances of 6 and 7 comes 8, even if the
  // smaller runs have left that loop.
  static bool prefer_trend(AlignmentCursor::Choice& choice, const std::optional<Peer>& earlier,
                           const std::optional<Peer>& later) {
    if (!earlier || earlier->after(Progression::counting, 1) != later) return false;
    const auto next =
        std::find(choice.peers.begin(), choice.peers.end(), later->after(Progression::counting, 1));
    if (next == choice.peers.end()) return false;
    std::rotate(choice.peers.begin(), next, next + 1);
    return true;
  }

  // Where several rules fit the leader, prefers the rule that matches most events of the smaller runs. For
  // example, a distance of 8 in a ring of 16 fits both directions, and a move on the grid may also be a move
  // on the line.
  void prefer_rule_of_smaller_runs(AlignmentCursor::Choice& choice, int leader) const {
    std::size_t limit = 0;
    for (auto peer = choice.peers.begin(); peer != choice.peers.end() && choice.peers.size() > 1; ++peer) {
      const bool is_for_all =
          choice.event_refs.size() > 1 && peer->rule > Peer::Rule::flip && peer->rule != Peer::Rule::anyone;
      const bool is_single_fixed_peer = choice.event_refs.size() == 1 && peer->rule == Peer::Rule::fixed;
      if (peer->rule != choice.peers.front().rule && !is_for_all && !is_single_fixed_peer) continue;
      std::size_t count = 0;
      for (int run = 0; run < leader; ++run) count += cursors_[run].matching_events(choice, &*peer).size();
      if (count <= limit) continue;
      limit = count;
      std::rotate(choice.peers.begin(), peer, peer + 1);
    }
  }

  Alignment& result_;
  const TraceSet& trace_set_;
  std::vector<AlignmentCursor> cursors_;
  // By run, rank and event, for the columns that the run has led.
  std::vector<std::vector<std::vector<int>>> column_of_;
  std::map<std::pair<int, int>, ColumnBudget> budgets_;       // by run and channel
  std::map<int, std::array<std::optional<Peer>, 2>> latest_;  // the last two peer rules of each event type
};

}  // namespace

TraceSet::TraceSet(const Runs& all_runs, SymbolTable& shared_symbols, Grid layout)
    : runs(all_runs), symbols(shared_symbols), grid(std::move(layout)), splits(all_runs, grid) {
  for (const auto& run : all_runs) shapes.push_back(grid.at(run.ranks()));
}

bool TraceSet::explains(const Peer& peer, const Column& column) const {
  if (std::ranges::count(column.peers, peer) > 0) return true;
  return peer.rule != Peer::Rule::anyone &&
         std::ranges::all_of(column.event_refs[column.leader], [&](EventRef place) {
           return peer.gives(peer_query(column.split, column.leader, place.rank),
                             runs[column.leader].at(place).peer);
         });
}

Alignment align(const Runs& runs, SymbolTable& symbols) {
  std::optional<Alignment> best;
  std::size_t min_columns = std::numeric_limits<std::size_t>::max();
  for (const Grid& grid : likely_grids(runs, symbols)) {
    Alignment trial{{runs, symbols, grid}};
    const bool is_better = Aligner(trial).align(min_columns);
    if (is_better) min_columns = trial.columns.size();
    if (is_better || !best ||
        (!best->irregular.empty() && !trial.irregular.empty() &&
         trial.irregular.size() < best->irregular.size()))
      best.emplace(std::move(trial));
  }
  return std::move(*best);
}

}  // namespace forerun::scale
