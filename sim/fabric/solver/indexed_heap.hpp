// A 4-ary heap of items by a time that can change. Each item stores its index in its `schedule_position`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/prefetch.hpp"
#include "core/units.hpp"

namespace forerun::inline fabric {

constexpr std::uint32_t unscheduled = -1;

template <class Item>
class IndexedHeap {
 public:
  Seconds first_time() const { return heap_.empty() ? Seconds::infinite() : heap_.front().time; }
  Item& first() const { return *heap_.front().item; }
  void prefetch_first() const { prefetch_bytes(heap_.data(), (1 + arity + arity * arity) * sizeof(Entry)); }

  void set(Item& item, Seconds time) {
    if (item.schedule_position == unscheduled) {
      item.schedule_position = static_cast<std::uint32_t>(heap_.size());
      heap_.emplace_back();
    }
    sift(item.schedule_position, {time, &item});
  }

  void remove(Item& item) {
    const auto position = std::exchange(item.schedule_position, unscheduled);
    const Entry last = heap_.back();
    heap_.pop_back();
    if (position < heap_.size()) sift(position, last);
  }

  std::size_t size() const { return heap_.size(); }

  // Fetches the entries that a change of the item's time is likely to touch.
  void prefetch(const Item& item) const {
    if (heap_.empty()) return;
    const std::size_t position = std::min<std::size_t>(item.schedule_position, heap_.size() - 1);
    for (const auto near : {position / arity, position, position * arity + 1, position * arity + arity})
      prefetch_bytes(&heap_[std::min(near, heap_.size() - 1)], 1);
  }

  // Visits the items that are due by `time`, in no particular order, until `visit` returns false.
  bool each_until(Seconds time, const auto& visit,
                  std::size_t position = 0) const {  // NOLINT(misc-no-recursion)
    if (position >= heap_.size() || heap_[position].time > time) return true;
    if (!visit(*heap_[position].item)) return false;
    for (std::size_t child = 1; child <= arity; ++child) {
      if (!each_until(time, visit, position * arity + child)) return false;
    }
    return true;
  }

  void each(const auto& visit) const {
    for (const auto& entry : heap_) visit(*entry.item);
  }

 private:
  static constexpr std::size_t arity = 4;

  struct Entry {
    Seconds time;
    Item* item;
  };

  void sift(std::size_t position, Entry entry) {
    while (position > 0 && entry.time < heap_[(position - 1) / arity].time) {
      const auto parent = (position - 1) / arity;
      put(std::exchange(position, parent), heap_[parent]);
    }
    for (auto first = position * arity + 1; first < heap_.size(); first = position * arity + 1) {
      auto earliest = first;
      for (auto child = first + 1; child < std::min(first + arity, heap_.size()); ++child) {
        if (heap_[child].time < heap_[earliest].time) earliest = child;
      }
      if (entry.time <= heap_[earliest].time) break;
      put(std::exchange(position, earliest), heap_[earliest]);
    }
    put(position, entry);
  }

  void put(std::size_t position, Entry entry) {
    heap_[position] = entry;
    entry.item->schedule_position = static_cast<std::uint32_t>(position);
  }

  std::vector<Entry> heap_;
};

}  // namespace forerun::inline fabric
