// Weighted max-min rates for bundles, kept up one link at a time.
//
// A full link has a level: the rate that it gives each unit of priority. A bundle runs at the lowest level on
// its route. The rates are max-min fair once no link carries more than it can, nor less while it holds a
// bundle back (Bertsekas and Gallager, Data Networks, 6.5). A link that does is levelled again from what the
// others allow its users, which may unsettle those in turn, but ends (Ros-Giralt and Tsai, 2001).
//
// A link that is off by a part r waits until r times its wait is a given tolerance of the duration of a flow
// that unsettled it. The new rates then count from the mean time of the changes, which cancels that error to
// first order. An error of less than the tolerance stays.
#pragma once

#include <cstdint>

#include <vector>

#include "fabric/calendar.hpp"
#include "fabric/solver/bundle.hpp"

namespace forerun::inline fabric {

class MaxMin {
 public:
  explicit MaxMin(const Links& links) : links_(links) {}

  // The bundle in flight that has the same route as this one, if there is any.
  Bundle& twin_or_same(Bundle& bundle);

  // The bundle, served until now, has just gained that member or, with -1, lost it. Sets its rate.
  void change_members(Bundle& bundle, int by, Seconds now, const Bundle::Member& member);

  // In a large run a bundle's links are not in the cache, and they come much faster together than one by one.
  void prefetch(const Bundle& bundle) const {
    for (const auto& hop : bundle.hops) {
      __builtin_prefetch(&loads_[hop.link]);
      __builtin_prefetch(&loads_[hop.link].users);
    }
  }

  // The sum of the weights that cross a link.
  double demand_on(LinkId link) const { return link < loads_.size() ? loads_[link].demand : 0; }

  // When a link may next be due.
  Seconds next_time() const { return requests_.first_time(); }

  // Levels a link that is due, and is false if there is none.
  bool level_next(Seconds now);

  // The bundles whose rates the latest levelling changed.
  const std::vector<Bundle*>& changed() const { return changed_; }

  double tolerance = 0;
  Seconds epoch;            // from which the times of requests are rounded
  std::int64_t visits = 0;  // to bundles, in all levellings

 private:
  static constexpr double unbounded = Bandwidth::infinite().value();

  struct [[gnu::packed, gnu::aligned(4)]] User {
    Bundle* bundle;
    std::uint32_t hop : 26;
    std::uint32_t hash : 6;  // of the bundle's route
  };

  struct Load {
    double capacity = 0;
    double level = unbounded;
    double used = 0;
    double held_demand = 0;  // of the bundles that it holds back
    double excess = 0;       // of use, or 0 while it is settled
    Seconds onset;           // of that, on average
    Seconds due = Seconds::infinite();
    int held = 0;
    float shortest = 0;  // in seconds: of their transfers, when it was levelled
    double demand = 0;
    std::vector<User> users;
  };

  // The lowest level on a route.
  struct Offer {
    double level;
    std::uint32_t hop;
  };

  struct Claim {
    double level;
    double demand;
  };

  // Of a bundle's rate or members.
  struct Change {
    Seconds at;
    Seconds now;
    Seconds transfer;  // the duration of the flow that it concerns,
    Seconds latency;   // and what came before
  };

  void attach(Bundle& bundle);
  void detach(Bundle& bundle);
  Offer offer_for(const Bundle& bundle, const Load* but) const;
  bool holds(const Load& load, const Bundle& bundle) const;
  double fill(double capacity, double demand);
  void request(LinkId link, Seconds wait, const Change& change);
  void gather_claims(Load& load);
  void level(Load& load, Seconds now);
  void hold(const Bundle& bundle, double members, int by);
  void spread(const Bundle& bundle, Bandwidth more, const Change& change);

  const Links& links_;
  std::vector<Load> loads_;
  Calendar<LinkId> requests_;  // one whose link is no longer due is void
  std::vector<LinkId> due_;
  std::size_t next_due_ = 0;
  const Load* levelling_ = nullptr;
  std::vector<Offer> offers_;
  std::vector<Claim> claims_;
  std::vector<Bundle*> changed_;
};

}  // namespace forerun::inline fabric
