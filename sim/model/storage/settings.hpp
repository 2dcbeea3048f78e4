// The figures of platform.storage, as plain data.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "config/section.hpp"
#include "model/storage/kinds/kinds.hpp"
#include "ops/files.hpp"

namespace forerun::model {

// Targets of one kind: the file system's, the burst buffer's, or one scratch disk in each node.
struct TargetSettings {
  std::string path;  // of its figures, up to their names
  std::string noun;
  std::string more;  // the option that adds some
  int count = 0;     // 0 for scratch
  int first_server = 0;
  int servers = 0;
  Bandwidth read;
  Bandwidth write;
  std::optional<Frequency> iops;
  Seconds latency;
  Seconds seek;
  Bytes size = Bytes::infinite();  // of a scratch disk, or of the whole burst buffer
  double free_share = 1;           // that others leave
  std::map<int, double> slow;
  std::set<int> failed;
};

struct StorageSettings {
  explicit StorageSettings(const Section& storage);

  FileSystemKind kind;
  TargetSettings targets;
  std::optional<TargetSettings> scratch;
  std::optional<TargetSettings> burst_buffer;
  std::vector<Component> layout;  // of a file that has none of its own
  Bytes request_size;
  double link_efficiency;
  Bytes link_burst;
  Seconds lock_handover;

  struct {
    int servers;
    Frequency rate;
    Frequency change_rate;
    std::optional<Frequency> directory_rate;
    Seconds latency;
  } metadata;

  struct {
    Bytes cache;
    Bytes readahead;
    Bytes scratch_readahead;
    Bytes dirty;
    Bandwidth cached_rate;
    Bandwidth rate;
    std::optional<Bandwidth> bandwidth;
    Seconds overhead;
    int in_flight;
    bool writes_through;  // to the file system, though not to a scratch disk
  } client;
};

extern const Schema file_system_schema;
extern const Schema storage_client_schema;
extern const Schema storage_tiers_schema;

}  // namespace forerun::model
