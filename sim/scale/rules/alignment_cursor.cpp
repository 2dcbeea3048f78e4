#include "scale/rules/alignment_cursor.hpp"

#include <algorithm>

namespace forerun::scale {
namespace {

using Role = EventType::Role;
using Rule = Peer::Rule;

constexpr int lookahead = 32;  // events of a rank that are searched for a match
constexpr int long_lag = 8;    // a partner with more events than this before its side is far behind
constexpr int max_candidates = 24;

}  // namespace

AlignmentCursor::AlignmentCursor(const TraceSet& trace_set, int run)
    : trace_set_(trace_set), run_index_(run), run_(trace_set.runs[run]), next_(run_.ranks()) {
  for (const auto& trace : run_.rank_traces) {
    auto& sync_indices = global_syncs_.emplace_back();
    for (int i = 0; i < std::ssize(trace.events); ++i) {
      if (is_global_sync(trace.events[i])) sync_indices.push_back(i);
    }
  }
  for (Rank rank = 0; rank < run_.ranks(); ++rank) count_occurrences(rank);
}

void AlignmentCursor::count_occurrences(Rank rank) {
  const auto& events = run_.rank_traces[rank].events;
  auto& occurrences = occurrences_.emplace_back(events.size());
  int pos = 0;
  for (const int sync : global_syncs_[rank]) {
    std::map<std::tuple<int, int, Rank>, std::vector<int>> by_kind;
    for (; pos < sync; ++pos) {
      const Event& event = events[pos];
      if (!is_global_sync(event))
        by_kind[{event.channel, event.type, event.channel == none ? none : event.partner.rank}].push_back(
            pos);
    }
    for (const auto& [kind, similar] : by_kind) {
      for (int number = 0; const int event : similar)
        occurrences[event] = {number++, static_cast<int>(similar.size())};
    }
  }
}

int AlignmentCursor::similar_events_left(EventRef place) const {
  return occurrence_of(place).total - occurrence_of(place).number;
}

// Removes the events that belong to a later iteration of a loop. A rank on an edge of the grid has less to
// do, and reaches the next iteration early. Returns the occurrence index that is kept, for each count of
// occurrences.
std::map<int, int> AlignmentCursor::drop_later_iterations(std::vector<EventRef>& event_refs) const {
  std::map<int, int> first;
  for (const EventRef place : event_refs) {
    const auto [number, total] = occurrence_of(place);
    int& minimum = first.try_emplace(total, number).first->second;
    minimum = std::min(minimum, number);
  }
  std::erase_if(event_refs, [&](EventRef place) {
    return occurrence_of(place).number > first[occurrence_of(place).total];
  });
  return first;
}

bool AlignmentCursor::is_global_sync(const Event& event) const {
  const Role role = trace_set_.symbols.event_types[event.type].role;
  return role == Role::end || (role == Role::collective && event.communicator == 0);
}

std::pair<int, int> AlignmentCursor::remaining_syncs_and_events() const {
  std::pair maximum{0, 0};
  for (Rank rank = 0; rank < run_.ranks() && !has_ended(); ++rank) {
    const auto sync = std::ranges::lower_bound(global_syncs_[rank], next_[rank]);
    maximum = std::max(maximum, std::pair<int, int>(global_syncs_[rank].end() - sync, *sync - next_[rank]));
  }
  return maximum;
}

bool AlignmentCursor::event_matches(EventRef place, int type, int split, const Peer* peer) const {
  const Event& event = run_.at(place);
  if (event.type != type || !trace_set_.splits.yields(split, run_index_, event.communicator)) return false;
  if (peer == nullptr) return true;
  if (peer->rule == Rule::anyone) return many_to_one_.contains({place.rank, place.event});
  return peer->gives(trace_set_.peer_query(split, run_index_, place.rank), event.peer);
}

std::vector<EventRef> AlignmentCursor::matching_events(const Choice& choice, const Peer* peer) const {
  std::vector<EventRef> event_refs;
  for (Rank rank = 0; rank < run_.ranks() && !has_ended(); ++rank) {
    const EventRef place{rank, next_[rank]};
    if (!event_matches(place, choice.type, choice.split, peer)) continue;
    if (peer == nullptr || ((lag_of(place) < 0) == choice.follows_partner &&
                            trace_set_.caller_of(run_.at(place)) == choice.caller))
      event_refs.push_back(place);
  }
  drop_later_iterations(event_refs);
  const Role role = trace_set_.symbols.event_types[choice.type].role;
  if (role != Role::collective && role != Role::end) return event_refs;
  std::map<int, int> members_present;
  for (const EventRef place : event_refs) ++members_present[run_.at(place).communicator];
  std::erase_if(event_refs, [&](EventRef place) {
    const int communicator = run_.at(place).communicator;
    return members_present[communicator] < run_.communicators[communicator].size();
  });
  return event_refs;
}

void AlignmentCursor::advance(const std::vector<EventRef>& event_refs, const Peer* peer) {
  const bool gathers =
      peer != nullptr && (peer->rule == Rule::fixed || peer->rule == Rule::last) && event_refs.size() > 1;
  for (const EventRef place : event_refs) {
    ++next_[place.rank];
    const Event& event = run_.at(place);
    if (gathers && trace_set_.symbols.event_types[event.type].role == Role::send)
      many_to_one_.emplace(event.partner.rank, event.partner.event);
  }
}

// Returns how many events the partner has before its side of the message, or -1 if that side is already
// aligned.
int AlignmentCursor::lag_of(EventRef place) const {
  const auto [rank, event] = run_.at(place).partner;
  return rank == none ? 0 : std::max(-1, event - next_[rank]);
}

// Returns whether the rank waits for a message that is far ahead, as on a coarse level of a multigrid. Such a
// rank does not delay a column.
bool AlignmentCursor::waits_long(Rank rank) const {
  for (int depth = 0; depth < lookahead; ++depth) {
    const EventRef place{rank, next_[rank]};
    const Event& event = run_.at(place);
    const EventType& type = trace_set_.symbols.event_types[event.type];
    const bool waits =
        !type.has_request || (event.awaited_before != none && event.awaited_before <= place.event + 2);
    if (type.role != Role::receive || !waits || lag_of(place) < 0) return false;
    if (lag_of(place) > long_lag) return true;
    rank = event.partner.rank;
  }
  return false;
}

// Counts the ranks that would join the column if the column came a little later. Also removes the events of
// later iterations from the choice.
int AlignmentCursor::count_late_ranks(Choice& choice) const {
  const Role role = trace_set_.symbols.event_types[choice.type].role;
  if (role == Role::queue)
    return static_cast<int>(
        std::ranges::count_if(choice.event_refs, [&](EventRef place) { return lag_of(place) > 0; }));
  const Peer* peer = choice.peers.empty() ? nullptr : choice.peers.data();
  const auto occurrences = drop_later_iterations(choice.event_refs);
  int count = 0;
  auto member = choice.event_refs.begin();
  for (Rank rank = 0; rank < run_.ranks(); ++rank) {
    if (member != choice.event_refs.end() && member->rank == rank) {
      ++member;
      continue;
    }
    const auto& events = run_.rank_traces[rank].events;
    const bool is_any = peer == nullptr || peer->rule == Rule::anyone;
    const int expected_peer = is_any ? none : peer->of(trace_set_.peer_query(choice.split, run_index_, rank));
    for (int i = next_[rank]; i < next_[rank] + lookahead && !is_global_sync(events[i]); ++i) {
      if ((!is_any && events[i].peer != expected_peer) ||
          !event_matches({rank, i}, choice.type, choice.split, peer))
        continue;
      const auto [number, total] = occurrence_of({rank, i});
      const bool is_early = occurrences.contains(total) && number > occurrences.at(total);
      count += is_early || waits_long(rank) ? 0 : 1;
      break;
    }
  }
  return count;
}

// Returns all rules that give the peers of the choice's messages, the likeliest first.
std::vector<Peer> AlignmentCursor::rules_of(const Choice& choice) const {
  const auto& event_refs = choice.event_refs;
  auto rules = rules_for(trace_set_.peer_query(choice.split, run_index_, event_refs[0].rank),
                         run_.at(event_refs[0]).peer);
  rules.push_back({Rule::anyone});
  std::erase_if(rules, [&](const Peer& peer) {
    return (!is_plausible(peer, static_cast<int>(event_refs.size()), run_.ranks()) &&
            peer != choice.peers.front()) ||
           !std::ranges::all_of(event_refs, [&](EventRef place) {
             return event_matches(place, choice.type, choice.split, &peer);
           });
  });
  std::ranges::stable_sort(rules, {}, simplicity_key);
  return rules;
}

// Returns the possible next columns, the largest first. Each column of messages has only the rule by which it
// was found.
std::vector<AlignmentCursor::Choice> AlignmentCursor::candidates() const {
  std::map<std::tuple<int, int, std::optional<Peer>, bool>, std::vector<EventRef>> by_rule;
  for (Rank rank = 0; rank < run_.ranks(); ++rank) {
    const EventRef place{rank, next_[rank]};
    const Event& event = run_.at(place);
    const int split = trace_set_.splits.of(run_index_, event.communicator);
    if (event.channel == none) {
      by_rule[{event.type, split, std::nullopt, false}].push_back(place);
      continue;
    }
    for (const Peer& peer : peer_rules_->rules_of(place))
      by_rule[{event.type, split, peer, lag_of(place) < 0}].push_back(place);
    if (many_to_one_.contains({rank, place.event}))
      by_rule[{event.type, split, Peer{Rule::anyone}, true}].push_back(place);
  }
  std::vector<Choice> choices;
  for (auto& [key, event_refs] : by_rule) {
    const auto& [type, split, peer, follows_partner] = key;
    Choice choice{type, split, {}, std::move(event_refs), {}, follows_partner};
    if (peer) choice.peers.push_back(*peer);
    const Role role = trace_set_.symbols.event_types[type].role;
    if (role == Role::collective || role == Role::end) {
      auto complete_events = matching_events(choice, nullptr);
      if (complete_events.empty() && by_rule.size() > 1) continue;
      if (!complete_events.empty()) choice.event_refs = std::move(complete_events);
    }
    drop_later_iterations(choice.event_refs);
    choices.push_back(std::move(choice));
  }
  std::ranges::stable_sort(choices, std::greater(),
                           [](const Choice& choice) { return choice.event_refs.size(); });
  return choices;
}

// Chooses the column that leaves the smallest share of ranks behind. Among equals, a blocking receive does
// not precede its send, and the column whose partners are nearest wins.
AlignmentCursor::Choice AlignmentCursor::choose() {
  if (!peer_rules_) peer_rules_.emplace(trace_set_, run_index_);
  auto choices = candidates();
  if (choices.empty()) {  // the ranks disagree about their collectives, as in a truncated trace
    const auto behind = std::ranges::find_if(run_.rank_traces, [&](const RankTrace& trace) {
      return next_[&trace - run_.rank_traces.data()] + 1 < std::ssize(trace.events);
    });
    const EventRef place{static_cast<Rank>(behind - run_.rank_traces.begin()),
                         next_[behind - run_.rank_traces.begin()]};
    return {run_.at(place).type, trace_set_.splits.of(run_index_, run_.at(place).communicator), {}, {place}};
  }
  if (std::ssize(choices.front().event_refs) == run_.ranks()) choices.resize(1);
  std::vector<bool> is_served(run_.ranks());
  std::vector<std::pair<std::tuple<double, bool, int, Role>, Choice*>> scored;
  for (auto& choice : choices) {
    if (scored.size() == max_candidates) break;
    if (std::ranges::all_of(choice.event_refs, [&](EventRef place) { return is_served[place.rank]; }))
      continue;
    const int behind = count_late_ranks(choice);
    int lag = lag_of(choice.event_refs.front());
    for (const EventRef place : choice.event_refs) {
      lag = std::min(lag, lag_of(place));
      if (behind == 0) is_served[place.rank] = true;
    }
    const double share = behind / static_cast<double>(behind + choice.event_refs.size());
    const EventType& type = trace_set_.symbols.event_types[choice.type];
    const bool precedes_send = type.role == Role::receive && !type.has_request && !choice.follows_partner;
    scored.push_back({{share, precedes_send, type.role == Role::local ? -2 : lag, type.role}, &choice});
  }
  Choice& best = *std::ranges::min(scored).second;
  if (!best.peers.empty()) best.peers = rules_of(best);
  best.caller = trace_set_.caller_of(run_.at(best.event_refs.front()));
  return std::move(best);
}

}  // namespace forerun::scale
