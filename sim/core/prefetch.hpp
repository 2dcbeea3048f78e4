// A large simulation spends most of its time waiting for memory, because each event follows a chain of
// pointers to data that left the caches long ago. Independent loads overlap, and so cost about a twentieth as
// much as dependent ones. The data of many coming events is therefore fetched together, in stages: each stage
// reads what the previous one fetched, and fetches what that points to. None of this changes a result.
#pragma once

#include <cstddef>
#include <vector>

namespace forerun::inline core {

inline void prefetch_bytes(const void* start, std::size_t size) {
  constexpr std::size_t cache_line = 64;
  const auto* bytes = static_cast<const char*>(start);
  for (std::size_t offset = 0; offset < size; offset += cache_line) __builtin_prefetch(bytes + offset);
  if (size > alignof(std::max_align_t)) __builtin_prefetch(bytes + size - 1);
  asm volatile("");  // GCC would otherwise remove calls of functions that do nothing but prefetch.
}

template <class T>
void prefetch_object(const T* object) {
  prefetch_bytes(object, sizeof(T));
}

// Calls `prefetch(item, stage)` for all items with stage 0, then with stage 1, and so on. It returns whether
// the item has a further stage. The list is empty afterwards.
template <class Item>
void prefetch_in_stages(std::vector<Item>& items, const auto& prefetch) {
  for (int stage = 0; !items.empty(); ++stage)
    std::erase_if(items, [&](const Item& item) { return !prefetch(item, stage); });
}

}  // namespace forerun::inline core
