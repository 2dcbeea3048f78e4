#include "traces/native/handoff_places.hpp"

#include <algorithm>

namespace forerun::traces::native {
namespace {

using HandoffList = std::vector<const Handoff*>;

// Python's multiprocessing.Queue takes a slot from a semaphore in each put, and leaves the item to a feeder
// thread, which the first put starts. The feeder writes each item under a lock. So its n-th item was ready at
// the n-th put, however long the feeder lagged behind.
class QueueFeeder {
 public:
  // `waits` are the process's waits for the semaphores of queues, in time order.
  QueueFeeder(const HandoffList& waits, Ticks start) {
    const auto later = std::ranges::upper_bound(waits, start, {}, &Handoff::time);
    if (later == waits.begin()) return;
    const auto first = std::prev(later);
    next_put_ = first;
    end_ = waits.end();
    slots_ = (*first)->channel;
  }

  // Takes the thread's writes and uses of locks in turn. Returns the put that the thread is working on, or
  // null.
  const Handoff* put_of(const Handoff& event) {
    if (event.action == HandoffAction::post) put_ = nullptr;
    if (event.action == HandoffAction::wait) {
      next_put_ = std::find_if(next_put_, end_, [&](const Handoff* wait) { return wait->channel == slots_; });
      put_ = next_put_ != end_ ? *next_put_++ : nullptr;
    }
    return put_ != nullptr && !put_->is_of_helper && put_->time <= event.time ? put_ : nullptr;
  }

 private:
  HandoffList::const_iterator next_put_;
  HandoffList::const_iterator end_;
  Field slots_ = 0;
  const Handoff* put_ = nullptr;
};

}  // namespace

std::vector<HandoffPlace> place_handoffs(const Process& process, const std::set<Field>& queues) {
  const auto& events = process.handoffs.events;
  HandoffList waits;
  HandoffList wakes;
  for (const auto& event : events) {
    if (event.action == HandoffAction::wait && queues.contains(event.channel)) waits.push_back(&event);
    if (event.action == HandoffAction::wake && !event.is_of_helper) wakes.push_back(&event);
  }
  std::ranges::stable_sort(waits, {}, &Handoff::time);
  std::ranges::stable_sort(wakes, {}, &Handoff::time);

  const auto place_of = [&](const Handoff& event) {
    return HandoffPlace{{&process, event.thread}, event.time};
  };
  const auto place_for_helper = [&](const Handoff& event) -> HandoffPlace {
    if (event.action == HandoffAction::write_begin || event.action == HandoffAction::post)
      return {{&process, process.main_thread}, event.time};
    // A helper may collect data long before it is needed. Only a thread that then blocks has waited for it.
    const auto wake = std::ranges::lower_bound(wakes, event.time, {}, &Handoff::time);
    return event.action == HandoffAction::read && wake != wakes.end() ? place_of(**wake) : HandoffPlace();
  };
  // A feeder stops being a helper if it uses a file, as PyTorch's do. Its start identifies it throughout.
  std::map<Ticks, QueueFeeder> feeders;
  std::vector<HandoffPlace> places;
  places.reserve(events.size());
  for (const auto& event : events) {
    const Ticks start = event.is_of_helper ? Ticks(event.thread) : process.threads.at(event.thread).start;
    const bool is_on_queue = queues.contains(event.channel);
    const Handoff* put =
        is_on_queue ? nullptr : feeders.try_emplace(start, waits, start).first->second.put_of(event);
    if (event.action == HandoffAction::write_begin && put != nullptr) {
      places.push_back(place_of(*put));
    } else {
      places.push_back(event.is_of_helper ? place_for_helper(event) : place_of(event));
    }
  }
  return places;
}

}  // namespace forerun::traces::native
