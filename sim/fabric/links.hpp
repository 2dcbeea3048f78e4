// The resources that flows share: network links, memory buses and storage targets. A link is created when it
// is first used, so a small job on a large machine pays only for the links that it uses.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/units.hpp"
#include "result/bottleneck.hpp"

namespace forerun::inline fabric {

using LinkId = std::uint32_t;

// Identifies the job that a flow belongs to, so that the job's flows can be cancelled together.
using FlowOwner = std::uint32_t;
constexpr FlowOwner no_owner = 0;

struct Hop {
  LinkId link;
  float share;  // the fraction of the flow's bytes that crosses the link

  bool operator==(const Hop&) const = default;
};

// The length of the union of intervals that are added roughly in order.
struct IntervalUnion {
  Seconds length;
  Seconds until;

  void add(Seconds from, Seconds to) {
    if (to <= until) return;
    length += to - (from > until ? from : until);
    until = to;
  }
};

struct Route {
  std::vector<Hop> hops;
  Seconds latency;
  double priority = 1;  // Flows share a full link in proportion to their priorities.
  Bandwidth cap = Bandwidth::infinite();
  IntervalUnion* capped_by = nullptr;  // counts the time spent at the cap

  void clear();
  void add(LinkId link, double share = 1) { hops.push_back({link, static_cast<float>(share)}); }
  void merge_repeated_links();
};

struct Link {
  Bandwidth capacity;
  const Resource* resource = nullptr;  // null until the link is created
  IntervalUnion* kind_busy = nullptr;  // shared by all links that one parameter governs
  bool is_shared = true;               // If it is false, every flow gets the whole capacity.
  bool can_limit = true;               // If it is false, other links of every flow fill up first.
  std::uint32_t number = 0;            // within its family
  IntervalUnion busy;
};

// Chooses the paths of flows by the load of the links. Such a flow moves in equal pieces, one after another.
class PathChooser {
 public:
  // Returns 0 if the route leaves nothing to choose.
  virtual int count_pieces(const Route& route, Bytes bytes) const = 0;

  // Completes the route for a piece that starts now. The route's latency becomes what a detour adds.
  virtual void choose(Route& route, Bytes bytes, int piece) = 0;

  // Called when the piece has arrived.
  virtual void release(const Route& route, Bytes bytes) = 0;

 protected:
  ~PathChooser() = default;
};

class Links {
 public:
  // This many consecutive links of a family get consecutive ids, so that neighbours are close in memory.
  static constexpr std::size_t block = 128;

  // Links of one kind, which the model that owns them numbers.
  class Family {
   public:
    Family(Links& links, Resource resource) : links_(links), resource_(std::move(resource)) {}

    Resource& resource() { return resource_; }

    // Declares that the links belong to nodes. Each node from `first_node` on has `per_node` consecutive
    // numbers.
    Family& of_nodes(std::size_t per_node, int first_node = 0) {
      links_.node_families_[&resource_] = {this, per_node, first_node};
      return *this;
    }

    // Declares that each link has at least the capacity of the links that all its flows come from or go to.
    void never_limit() { can_limit_ = false; }

    // Returns the link with this number. `capacity` is used only when the link is created.
    LinkId at(std::size_t number, Bandwidth capacity, bool is_shared = true) {
      const auto position = number < block ? number : block - 1 + number / block;
      if (position >= ids_.size() || ids_[position] == not_created) reserve(position);
      const auto id = static_cast<LinkId>(ids_[position] + (number < block ? 0 : number % block));
      if (!links_.is_created_[id]) make(id, number, capacity, is_shared);
      return id;
    }

    // Lowers the route's cap to `rate`, and attributes the time spent at the cap to this family's resource.
    // That time is counted separately for each `user`.
    void cap(Route& route, Bandwidth rate, std::size_t user) {
      if (rate >= route.cap) return;
      route.cap = rate;
      if (user >= capped_times_.size()) add_cap_users(user + 1);
      route.capped_by = &capped_times_[user];
    }

   private:
    friend class Links;
    static constexpr LinkId not_created = -1;

    void reserve(std::size_t position);
    void add_cap_users(std::size_t count);
    void make(LinkId id, std::size_t number, Bandwidth capacity, bool is_shared);

    Links& links_;
    Resource resource_;
    IntervalUnion* kind_busy_ = nullptr;
    bool can_limit_ = true;
    // Most families are small, so each link of the first block has an id here. Then comes the first id of
    // each further block.
    std::vector<LinkId> ids_;
    std::deque<IntervalUnion> capped_times_;  // by user
  };

  Family& add_family(std::string name, Resource resource) {
    resource.equipment = std::move(name);
    return families_.emplace_back(*this, std::move(resource));
  }

  std::size_t size() const { return links_.size(); }
  std::size_t capacity() const { return links_.capacity(); }
  void reserve(std::size_t links) { links_.reserve(links); }
  const Link& operator[](LinkId link) const { return links_[link]; }

  struct Owner {
    int node;
    std::size_t number;  // among the node's links of the same family
  };

  // Returns nothing for a link that does not belong to a node.
  std::optional<Owner> owner_of(LinkId link) const;
  // Returns the link that is to `node` what `link` is to its owner. The two nodes must be of one type.
  LinkId counterpart_of(LinkId link, int node);

  // A topology with ideal adaptive routing sets this. It changes the route of each flow that is about to
  // start.
  std::function<void(Route& route, Bytes bytes, Seconds when)> adapt;
  PathChooser* chooser = nullptr;
  bool routes_by_load() const { return adapt || chooser != nullptr; }

  void count_use(const Route& route, Bytes bytes, Seconds when);

  // Returns each resource with the busy time of its busiest link.
  Bottlenecks bottlenecks() const;

 private:
  struct NodeFamily {
    Family* family;
    std::size_t per_node;
    int first_node;
  };

  std::vector<Link> links_;
  std::vector<bool> is_created_;  // Finding a route then does not have to load its links.
  std::deque<Family> families_;
  std::unordered_map<const Resource*, NodeFamily> node_families_;
  std::map<std::string, IntervalUnion> busy_by_parameter_;
};

}  // namespace forerun::inline fabric
