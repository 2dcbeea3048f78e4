// The values of platform.storage, as plain data.
#pragma once

#include <optional>

#include "config/section.hpp"
#include "model/storage/kinds/file_system_kinds.hpp"
#include "model/storage/server/target_settings.hpp"
#include "ops/files.hpp"
#include "platform/nodes.hpp"

namespace forerun::model {

struct NodeCacheSettings {
  Bytes size;
  Bytes readahead;
  Bytes dirty;  // 0 if writes go straight to the targets
};

struct StorageSettings {
  // The node with the least memory decides the default size of the caches.
  StorageSettings(const Section& storage, const Nodes& nodes);

  // The usable capacity of all pools.
  Bytes capacity() const;
  const TargetSettings& pool(int number) const { return number == 0 ? targets : pools[number - 1]; }
  const NodeCacheSettings& cache_for(const File& file) const {
    return file.tier == FileSet::Tier::scratch ? scratch_cache : cache;
  }
  // Identifies the cache of a node that holds a file. Scratch disks use Linux's page cache, and so do some
  // file systems.
  std::uint64_t cache_key(NodeIndex node, const File& file) const {
    return 2 * static_cast<std::uint64_t>(node) + (cache_for(file).size == cache.size ? 0 : 1);
  }

  FileSystemKind kind;
  TargetSettings targets;
  std::vector<TargetSettings> pools;  // besides the main targets
  std::optional<TargetSettings> scratch;
  std::optional<TargetSettings> burst_buffer;
  bool drains_buffer = false;
  std::vector<Component> layout;  // for files without a layout of their own
  Bytes request_size;
  double link_efficiency;
  Bytes link_burst;
  Seconds lock_handover;
  double sharing_cost;
  Bytes server_cache;  // of all servers together
  std::string stripe_warning;

  struct {
    int servers;
    Frequency rate;
    Frequency change_rate;
    std::optional<Frequency> directory_rate;
    Seconds latency;
    Seconds per_object;
  } metadata;
  NodeCacheSettings cache;
  NodeCacheSettings scratch_cache;

  struct {
    Bytes dirty_per_target;
    Bandwidth cached_rate;
    Bandwidth rate;
    std::optional<Bandwidth> bandwidth;
    Seconds overhead;
    int in_flight;
    bool has_gpu_direct;
  } client;
};

extern const Schema file_system_schema;
extern const Schema storage_client_schema;

}  // namespace forerun::model
