// The table of file systems. Each is a row of policies; all other differences are values in the platform.
#pragma once

#include <array>
#include <string_view>

#include "model/storage/kinds/policies.hpp"

namespace forerun::model {

// The values that apply where the platform gives none. The rates and times are estimates.
struct KindDefaults {
  Bytes stripe_size;
  int stripe_count = FileSet::all_targets;
  Bytes request_size;
  int in_flight = 8;
  Bandwidth thread_rate;
  Seconds overhead;
};

struct FileSystemKind {
  std::string_view name;
  LayoutPolicy layout;
  LockPolicy locking;
  ReadaheadPolicy readahead;
  CachePolicy caching;
  ConnectionPolicy connections = ConnectionPolicy::concurrent;
  DirectoryPolicy directories = DirectoryPolicy::spread;
  bool gathers_by_stripe = false;  // ROMIO has a driver that assigns whole stripes to its aggregators.
  KindDefaults defaults;
};

// The first row is the default.
inline constexpr std::array file_system_kinds{
    FileSystemKind{
        .name = "lustre",
        .layout = lustre_striping,
        .locking = extent_locks,
        .readahead = stream_readahead(Bytes(256 << 20)),
        .caching = {.writes = WritePolicy::write_back, .dirty_per_target = Bytes(2000.0 * (1 << 20))},
        .directories = DirectoryPolicy::on_one_server,
        .gathers_by_stripe = true,
        .defaults = {.stripe_size = Bytes(1 << 20),
                     .stripe_count = 1,
                     .request_size = Bytes(4 << 20),
                     .thread_rate = Bandwidth(2e9),
                     .overhead = Seconds(2e-6)}},
    FileSystemKind{.name = "gpfs",
                   .layout = round_robin_blocks,
                   .locking = block_tokens,
                   .readahead = stream_readahead(Bytes(256 << 20)),
                   .caching = {.writes = WritePolicy::write_back, .own_size = Bytes(4.0 * (1 << 30))},
                   .defaults = {.stripe_size = Bytes(4 << 20),
                                .request_size = Bytes(4 << 20),
                                .thread_rate = Bandwidth(4e9),
                                .overhead = Seconds(2e-6)}},
    FileSystemKind{.name = "sharded",
                   .layout = hashed_shards,
                   .locking = no_locks,
                   .readahead = linux_readahead,
                   .caching = {.writes = WritePolicy::write_through},
                   .connections = ConnectionPolicy::one_per_target,
                   .defaults = {.stripe_size = Bytes(64 << 20),
                                .request_size = Bytes(4 << 20),
                                .thread_rate = Bandwidth(1e9),
                                .overhead = Seconds(0.5e-6)}},
    FileSystemKind{.name = "nfs",
                   .layout = round_robin_blocks,
                   .locking = no_locks,
                   .readahead = stream_readahead(Bytes(15 << 20)),
                   .caching = {.writes = WritePolicy::flush_on_close, .merged_unit = Bytes(4 << 10)},
                   .defaults = {.stripe_size = Bytes(1 << 20),
                                .request_size = Bytes(1 << 20),
                                .in_flight = 128,
                                .thread_rate = Bandwidth(2e9),
                                .overhead = Seconds(1e-6)}},
    FileSystemKind{.name = "beegfs",
                   .layout = beegfs_striping,
                   .locking = no_locks,
                   .readahead = stream_readahead(Bytes(512 << 10)),
                   .caching = {.writes = WritePolicy::flush_on_close,
                               .own_size = Bytes(64 << 20),
                               .merged_unit = Bytes(512 << 10)},
                   .directories = DirectoryPolicy::on_one_server,
                   .defaults = {.stripe_size = Bytes(512 << 10),
                                .stripe_count = 4,
                                .request_size = Bytes(512 << 10),
                                .in_flight = 12,
                                .thread_rate = Bandwidth(3e9),
                                .overhead = Seconds(1e-6)}},
    FileSystemKind{.name = "daos",
                   .layout = round_robin_blocks,
                   .locking = no_locks,
                   .readahead = stream_readahead(Bytes(1 << 20)),
                   .caching = {.writes = WritePolicy::write_through, .own_size = Bytes()},
                   .defaults = {.stripe_size = Bytes(1 << 20),
                                .request_size = Bytes(1 << 20),
                                .in_flight = 64,
                                .thread_rate = Bandwidth(10e9),
                                .overhead = Seconds(2e-6)}}};

}  // namespace forerun::model
