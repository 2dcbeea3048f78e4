// Assigns a node, a GPU and network adapters to each rank.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/section.hpp"
#include "core/prefetch.hpp"
#include "platform/binding.hpp"
#include "platform/nodes.hpp"

namespace forerun::inline platform {

using Rank = int;

constexpr int max_ranks = 1 << 24;

constexpr std::string_view binding_names = "even close spread";

constexpr Parameter<int> recorded_threads{
    "recorded_on.threads_per_rank", no_default,
    "Number of cores that one rank computed on when the times were measured; 1 by default",
    Range{1, 1 << 16}};

// The properties of a workload that placement needs, besides the parameters of `placement_schema`.
struct JobShape {
  int ranks = 0;
  bool uses_gpus = false;
  std::vector<int> recorded_hosts;  // the host of each rank, numbered from 0; empty if unknown
};

// A consecutive range of one node's network adapters. Traffic is striped over the adapters.
struct Endpoint {
  NodeIndex node = 0;
  std::int16_t first_nic = 0;
  std::int16_t nics = 1;
  std::int16_t socket = 0;

  bool operator==(const Endpoint&) const = default;
};

struct RankPlacement {
  static constexpr int no_gpu = -1;

  Endpoint endpoint;
  int gpu = no_gpu;  // index within the node
  int slot = 0;      // position among the ranks of the node
};

class Placement {
 public:
  Placement(const Nodes& nodes, const JobShape& job, const Section& workload, std::uint64_t seed);

  // Uses only the nodes in `offered`, which must be sorted.
  Placement(const Nodes& nodes, const JobShape& job, const Section& workload, std::uint64_t seed,
            const std::vector<NodeIndex>& offered);

  int ranks() const { return static_cast<int>(placements_.size()); }
  int threads() const { return threads_; }
  Binding binding() const { return binding_; }
  const RankPlacement& operator[](Rank rank) const { return placements_[rank]; }
  NodeIndex node_of(Rank rank) const { return node_of_rank_[rank]; }
  void prefetch(Rank rank) const {
    prefetch_object(&placements_[rank]);
    prefetch_object(&node_of_rank_[rank]);
  }
  int ranks_on(NodeIndex node) const { return ranks_on_[position_of(node)]; }

  // These functions return the job's nodes in sorted order, and a small index for each node. With the index,
  // a job's tables need no entry for every node of the machine, which matters with a thousand jobs.
  const std::vector<NodeIndex>& nodes() const { return nodes_; }
  std::size_t position_of(NodeIndex node) const { return node - nodes_.front(); }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  int threads_;
  Binding binding_;
  std::vector<RankPlacement> placements_;
  std::vector<NodeIndex> node_of_rank_;  // repeats part of `placements_`, because it is read far more often
  std::vector<NodeIndex> nodes_;
  std::vector<int> ranks_on_;
  std::vector<std::string> warnings_;
};

// These functions return whether the workload selects its nodes by number, and the nodes that it may use,
// which by default are all nodes.
bool names_its_nodes(const Section& workload);
std::vector<NodeIndex> allowed_nodes(const Nodes& nodes, const Section& workload);
std::optional<std::filesystem::path> hostfile_of(const Section& workload);

// Returns the number of ranks that fill the nodes of a workload that sets `nodes`. Without a platform, each
// node gets `ranks_per_node` ranks, or one rank by default.
std::optional<int> ranks_to_fill(const Nodes* nodes, const Section& workload, bool uses_gpus);

// Checks each setting on its own, for use when there is no platform to place the job on.
void check_placement_settings(const Section& workload);

// Returns the placement settings that the workload states, except those that name particular nodes.
std::map<std::string, std::string> placement_settings(const Section& workload);

extern const Schema placement_schema;

}  // namespace forerun::inline platform
