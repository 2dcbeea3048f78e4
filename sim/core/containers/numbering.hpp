// Assigns consecutive numbers from 0 to distinct keys, in order of first appearance.
#pragma once

#include <map>
#include <vector>

namespace forerun::inline core {

template <class Thing>
class Numbering {
 public:
  int number_of(const Thing& thing) {
    const auto [entry, is_new] = numbers_.try_emplace(thing, size());
    if (is_new) things_.push_back(&entry->first);
    return entry->second;
  }
  const Thing& operator[](int number) const { return *things_[number]; }
  int size() const { return static_cast<int>(things_.size()); }

 private:
  std::map<Thing, int> numbers_;
  std::vector<const Thing*> things_;
};

}  // namespace forerun::inline core
