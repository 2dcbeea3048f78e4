// Models HDF5's chunk cache for one open dataset. A chunk hashes to one slot, and evicts the chunk that is
// there. When the cache is full, a chunk that was completely read or written is evicted first, if there is
// one among the oldest three quarters.
#pragma once

#include <list>
#include <unordered_map>

#include "ops/files.hpp"

namespace forerun::workload {

class ChunkCache {
 public:
  explicit ChunkCache(const Dataset& dataset);

  bool fits_a_chunk() const { return capacity_ > 0; }

  struct Use {
    bool is_hit;
    std::vector<std::int64_t> to_write;  // the dirty chunks that were evicted
  };

  // `chunk_coordinates` is the chunk's position in the grid of chunks, and `bytes` is how much of the chunk
  // is selected.
  Use use(const Extents& chunk_coordinates, std::int64_t bytes, bool writes);

  // Returns the dirty chunks, and marks them clean.
  std::vector<std::int64_t> flush();

 private:
  struct Entry {
    std::int64_t chunk;
    std::uint64_t slot;
    std::int64_t unread;
    std::int64_t unwritten;
    bool is_dirty = false;
  };
  using EntryIterator = std::list<Entry>::iterator;

  std::uint64_t slot_of(const Extents& chunk_coordinates) const;
  EntryIterator choose_victim();
  void evict(EntryIterator entry, Use& use);

  Extents grid_;
  std::int64_t chunk_bytes_;
  std::uint64_t slots_;
  std::size_t capacity_;
  std::list<Entry> entries_;  // the oldest first
  std::unordered_map<std::uint64_t, EntryIterator> by_slot_;
};

}  // namespace forerun::workload
