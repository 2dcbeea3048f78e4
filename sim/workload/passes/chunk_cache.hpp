// HDF5's cache of the chunks of one open dataset. A chunk has one slot that it may use, and evicts whatever
// is there. To make room, chunks that were read or written in full go first, among the oldest three quarters.
#pragma once

#include <list>
#include <unordered_map>

#include "ops/files.hpp"

namespace forerun::workload {

class ChunkCache {
 public:
  explicit ChunkCache(const Dataset& dataset);

  bool fits_a_chunk() const { return most_ > 0; }

  struct Use {
    bool is_hit;
    std::vector<std::int64_t> to_write;  // chunks that it evicted, and that had been changed
  };

  // `which` is the chunk's place in the grid, and `bytes` how much of it the selection takes.
  Use use(const Extents& which, std::int64_t bytes, bool writes);

  // The changed chunks, which then count as written.
  std::vector<std::int64_t> flush();

 private:
  struct Entry {
    std::int64_t chunk;
    std::uint64_t slot;
    std::int64_t unread;
    std::int64_t unwritten;
    bool is_dirty = false;
  };
  using Place = std::list<Entry>::iterator;

  std::uint64_t slot_of(const Extents& which) const;
  Place choose_victim();
  void evict(Place entry, Use& use);

  Extents grid_;
  std::int64_t chunk_bytes_;
  std::uint64_t slots_;
  std::size_t most_;
  std::list<Entry> entries_;  // the oldest first
  std::unordered_map<std::uint64_t, Place> by_slot_;
};

}  // namespace forerun::workload
