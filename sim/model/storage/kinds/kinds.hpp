// What sets one kind of file system apart from another. The rest is figures.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/units.hpp"

namespace forerun::model {

struct FileSystemKind {
  std::string_view name;
  bool files_choose_stripes = false;  // otherwise each lies on all targets
  bool hashes_shards = false;         // otherwise blocks go round the targets
  std::optional<Bytes> lock_reach;    // beyond the blocks written, on each target; empty without locks
  // Through FUSE: Linux reads ahead, writes go through, and a node has one connection to each target.
  bool has_plain_client = false;
};

constexpr Bytes widest_lock{32 << 20};

// The first is the default.
inline constexpr std::array file_system_kinds{
    FileSystemKind{.name = "lustre", .files_choose_stripes = true, .lock_reach = widest_lock},
    FileSystemKind{.name = "gpfs", .lock_reach = Bytes()},
    FileSystemKind{.name = "sharded", .hashes_shards = true, .has_plain_client = true}};

}  // namespace forerun::model
