// Which node, GPU and network adapters each rank gets.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/section.hpp"
#include "platform/nodes.hpp"

namespace forerun {

using Rank = int;

constexpr int most_ranks = 1 << 24;

// What a workload brings to placement, besides the parameters of `placement_schema`.
struct Job {
  int ranks = 0;
  bool uses_gpus = false;
  std::vector<int> recorded_hosts;  // for each rank, numbered from 0; empty when unknown
};

// A run of a node's network adapters. Traffic is striped over them.
struct Endpoint {
  NodeIndex node = 0;
  std::int16_t first_nic = 0;
  std::int16_t nics = 1;
};

struct Seat {
  static constexpr int no_gpu = -1;

  Endpoint endpoint;
  int gpu = no_gpu;  // within the node
};

class Placement {
 public:
  Placement(const Nodes& nodes, const Job& job, const Section& workload, std::uint64_t seed);

  int ranks() const { return static_cast<int>(seats_.size()); }
  int threads() const { return threads_; }
  const Seat& operator[](Rank rank) const { return seats_[rank]; }
  NodeIndex node_of(Rank rank) const { return seats_[rank].endpoint.node; }
  int ranks_on(NodeIndex node) const { return ranks_on_[node]; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  int threads_;
  std::vector<Seat> seats_;
  std::vector<int> ranks_on_;
  std::vector<std::string> warnings_;
};

// Checks each setting by itself, for when there is no platform to place the job on.
void check_placement_settings(const Section& workload);

extern const Schema placement_schema;

}  // namespace forerun
