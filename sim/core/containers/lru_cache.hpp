// A map that knows which entry was used longest ago, and forgets that one when it is full.
#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>

namespace forerun::inline core {

template <class Value>
class LruCache {
 public:
  using Key = std::uint64_t;

  explicit LruCache(std::size_t most = SIZE_MAX) : most_(most) {}

  // Does not count as a use.
  Value* find(Key key) {
    const auto found = places_.find(key);
    return found == places_.end() ? nullptr : &found->second->second;
  }

  Value& use(Key key) {
    const auto [place, is_new] = places_.try_emplace(key);
    if (is_new) place->second = entries_.emplace(entries_.end(), key, Value());
    entries_.splice(entries_.end(), entries_, place->second);
    if (entries_.size() > most_) forget_oldest();
    return entries_.back().second;
  }

  std::size_t size() const { return entries_.size(); }
  Value& oldest() { return entries_.front().second; }

  void forget_oldest() {
    places_.erase(entries_.front().first);
    entries_.pop_front();
  }

 private:
  using Entries = std::list<std::pair<Key, Value>>;

  std::size_t most_;
  Entries entries_;
  std::unordered_map<Key, typename Entries::iterator> places_;
};

}  // namespace forerun::inline core
