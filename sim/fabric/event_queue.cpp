#include "fabric/event_queue.hpp"

#include <algorithm>
#include <functional>
#include <span>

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
  constexpr std::size_t batch = 64;
  constexpr std::size_t min_to_prefetch = 256;
  for (std::size_t first = 0; first < running_.size(); first += batch) {
    const auto callbacks = std::span(running_).subspan(first, std::min(batch, running_.size() - first));
    if (later_.is_large() && running_.size() >= min_to_prefetch) {
      to_prefetch_.assign(callbacks.begin(), callbacks.end());
      prefetch_in_stages(to_prefetch_, std::mem_fn(&Callback::prefetch));
    }
    for (const auto& callback : callbacks) callback();
  }
  running_.clear();
  if (running_.capacity() > max_kept) running_.shrink_to_fit();
}

}  // namespace forerun::inline fabric
