// Assigns consecutive numbers from 0 to distinct keys, in order of first appearance.
#pragma once

#include <map>
#include <vector>

namespace forerun::inline core {

template <class Key>
class Numbering {
 public:
  int number_of(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, size());
    if (is_new) keys_.push_back(&entry->first);
    return entry->second;
  }
  const Key& operator[](int number) const { return *keys_[number]; }
  int size() const { return static_cast<int>(keys_.size()); }

 private:
  std::map<Key, int> numbers_;
  std::vector<const Key*> keys_;
};

}  // namespace forerun::inline core
