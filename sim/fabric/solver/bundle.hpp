// A bundle holds the flows that have the same route, which the fast solver treats as one. They all have the
// same rate, so a single counter of the bytes served to each flow tells when each one ends. A large run has
// millions of bundles. Most have one flow and at most four hops, and need no memory beyond the Bundle itself.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <queue>
#include <span>

#include "core/callback.hpp"
#include "fabric/links.hpp"
#include "fabric/solver/indexed_heap.hpp"

namespace forerun::inline fabric {

struct Crossing {
  LinkId link;
  float share;
  std::uint32_t user_index;  // the bundle's position among the link's users
};

// A small vector of crossings, which holds up to four without allocating.
class Crossings {
 public:
  Crossings() {}  // NOLINT(modernize-use-equals-default): that would clear them
  Crossings(const Crossings&) = delete;
  Crossings& operator=(const Crossings&) = delete;
  ~Crossings() {
    if (size_ > inline_capacity) delete[] allocated_;
  }

  // It may be called only once.
  void assign(std::span<const Hop> hops) {
    if (hops.size() > inline_capacity) allocated_ = new Crossing[hops.size()];
    size_ = static_cast<std::uint32_t>(hops.size());
    for (Crossing* crossing = begin(); const auto& [link, share] : hops) *crossing++ = {link, share, 0};
  }

  std::uint32_t size() const { return size_; }
  Crossing* begin() { return size_ > inline_capacity ? allocated_ : inline_.data(); }
  const Crossing* begin() const { return size_ > inline_capacity ? allocated_ : inline_.data(); }
  Crossing* end() { return begin() + size_; }
  const Crossing* end() const { return begin() + size_; }
  Crossing& operator[](std::size_t pos) { return begin()[pos]; }
  const Crossing& operator[](std::size_t pos) const { return begin()[pos]; }

 private:
  static constexpr std::size_t inline_capacity = 4;

  union {
    std::array<Crossing, inline_capacity> inline_;
    Crossing* allocated_;
  };
  std::uint32_t size_ = 0;
};

struct Bundle {
  struct Member {
    Bytes ends_at;  // the value of `served` at which the flow ends
    Seconds began;
    Callback done;
    std::uint64_t serial : 40 = 0;  // counts the flows in the order in which they were added
    std::uint64_t owner : 24 = no_owner;

    bool operator<(const Member& other) const { return ends_at > other.ends_at; }
  };

  static constexpr std::uint32_t no_hop = -1;
  static constexpr std::size_t size_of_claim = 80;  // the bytes up to and including `rate`

  [[no_unique_address]] Crossings hops;
  std::uint32_t bottleneck = no_hop;  // the hop whose link limits the bundle's rate
  std::uint32_t members = 0;
  float priority = 1;
  Bandwidth cap;

  Bandwidth rate;  // for each member
  Bytes served;
  Seconds served_at;
  std::uint32_t schedule_position = unscheduled;
  float latency = 0;  // in seconds
  Member first;       // the member that ends first
  std::unique_ptr<std::priority_queue<Member>> others;

  double weight(double member_count) const { return member_count * priority; }

  void add(Member member) {
    if (members++ > 0 && !others) others = std::make_unique<std::priority_queue<Member>>();
    if (members == 1 || first < member) std::swap(first, member);
    if (members > 1) others->push(member);
  }

  void drop_first() {
    if (--members == 0) return;
    first = others->top();
    others->pop();
  }

  void serve_until(Seconds time) {
    served += rate * (time - served_at);
    served_at = time;
  }

  Seconds next_end() const { return served_at + (first.ends_at - served) / rate; }
};

}  // namespace forerun::inline fabric
