// Selects a small set of rules that together give all the peers of one run. Many more rules fit some of the
// run's messages by chance.
#pragma once

#include "scale/rules/columns.hpp"

namespace forerun::scale {

// Returns whether a rule that fits `count` of the ranks is more than a coincidence. A rule that is meant for
// many ranks must fit many.
bool is_plausible(const Peer& peer, int count, int ranks);

// Returns a key that sorts the likelier of two rules first.
std::tuple<Peer::Rule, bool, int> simplicity_key(const Peer& peer);

class PeerRules {
 public:
  PeerRules(const TraceSet& trace_set, int run);

  // Returns the selected rules that give the peer of a message. There is at least one.
  const std::vector<Peer>& rules_of(EventRef place) const;

  // Returns the channels that need far more rules than the busiest rank has peers. Regular messages need
  // about as many.
  std::set<int> irregular_channels() const;

 private:
  struct Link {
    bool is_exchange = false;
    bool blocks = false;  // both the send and the receive are blocking
    Rank from = 0;
    Rank to = 0;
    std::vector<Peer> rules;
  };
  using Kind = std::tuple<int, int, int>;              // a channel, an event type and a split
  using Links = std::map<std::pair<Rank, int>, Link>;  // by the rank and its peer

  Kind kind_of(const Event& event) const;
  bool is_exchange(EventRef place) const;
  static bool forms_rings(const std::vector<Link*>& links);
  void choose_rules(int split, Links& links) const;

  const TraceSet& trace_set_;
  int run_index_;
  const Run& run_;
  std::map<Kind, Links> links_;
};

}  // namespace forerun::scale
