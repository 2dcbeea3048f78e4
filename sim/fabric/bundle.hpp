// Flows with the same route, which the fast path treats as one. They all have the same rate, so one counter
// of the bytes served to each tells when every one of them ends.
#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "core/callback.hpp"
#include "fabric/links.hpp"

namespace forerun {

struct Bundle {
  struct Member {
    Bytes ends_at;  // on the counter
    Seconds began;
    Callback done;

    bool operator<(const Member& other) const { return ends_at > other.ends_at; }
  };

  static constexpr std::uint32_t unscheduled = -1;

  // What the solver reads.
  std::vector<Hop> hops;
  double priority = 1;
  Bandwidth cap;
  double weight = 0;  // priority times members
  std::uint64_t solved_in = 0;
  std::uint64_t reached_in = 0;

  Bandwidth rate;  // of each member
  Bytes served;
  Seconds served_at;
  std::priority_queue<Member> members;
  int awaited = 0;  // flows that are still in their latency

  std::vector<std::uint32_t> seats;  // for each hop, this bundle's position among the link's users
  std::uint32_t schedule_position = unscheduled;
  std::size_t hash = 0;

  void serve_until(Seconds time) {
    served += rate * (time - served_at);
    served_at = time;
  }

  Seconds next_end() const { return served_at + (members.top().ends_at - served) / rate; }
};

}  // namespace forerun
