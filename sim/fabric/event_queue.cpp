#include "fabric/event_queue.hpp"

namespace forerun {

Seconds EventQueue::next_time() const {
  if (!due_.empty()) return now_;
  return later_.empty() ? Seconds::infinite() : later_.top().time;
}

void EventQueue::run_due() {
  while (!later_.empty() && later_.top().time <= now_ + resolution_) {
    const Callback callback = later_.top().callback;
    later_.pop();
    callback();
  }
  running_.swap(due_);
  for (const auto& callback : running_) callback();
  running_.clear();
}

}  // namespace forerun
