// A map that evicts its least recently used entry when it is full.
#pragma once

#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>
#include <cstdint>

namespace forerun::inline core {

template <class Value>
class LruCache {
 public:
  using Key = std::uint64_t;

  explicit LruCache(std::size_t capacity = SIZE_MAX) : capacity_(capacity) {}

  // Returns null for a key that is absent. This does not count as a use.
  Value* find(Key key) {
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : &found->value;
  }

  // Adds a default value if the key is absent.
  Value& use(Key key) {
    auto found = entries_.find(key);
    if (found == entries_.end()) found = entries_.insert({key, {}}).first;
    by_age().relocate(by_age().end(), entries_.template project<1>(found));
    if (size() > capacity_) forget_oldest();
    return found->value;
  }

  std::size_t size() const { return entries_.size(); }
  Value& oldest() { return by_age().front().value; }
  void forget_oldest() { by_age().pop_front(); }

 private:
  struct Entry {
    Key key;
    mutable Value value;
  };
  using ByKey = boost::multi_index::hashed_unique<boost::multi_index::member<Entry, Key, &Entry::key>>;

  auto& by_age() { return entries_.template get<1>(); }

  std::size_t capacity_;
  boost::multi_index_container<Entry, boost::multi_index::indexed_by<ByKey, boost::multi_index::sequenced<>>>
      entries_;
};

}  // namespace forerun::inline core
