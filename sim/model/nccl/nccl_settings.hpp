// The settings of NCCL on a platform. The defaults come from NCCL's own tuning tables (src/graph/tuning.cc of
// version 2.30). NCCL uses those tables to choose an algorithm; they are not validated as a predictor of
// time.
#pragma once

#include <array>
#include <optional>

#include "model/overrides.hpp"
#include "platform/nodes.hpp"

namespace forerun::model {

struct NcclSettings {
  enum class Algorithm : std::uint8_t { ring, tree, in_switch };

  struct Protocol {
    std::string_view name;
    Seconds base;
    Seconds hop;       // within a node
    Seconds ring_hop;  // over the network
    Seconds tree_hop;
    double ring_efficiency;
    double tree_efficiency;
    std::optional<Bytes> limit;  // the largest size per rank
  };

  std::array<Protocol, 3> protocols;  // LL, LL128 and Simple
  std::optional<std::size_t> forced_protocol;
  std::optional<Algorithm> forced_algorithm;
  std::optional<Bytes> tree_limit;  // the largest size per rank
  double link_efficiency;
  double gpu_link_efficiency;
  Seconds switch_latency;
  double switch_efficiency;
  int channels;
  std::optional<Bandwidth> given_channel_rate;

  struct {
    Seconds base;
    Seconds overhead;
    Seconds small_overhead;
    Bytes small_limit;
    double link_efficiency;
  } messages;

  Bandwidth channel_rate(const GpuSpec& gpu) const;
};

NcclSettings read_nccl(const Section& nccl);

extern const Schema nccl_schema;
std::vector<OverrideRule> nccl_override_rules();

}  // namespace forerun::model
