// A pool of objects at stable addresses. Objects are reused and never freed, because a run needs millions of
// short-lived objects.
#pragma once

#include <deque>
#include <vector>

namespace forerun::inline core {

template <class T>
class Pool {
 public:
  // A reused object is not reset, so its vectors keep their capacity.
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
