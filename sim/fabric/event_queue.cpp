#include "fabric/event_queue.hpp"

namespace forerun::inline fabric {
namespace {

// All ranks start at the same instant. The queue should not keep the capacity for a million of them
// afterwards.
constexpr std::size_t max_kept = 1U << 16U;

}  // namespace

void EventQueue::run_due() {
  while (later_.first_time() <= now_ + resolution_) {
    later_.take_first(running_);
    run_all();
  }
  running_.swap(due_);
  run_all();
}

inline void EventQueue::run_all() {
  for (const auto& callback : running_) callback();
  running_.clear();
  if (running_.capacity() > max_kept) running_.shrink_to_fit();
}

}  // namespace forerun::inline fabric
