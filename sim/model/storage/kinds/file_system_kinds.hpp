// The table of file systems. Each is a row of policies; all other differences are values in the platform.
#pragma once

#include <array>
#include <string_view>

#include "model/storage/kinds/policies.hpp"

namespace forerun::model {

struct FileSystemKind {
  std::string_view name;
  LayoutPolicy layout;
  LockPolicy locking;
  ReadaheadPolicy readahead;
  WritePolicy caching;
  ConnectionPolicy connections;
};

// The first row is the default.
inline constexpr std::array file_system_kinds{
    FileSystemKind{"lustre", per_file_striping, extent_locks, stream_readahead, WritePolicy::write_back,
                   ConnectionPolicy::concurrent},
    FileSystemKind{"gpfs", round_robin_blocks, block_tokens, stream_readahead, WritePolicy::write_back,
                   ConnectionPolicy::concurrent},
    FileSystemKind{"sharded", hashed_shards, no_locks, linux_readahead, WritePolicy::write_through,
                   ConnectionPolicy::one_per_target}};

}  // namespace forerun::model
