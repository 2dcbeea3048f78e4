// Which node, GPU and network adapters each rank gets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/section.hpp"
#include "platform/nodes.hpp"

namespace forerun::inline platform {

using Rank = int;

constexpr int most_ranks = 1 << 24;

// What a workload brings to placement, besides the parameters of `placement_schema`.
struct JobShape {
  int ranks = 0;
  bool uses_gpus = false;
  std::vector<int> recorded_hosts;  // for each rank, numbered from 0; empty when unknown
};

// A run of a node's network adapters. Traffic is striped over them.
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
  int gpu = no_gpu;  // within the node
};

class Placement {
 public:
  Placement(const Nodes& nodes, const JobShape& job, const Section& workload, std::uint64_t seed);

  // On those of the nodes that are `offered`, which is sorted.
  Placement(const Nodes& nodes, const JobShape& job, const Section& workload, std::uint64_t seed,
            const std::vector<NodeIndex>& offered);

  int ranks() const { return static_cast<int>(seats_.size()); }
  int threads() const { return threads_; }
  const RankPlacement& operator[](Rank rank) const { return seats_[rank]; }
  NodeIndex node_of(Rank rank) const { return seats_[rank].endpoint.node; }
  int ranks_on(NodeIndex node) const { return ranks_on_[position_of(node)]; }

  // The job's own nodes, sorted, and a small number for each: a thousand jobs cannot each count the
  // machine's.
  const std::vector<NodeIndex>& nodes() const { return nodes_; }
  std::size_t position_of(NodeIndex node) const { return node - nodes_.front(); }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  int threads_;
  std::vector<RankPlacement> seats_;
  std::vector<NodeIndex> nodes_;
  std::vector<int> ranks_on_;
  std::vector<std::string> warnings_;
};

// Whether the workload chooses nodes by number, and the nodes that it may then use: otherwise all.
bool names_its_nodes(const Section& workload);
std::vector<NodeIndex> allowed_nodes(const Nodes& nodes, const Section& workload);
std::optional<std::filesystem::path> hostfile_of(const Section& workload);

// For a workload that gives `nodes`: the ranks that they hold. Without a platform, one on each unless it
// says.
std::optional<int> ranks_to_fill(const Nodes* nodes, const Section& workload, bool uses_gpus);

// Checks each setting by itself, for when there is no platform to place the job on.
void check_placement_settings(const Section& workload);

// Those that are given, and that name no particular nodes.
std::map<std::string, std::string> placement_settings(const Section& workload);

extern const Schema placement_schema;

}  // namespace forerun::inline platform
