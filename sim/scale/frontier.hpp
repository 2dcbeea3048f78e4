// Tracks how far each rank of one run has been aligned, and chooses the events that form the next column.
#pragma once

#include "scale/cover.hpp"

namespace forerun::scale {

class Frontier {
 public:
  struct Choice {
    int form = 0;
    int split = 0;
    std::vector<Peer> peers;
    std::vector<Place> places;
    std::string_view caller;       // the function that sends the messages, if the trace names it
    bool follows_partner = false;  // the other side of the messages already has a column
  };

  Frontier(const Evidence& evidence, int run);

  bool has_ended() const { return next_[0] == std::ssize(run_.courses[0].events); }
  Choice choose();

  // Returns the ranks' next events that match another run's choice.
  std::vector<Place> suited(const Choice& choice, const Peer* peer) const;
  void pass(const std::vector<Place>& places, const Peer* peer);

  // Returns how many events like this one the rank has from here to the next global synchronisation.
  int like_left(Place place) const;
  int turn_number(Place place) const { return turn_of(place).number; }

  // Returns the number of global synchronisations that remain, and the largest number of events that any rank
  // has before the next one. A global synchronisation is a collective of all ranks, or the end of the trace.
  std::pair<int, int> left() const;

 private:
  // The index of an event among the similar events between two global synchronisations, and their count.
  struct Turn {
    int number = 0;
    int of = 0;
  };

  void count_turns(Rank rank);
  Turn turn_of(Place place) const { return turns_[place.rank][place.event]; }
  std::map<int, int> drop_early(std::vector<Place>& places) const;
  std::vector<Peer> rules_of(const Choice& choice) const;
  bool suits(Place place, int form, int split, const Peer* peer) const;
  bool is_meeting(const Event& event) const;
  int lag_of(Place place) const;
  bool is_parked(Rank rank) const;
  int stragglers(Choice& choice) const;
  std::vector<Choice> candidates() const;

  const Evidence& evidence_;
  int number_;
  const Run& run_;
  std::vector<int> next_;
  std::optional<Cover> cover_;  // computed when the run first leads
  std::vector<std::vector<Turn>> turns_;
  std::vector<std::vector<int>> meetings_;    // event indices, by rank
  std::set<std::pair<Rank, int>> gathering_;  // receives of messages that many ranks send to one
};

}  // namespace forerun::scale
