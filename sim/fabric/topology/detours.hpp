// The cost of adaptive routing among fully connected switches, when each switch's links are pooled. Traffic
// that goes to few peers must take detours, and a detour crosses two links.
//
// With n switches, of which the jobs use m, every cut through the jobs leaves at least k = n - m / 2 switches
// on one side. A switch's traffic to its k busiest peers must fit into k links. Its pool of n - 1 links is
// therefore charged (n - 1) / k times that traffic, and never less than the bytes themselves. Uniform traffic
// costs nothing extra, and a permutation over the whole machine costs double. The same holds for incoming
// traffic.
//
// Flows are charged when they start. The first flows of uniform traffic look like a permutation, so their
// surcharge is refunded to the flows that start while nearly all of it is still queued.
#pragma once

#include <tsl/robin_map.h>

#include <set>

#include "fabric/links.hpp"

namespace forerun::inline fabric {

class Detours {
 public:
  // `oversupply` is the ratio of a pool's bandwidth to the bandwidth of the adapters behind it.
  Detours(Links& links, std::int64_t switches, double oversupply);

  // Records that a job has a node on this switch. Switches are numbered consecutively across the sets of n.
  void occupy(std::int64_t number);

  // Marks the route as passing between two switches of one set, through these pools.
  void mark(std::int64_t from, LinkId out, std::int64_t to, LinkId in, double share, Route& route);

  // Replaces the route's marks with the extra load that they cause.
  void charge(Route& route, Bytes bytes, Seconds when);

 private:
  // The traffic through one pool since it was last idle.
  struct Pool {
    double factor = 1;  // (n - 1) / k
    std::size_t busiest = 0;
    std::vector<std::pair<std::int64_t, Bytes>> by_peer;
    Bytes total;
    Bytes charged;
    Seconds busy_since;
    Bytes owed;             // the load that the cuts require
    std::int64_t flow = 0;  // the number of the latest flow that was added
    bool is_owed_known = false;
  };

  struct End {
    LinkId pool;
    std::int64_t peer;
  };

  std::int64_t far_side(std::int64_t number) const;
  double factor(std::int64_t number) const;
  void add(const End& end, Bytes bytes, Seconds when);
  double surcharge(const End& end, Bytes bytes, Seconds when);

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
