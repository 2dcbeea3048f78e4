// Tracks how far each rank of one run has been aligned, and chooses the events that form the next column.
#pragma once

#include "scale/rules/peer_rules.hpp"

namespace forerun::scale {

class AlignmentCursor {
 public:
  struct Choice {
    int type = 0;
    int split = 0;
    std::vector<Peer> peers;
    std::vector<EventRef> event_refs;
    std::string_view caller;       // the function that sends the messages, if the trace names it
    bool follows_partner = false;  // the other side of the messages already has a column
  };

  AlignmentCursor(const TraceSet& trace_set, int run);

  bool has_ended() const { return next_[0] == std::ssize(run_.rank_traces[0].events); }
  Choice choose();

  // Returns the ranks' next events that match another run's choice.
  std::vector<EventRef> matching_events(const Choice& choice, const Peer* peer) const;
  void advance(const std::vector<EventRef>& event_refs, const Peer* peer);

  // Returns how many events like this one the rank has from here to the next global synchronisation.
  int similar_events_left(EventRef place) const;
  int occurrence_number(EventRef place) const { return occurrence_of(place).number; }

  // Returns the number of global synchronisations that remain, and the largest number of events that any rank
  // has before the next one. A global synchronisation is a collective of all ranks, or the end of the trace.
  std::pair<int, int> remaining_syncs_and_events() const;

 private:
  // The index of an event among the similar events between two global synchronisations, and their count.
  struct Occurrence {
    int number = 0;
    int total = 0;
  };

  void count_occurrences(Rank rank);
  Occurrence occurrence_of(EventRef place) const { return occurrences_[place.rank][place.event]; }
  std::map<int, int> drop_later_iterations(std::vector<EventRef>& event_refs) const;
  std::vector<Peer> rules_of(const Choice& choice) const;
  bool event_matches(EventRef place, int type, int split, const Peer* peer) const;
  bool is_global_sync(const Event& event) const;
  int lag_of(EventRef place) const;
  bool waits_long(Rank rank) const;
  int count_late_ranks(Choice& choice) const;
  std::vector<Choice> candidates() const;

  const TraceSet& trace_set_;
  int run_index_;
  const Run& run_;
  std::vector<int> next_;
  std::optional<PeerRules> peer_rules_;  // computed when the run first leads
  std::vector<std::vector<Occurrence>> occurrences_;
  std::vector<std::vector<int>> global_syncs_;  // event indices, by rank
  std::set<std::pair<Rank, int>> many_to_one_;  // receives of messages that many ranks send to one
};

}  // namespace forerun::scale
