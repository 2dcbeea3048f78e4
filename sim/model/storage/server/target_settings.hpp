// The values of platform.storage that describe targets: those of the file system and its pools, of the burst
// buffer, and the scratch disks.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "config/section.hpp"
#include "result/remedy.hpp"

namespace forerun::model {

// Parity or erasure coding: each group of `data` chunks has `parity` more. Replication has one data chunk.
struct Redundancy {
  int data = 1;
  int parity = 0;
  Bytes chunk{128 << 10};

  // The factor by which a write request of this size multiplies the work of the targets.
  double cost_of_write(Bytes request) const;
};

// The targets of one tier: a pool of the file system, the burst buffer, or the scratch disk in each node.
struct TargetSettings {
  std::string path;  // the prefix of the paths of the tier's parameters
  std::string noun;
  std::string name;  // of a pool, and empty for the main targets
  Remedy more;       // the option that adds servers
  int count = 0;     // 0 for scratch disks
  int first_server = 0;
  int servers = 0;
  Bandwidth read;
  Bandwidth write;
  std::optional<Frequency> iops;
  Seconds latency;
  Seconds seek;
  Bytes size = Bytes::infinite();  // the usable capacity of one scratch disk, or of the whole tier
  double free_share = 1;           // the fraction of the rates that background load leaves
  std::map<int, double> slow;
  std::set<int> failed;
  Redundancy redundancy;
  Seconds jitter;
  std::optional<Bandwidth> stream_rate;
};

constexpr Parameter<Bytes> scratch_readahead{
    "scratch.readahead", no_default, "Largest readahead window on a scratch disk; 128 KiB by default"};
constexpr Parameter<bool> buffer_drains{
    "burst_buffer.drains", no_default,
    "Whether the burst buffer copies its data to the file system and then reuses the space; true by default"};

// With `has_jitter`, target.jitter is equal to target.latency by default.
TargetSettings read_main_targets(const Section& storage, bool has_jitter);
std::vector<TargetSettings> read_pools(const Section& storage, const TargetSettings& main);
std::optional<TargetSettings> read_scratch(const Section& storage);
std::optional<TargetSettings> read_burst_buffer(const Section& storage);

extern const Schema storage_targets_schema;
extern const Schema storage_pool_schema;
extern const Schema storage_tiers_schema;

}  // namespace forerun::model
