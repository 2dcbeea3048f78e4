// Maintains weighted max-min fair rates for bundles, by updating one link at a time.
//
// A full link has a level, which is the rate that it gives to each unit of priority. A bundle runs at the
// lowest level on its route. The rates are max-min fair once no link carries more than its capacity, and no
// link that limits a bundle carries less (Bertsekas and Gallager, Data Networks, 6.5). A link that violates
// this gets a new level from the rates that other links allow its users. That may unbalance those links in
// turn, but the process converges (Ros-Giralt and Tsai, 2001).
//
// Updates may be delayed. A link with the relative error r waits until r times its wait reaches `tolerance`
// times the duration of a flow that unbalanced it. The new rates then apply from the mean time of the
// changes, which cancels the error to first order. An error below the tolerance is never corrected.
#pragma once

#include <cstdint>
#include <vector>

#include "fabric/calendar.hpp"
#include "fabric/solver/bundle.hpp"

namespace forerun::inline fabric {

class MaxMin {
 public:
  explicit MaxMin(const Links& links) : links_(links) {}

  // Returns the active bundle with the same route as this one, or this bundle if there is none.
  Bundle& with_same_route(Bundle& bundle);

  // Sets the rate of a bundle that has just gained `by` members, or lost some if that is negative. `member`
  // is the first of them to end. The bundle must have been served until now.
  void change_members(Bundle& bundle, int by, Seconds now, const Bundle::Member& member);

  // Stage 0 fetches the bundle's links, stage 1 their lists of users, and stage 2 the users that would take
  // the bundle's places in those.
  void prefetch(const Bundle& bundle, int stage) const;

  // Fetches the next few links that are due, unless that is done, and returns the bundles that they may
  // change.
  const std::vector<const Bundle*>& prefetch_due_links(Seconds now);

  // The sum of the weights of the bundles that cross a link.
  double demand_on(LinkId link) const { return link < loads_.size() ? loads_[link].demand : 0; }

  // The earliest time at which a link may need an update.
  Seconds next_time() const { return requests_.first_time(); }

  // Returns whether a link is due, which `update_next_link` then gives its new level.
  bool find_due_link(Seconds now);
  void update_next_link(Seconds now) { level(loads_[due_[next_due_++]], now); }

  // The bundles whose rates the latest update changed.
  const std::vector<Bundle*>& changed() const { return changed_; }

  double tolerance = 0;
  Seconds epoch;            // the origin from which update times are rounded
  std::int64_t visits = 0;  // counts the bundles visited in all updates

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
    double limited_demand = 0;  // the demand of the bundles that this link limits
    double excess = 0;          // the error in `used`, or 0 while the link is balanced
    Seconds onset;              // the mean time at which that error arose
    Seconds due = Seconds::infinite();
    int limited_bundles = 0;
    float shortest = 0;  // the shortest of the limited transfers at the last update, in seconds
    double demand = 0;
    std::vector<User> users;
  };

  // The lowest level on a route.
  struct LowestLevel {
    double level;
    std::uint32_t hop;
  };

  struct Claim {
    double level;
    double demand;
  };

  // A change of a bundle's rate or members.
  struct Change {
    Seconds when;
    Seconds now;
    Seconds transfer;  // the duration of the flow that changed
    Seconds latency;   // the latency that preceded that flow
  };

  void attach(Bundle& bundle);
  void detach(Bundle& bundle);
  LowestLevel lowest_level_for(const Bundle& bundle, const Load* excluded) const;
  bool is_bottleneck_of(const Load& load, const Bundle& bundle) const;
  double fair_level(double capacity, double demand);
  void request(LinkId link, Seconds wait, const Change& change);
  void gather_claims(Load& load);
  void level(Load& load, Seconds now);
  void count_limited_bundle(const Bundle& bundle, double members, int by);
  void propagate_change(const Bundle& bundle, Bandwidth added_rate, const Change& change);

  const Links& links_;
  std::vector<Load> loads_;
  Calendar<LinkId> requests_;  // A request for a link that is no longer due is ignored.
  std::vector<LinkId> due_;
  std::size_t next_due_ = 0;
  std::size_t prefetched_until_ = 0;  // a position in `due_`
  std::vector<const Bundle*> prefetched_;
  const Load* updating_ = nullptr;
  std::vector<LowestLevel> lowest_levels_;
  std::vector<Claim> claims_;
  std::vector<Bundle*> changed_;
};

}  // namespace forerun::inline fabric
