#include "workload/passes/chunk_cache.hpp"

#include <algorithm>
#include <bit>

#include "ops/box.hpp"

namespace forerun::workload {

ChunkCache::ChunkCache(const Dataset& dataset)
    : grid_(chunk_grid(dataset)),
      chunk_bytes_(volume(dataset.chunk) * dataset.element),
      slots_(dataset.cache_slots),
      capacity_(slots_ == 0 ? 0 : dataset.cache_bytes / chunk_bytes_) {}

std::uint64_t ChunkCache::slot_of(const Extents& chunk_coordinates) const {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < chunk_coordinates.size(); ++i)
    bits = bits * std::bit_ceil(static_cast<std::uint64_t>(grid_[i])) ^
           static_cast<std::uint64_t>(chunk_coordinates[i]);
  return bits % slots_;
}

ChunkCache::EntryIterator ChunkCache::choose_victim() {
  const auto is_fully_used = [&](const Entry& entry) {
    const auto is_all_or_nothing = [&](std::int64_t left) { return left == 0 || left == chunk_bytes_; };
    return is_all_or_nothing(entry.unread) && is_all_or_nothing(entry.unwritten) &&
           (entry.unread == 0 || entry.unwritten == 0);
  };
  const auto end = std::next(entries_.begin(), static_cast<std::ptrdiff_t>(entries_.size() * 3 / 4 + 1));
  const auto fully_used = std::find_if(entries_.begin(), end, is_fully_used);
  return fully_used == end ? entries_.begin() : fully_used;
}

void ChunkCache::evict(EntryIterator entry, Use& use) {
  if (entry->is_dirty) use.to_write.push_back(entry->chunk);
  by_slot_.erase(entry->slot);
  entries_.erase(entry);
}

ChunkCache::Use ChunkCache::use(const Extents& chunk_coordinates, std::int64_t bytes, bool writes) {
  const auto chunk = position_in(grid_, chunk_coordinates);
  const auto slot = slot_of(chunk_coordinates);
  const auto occupant = by_slot_.find(slot);
  Use use{occupant != by_slot_.end() && occupant->second->chunk == chunk};
  if (!use.is_hit) {
    if (occupant != by_slot_.end()) evict(occupant->second, use);
    if (entries_.size() == capacity_) evict(choose_victim(), use);
    by_slot_[slot] = entries_.insert(entries_.end(), {chunk, slot, chunk_bytes_, chunk_bytes_});
  }
  const EntryIterator entry = by_slot_[slot];
  // A hit moves a chunk only one position towards the newest end.
  if (std::next(entry) != entries_.end()) entries_.splice(entry, entries_, std::next(entry));
  auto& left = writes ? entry->unwritten : entry->unread;
  left -= std::min(left, bytes);
  entry->is_dirty |= writes;
  return use;
}

std::vector<std::int64_t> ChunkCache::flush() {
  std::vector<std::int64_t> dirty_chunks;
  for (auto& entry : entries_) {
    if (std::exchange(entry.is_dirty, false)) dirty_chunks.push_back(entry.chunk);
  }
  return dirty_chunks;
}

}  // namespace forerun::workload
