// The cost of adaptive routing among switches that are all linked to each other, whose links are pooled by
// switch. Traffic that goes to few peers must take detours, and a detour crosses two links.
//
// With n switches, of which the jobs use m, every cut through the jobs leaves at least k = n - m / 2 switches
// on one side. A switch's traffic to its k busiest peers must fit k links, so its pool of n - 1 links is
// charged (n - 1) / k times that traffic, and never less than the bytes themselves. Even traffic costs
// nothing extra, and a permutation over the whole machine costs double. The same holds for incoming traffic.
//
// Flows are charged as they start. The first flows of even traffic look like a permutation, so their
// surcharge is returned to the flows that start while nearly all of it is still queued.
#pragma once

#include <tsl/robin_map.h>

#include <set>

#include "fabric/links.hpp"

namespace forerun::inline fabric {

class Detours {
 public:
  // `oversupply` is a pool's bandwidth over that of the adapters behind it.
  Detours(Links& links, std::int64_t switches, double oversupply);

  // A job has a node on this switch. Switches are numbered through, one set of n after another.
  void occupy(std::int64_t number);

  // Marks the route as passing between two switches of one set, through these pools.
  void mark(std::int64_t from, LinkId out, std::int64_t to, LinkId in, double share, Route& route);

  // Replaces the route's marks with the extra load that they cause.
  void charge(Route& route, Bytes bytes, Seconds at);

 private:
  // The traffic through one pool since it was last idle.
  struct Pool {
    double factor = 1;  // (n - 1) / k
    std::size_t busiest = 0;
    std::vector<std::pair<std::int64_t, Bytes>> by_peer;
    Bytes total;
    Bytes charged;
    Seconds busy_since;
    Bytes owed;             // what the cuts demand
    std::int64_t flow = 0;  // the latest that was added
    bool is_owed_known = false;
  };

  struct End {
    LinkId pool;
    std::int64_t peer;
  };

  std::int64_t far_side(std::int64_t number) const;
  double factor(std::int64_t number) const;
  void add(const End& end, Bytes bytes, Seconds at);
  double surcharge(const End& end, Bytes bytes, Seconds at);

  Links& links_;
  Links::Family& marks_;
  std::int64_t switches_;
  double oversupply_;
  std::set<std::int64_t> occupied_;
  std::vector<std::int64_t> occupied_by_set_;
  tsl::robin_map<LinkId, std::array<End, 2>> ends_;  // by mark
  tsl::robin_map<LinkId, Pool> pools_;
  std::int64_t flows_ = 0;
  std::vector<Hop> marked_;
  std::vector<Bytes> sorted_;
};

}  // namespace forerun::inline fabric
