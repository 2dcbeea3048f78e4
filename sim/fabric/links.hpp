// Everything that flows share: network links, memory buses, storage targets. A link is made when it is first
// used, so a small job on a large machine pays only for what it touches.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "core/units.hpp"
#include "result/result.hpp"

namespace forerun::inline fabric {

using LinkId = std::uint32_t;

struct Hop {
  LinkId link;
  float share;  // of the flow's bytes that cross the link

  bool operator==(const Hop&) const = default;
};

struct Route {
  static constexpr LinkId unnamed = -1;

  std::vector<Hop> hops;
  Seconds latency;
  double priority = 1;  // flows share a bottleneck in this proportion
  Bandwidth cap = Bandwidth::infinite();
  LinkId capped_by = unnamed;  // a link without flows, which counts the time spent at the cap

  void clear();
  void add(LinkId link, double share = 1) { hops.push_back({link, static_cast<float>(share)}); }
  void merge_repeated_links();
};

// The length of the union of intervals that come roughly in order.
struct IntervalUnion {
  Seconds length;
  Seconds until;

  void add(Seconds from, Seconds to) {
    if (to <= until) return;
    length += to - (from > until ? from : until);
    until = to;
  }
};

struct Link {
  Bandwidth capacity;
  const Resource* resource = nullptr;  // null until it is made
  IntervalUnion* kind_busy = nullptr;  // of all the links that one parameter governs
  bool is_shared = true;               // otherwise every flow gets the whole capacity
  IntervalUnion busy;
};

class Links {
 public:
  // Those with so many numbers in a row get their ids together, so that neighbours lie together in memory.
  static constexpr std::size_t block = 128;

  // Links of one kind, numbered by their owner.
  class Family {
   public:
    Family(Links& links, Resource resource) : links_(links), resource_(std::move(resource)) {}

    // `capacity` counts only the first time.
    LinkId at(std::size_t number, Bandwidth capacity, bool is_shared = true) {
      return number < ids_.size() && ids_[number] != unmade ? ids_[number]
                                                            : make(number, capacity, is_shared);
    }

    // Lowers the route's cap to `rate`, and makes this family's resource answer for it. Each `user` has its
    // own account of the time spent at the cap.
    void cap(Route& route, Bandwidth rate, std::size_t user) {
      if (rate >= route.cap) return;
      route.cap = rate;
      route.capped_by = at(user, Bandwidth::infinite(), false);
    }

   private:
    static constexpr LinkId unmade = -1;

    LinkId make(std::size_t number, Bandwidth capacity, bool is_shared);

    Links& links_;
    Resource resource_;
    std::vector<LinkId> ids_;
    std::vector<LinkId> blocks_;  // the first id of each
  };

  Family& add_family(std::string name, Resource resource) {
    resource.equipment = std::move(name);
    return families_.emplace_back(*this, std::move(resource));
  }

  std::size_t size() const { return links_.size(); }
  const Link& operator[](LinkId link) const { return links_[link]; }

  // A topology with adaptive routing sets this. It changes the route of each flow that is about to start.
  std::function<void(Route& route, Bytes bytes, Seconds at)> adapt;

  void count_use(const Route& route, Bytes bytes, Seconds at);

  // For each resource, the time for which its busiest link is needed.
  std::vector<Bottleneck> bottlenecks() const;

 private:
  std::vector<Link> links_;
  std::deque<Family> families_;
  std::map<std::string, IntervalUnion> busy_by_parameter_;
};

}  // namespace forerun::inline fabric
