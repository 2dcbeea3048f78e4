// A queue of items in order of arrival, which can also be searched by key. The queue is nearly always short,
// and then a linear scan is fastest. An index is built only when a short scan does not settle a search, as
// for a rank with thousands of peers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/prefetch.hpp"

namespace forerun::inline core {

// A default-constructed Item converts to false. `Item::keys()` returns an array of the keys that find the
// item.
template <class Item>
class MatchQueue {
 public:
  using Key = typename decltype(std::declval<Item>().keys())::value_type;
  using Position = std::uint32_t;  // valid until the next push
  static constexpr Position none = -1;

  bool empty() const { return live_ == 0; }
  std::size_t size() const { return live_; }

  // Returns whether the next push compacts the queue, which changes the positions.
  bool next_push_compacts() const {
    return items_.size() == items_.capacity() && 2 * std::size_t{live_} < items_.size();
  }

  const Item& operator[](Position position) const { return items_[position]; }

  // The first few slots, some of which may be empty.
  std::span<const Item> front_slots() const {
    return std::span(items_).subspan(first_).first(std::min(items_.size() - first_, max_scanned));
  }
  void prefetch() const {
    if (!items_.empty()) prefetch_bytes(front_slots().data(), front_slots().size_bytes() + sizeof(Item));
  }

  Position push(const Item& item) {
    if (items_.size() == items_.capacity()) grow_or_compact();
    const auto pos = static_cast<Position>(items_.size());
    items_.push_back(item);
    if (index_) add_to_index(pos);
    ++live_;
    return pos;
  }

  Item take(Position position) {
    const Item item = std::exchange(items_[position], {});
    if (index_) {
      for (const Key key : item.keys()) index_->erase({key, position});
    }
    if (--live_ == 0) clear();
    while (live_ > 0 && !items_[first_]) ++first_;
    return item;
  }

  // Returns the first position for which the predicate `fits` is true, or `none`.
  Position find(const auto& fits) const { return scan(items_.size(), fits); }

  Position find(Key key, const auto& fits) {
    const auto scanned = std::min(items_.size(), first_ + max_scanned);
    const auto found = scan(scanned, [&](Position position) {
      return std::ranges::count(items_[position].keys(), key) > 0 && fits(position);
    });
    if (found != none || scanned == items_.size()) return found;
    if (!index_) make_index();
    for (auto entry = index_->lower_bound({key, scanned}); entry != index_->end() && entry->first == key;
         ++entry) {
      if (fits(entry->second)) return entry->second;
    }
    return none;
  }

 private:
  static constexpr std::size_t max_scanned = 24;
  static constexpr std::size_t min_capacity = 2;
  static constexpr std::size_t burst_capacity = 6;

  Position scan(std::size_t end, const auto& fits) const {
    for (Position position = first_; position < end; ++position) {
      if (items_[position] && fits(position)) return position;
    }
    return none;
  }

  void make_index() {
    index_ = std::make_unique<Index>();
    find([&](Position position) {
      add_to_index(position);
      return false;
    });
  }

  void add_to_index(Position position) {
    for (const Key key : items_[position].keys()) index_->emplace(key, position);
  }

  void grow_or_compact() {
    if (!next_push_compacts())
      return items_.reserve(items_.empty() ? min_capacity : std::max(burst_capacity, 2 * items_.size()));
    std::erase_if(items_, [](const Item& item) { return !item; });
    first_ = 0;
    index_.reset();
  }

  // Frees the storage, because most ranks of a large run are between bursts of messages at any time.
  void clear() {
    if (items_.capacity() > min_capacity) items_ = std::vector<Item>();
    items_.clear();
    first_ = 0;
    index_.reset();
  }

  using Index = std::set<std::pair<Key, Position>>;

  std::vector<Item> items_;  // A taken item leaves an empty slot.
  std::unique_ptr<Index> index_;
  Position first_ = 0;
  Position live_ = 0;
};

}  // namespace forerun::inline core
