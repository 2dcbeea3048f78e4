// Objects at stable addresses that are reused, not freed: a run makes millions of short-lived ones.
#pragma once

#include <deque>
#include <vector>

namespace forerun::inline core {

template <class T>
class Pool {
 public:
  // A reused object is as its last user left it, so its vectors keep their capacity.
  T& take() {
    if (free_.empty()) return objects_.emplace_back();
    T* object = free_.back();
    free_.pop_back();
    return *object;
  }

  void release(T& object) { free_.push_back(&object); }

 private:
  std::deque<T> objects_;
  std::vector<T*> free_;
};

}  // namespace forerun::inline core
