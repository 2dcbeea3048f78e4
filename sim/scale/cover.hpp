// The few rules that give all the peers of one run. Many more fit some of its messages by chance.
#pragma once

#include "scale/columns.hpp"

namespace forerun::scale {

// Any rule fits a few messages by chance, so those that are meant for many ranks must have them.
bool is_plausible(const Peer& peer, int count, int ranks);

// Sorts the likelier of two rules first.
std::tuple<Peer::Rule, bool, int> simplicity(const Peer& peer);

class Cover {
 public:
  Cover(const Evidence& evidence, int run);

  // Of a message; there is at least one.
  const std::vector<Peer>& rules_of(Place place) const;

  // Regular messages need about as many rules as the busiest rank has peers. These channels need many more.
  std::set<int> tangled_channels() const;

 private:
  struct Link {
    bool is_exchange = false;
    bool blocks = false;  // both its ends
    Rank from = 0;
    Rank to = 0;
    std::vector<Peer> rules;
  };
  using Kind = std::tuple<int, int, int>;              // a channel, a form and a split
  using Links = std::map<std::pair<Rank, int>, Link>;  // by the rank and its peer

  Kind kind_of(const Event& event) const;
  bool is_exchange(Place place) const;
  static bool goes_round(const std::vector<Link*>& links);
  void choose_rules(int split, Links& links) const;

  const Evidence& evidence_;
  int number_;
  const Run& run_;
  std::map<Kind, Links> links_;
};

}  // namespace forerun::scale
