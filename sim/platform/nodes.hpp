// The compute nodes of a machine, as plain data.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "config/section.hpp"
#include "core/precision.hpp"
#include "core/units.hpp"

namespace forerun::inline platform {

using NodeIndex = int;

struct LinkSpec {
  Bandwidth bandwidth;
  Seconds latency;
};

// The GPU parameters that determine a kernel's time.
struct GpuRates {
  FlopRate speed;
  Bandwidth memory_bandwidth;
  Seconds ramp;
  std::array<double, precisions> multiples{};  // multiples of `speed`; 0 where none is stated

  double multiple(Precision precision) const { return multiples.at(static_cast<std::size_t>(precision)); }

  // Returns `precision` if it has a rate, or else the next wider precision that has a rate, or else
  // `unstated`.
  Precision rated(Precision precision) const {
    while (precision != Precision::unstated && multiple(precision) == 0)
      precision = static_cast<Precision>(static_cast<int>(precision) - 1);
    return precision;
  }

  FlopRate speed_at(Precision precision) const {
    return rated(precision) == Precision::unstated ? speed : speed * multiple(rated(precision));
  }
};

struct GpuSpec {
  FlopRate speed;
  Bytes memory;
  Bandwidth memory_bandwidth;
  Seconds launch_latency;
  LinkSpec host_link;
  std::optional<LinkSpec> peer_link;

  Seconds ramp;
  std::array<double, precisions> multiples{};
  Seconds launch_overhead;
  Seconds allocation_time;
  Bandwidth pageable_rate;
  int host_link_sharers = 1;
  bool is_mesh = false;
  bool has_switch_reduction = false;

  // The fractions of the peak rates that synthetic work reaches. Recorded work keeps its recorded efficiency.
  std::array<double, precisions> arithmetic_efficiency{};
  double memory_efficiency = 1;
  double host_link_efficiency = 1;
  double peer_link_efficiency = 1;

  GpuRates rates() const { return {speed, memory_bandwidth, ramp, multiples}; }
};

struct NodeType {
  std::string name;
  int cores = 1;
  FlopRate core_speed;
  std::optional<Bytes> memory;
  LinkSpec memory_link;
  int gpus = 0;
  GpuSpec gpu;
  int nics = 1;
  int sockets = 1;
  std::optional<Bandwidth> between_sockets;

  std::string path = "platform.node";
  std::set<std::string, std::less<>> own_parameters;  // the parameters that are not inherited from `node`

  // Returns the path that `--set` needs to change one of this type's parameters.
  std::string path_of(std::string_view parameter) const;
};

// Returns the node type of a SimGrid host, for which only the processor is known.
NodeType simgrid_node_type(int cores, FlopRate core_speed);

class Nodes {
 public:
  static constexpr int max_size = 1 << 22;

  // Nodes are numbered in the order in which they are added.
  void add(NodeType type, int count);
  void add_named(const std::string& name, const NodeType& type);

  int size() const { return static_cast<int>(type_of_.size()); }
  const std::vector<NodeType>& types() const { return types_; }
  int type_index(NodeIndex node) const { return type_of_[node]; }
  const NodeType& operator[](NodeIndex node) const { return types_[type_of_[node]]; }
  int max_nics() const;

  // The map is empty unless the platform names its hosts.
  const std::unordered_map<std::string, NodeIndex>& names() const { return names_; }

 private:
  std::vector<NodeType> types_;
  std::vector<int> type_of_;
  std::unordered_map<std::string, NodeIndex> names_;
};

// Reads `nodes`, `node` and `node_types` from the top of a platform.
Nodes read_nodes(const Section& platform);

// Reads the GPU from a section that has the keys of a node.
GpuSpec read_gpu(const Section& section);

extern const Schema nodes_schema;
extern const Schema node_schema;
extern const Schema node_type_schema;

}  // namespace forerun::inline platform
