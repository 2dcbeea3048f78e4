#include "traces/native/handoff_counters.hpp"

#include <algorithm>

namespace forerun::traces::native {
namespace {

// A lock that is held for less compute than this, on average, only guards a pipe or a flag.
constexpr std::chrono::microseconds min_work_in_lock{200};

// Returns the semaphores whose order matters. Replaying the order of a brief lock would make a thread wait
// for whichever thread happened to come before it in the recording.
std::set<Field> ordering_semaphores(const ProcessRankMap::RankProcesses& rank_processes) {
  std::set<Field> channels;
  for (const Process* process : rank_processes.processes) {
    for (const auto& [channel, use] : process->handoffs.semaphores) {
      if (use.is_needed || use.compute_in_locks / use.unlocks > min_work_in_lock) channels.insert(channel);
    }
  }
  return channels;
}

// Each end of a socket pair reads what was written to the other end.
std::map<Field, Field> socket_peers(const ProcessRankMap::RankProcesses& rank_processes) {
  std::map<Field, Field> peers;
  for (const Process* process : rank_processes.processes) {
    for (const auto& event : process->handoffs.events) {
      if (event.action == HandoffAction::pair)
        peers.insert({{event.channel, event.amount}, {event.amount, event.channel}});
    }
  }
  return peers;
}

}  // namespace

HandoffCounters count_handoffs(const ProcessRankMap::RankProcesses& rank_processes) {
  using enum HandoffCounter::Of;
  const auto ordering = ordering_semaphores(rank_processes);
  const auto peers = socket_peers(rank_processes);
  HandoffCounters counters;
  for (const Process* process : rank_processes.processes) {
    const auto places = place_handoffs(*process, ordering);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto& event = process->handoffs.events[i];
      const HandoffCounter::Change change{event.time, event.amount, places[i]};
      const bool is_ordering = ordering.contains(event.channel);
      if (event.action == HandoffAction::create && is_ordering) {
        auto& initial = counters[{semaphore, event.channel}].initial;
        initial = std::max(initial, event.amount);
      } else if (event.action == HandoffAction::post && is_ordering) {
        counters[{semaphore, event.channel}].gives.push_back(change);
      } else if (event.action == HandoffAction::wait && is_ordering) {
        counters[{semaphore, event.channel}].takes.push_back(change);
      } else if (event.action == HandoffAction::notify) {
        counters[{notifications, event.channel}].gives.push_back(change);
      } else if (event.action == HandoffAction::notified) {
        counters[{notifications, event.channel}].takes.push_back(change);
      } else if (event.action == HandoffAction::write_begin) {
        counters[{data, event.channel}].gives.push_back(change);
      } else if (event.action == HandoffAction::write_end) {
        auto& counter = counters[{room, event.channel}];
        counter.initial = std::max(counter.initial, event.capacity);
        counter.takes.push_back(change);
      } else if (event.action == HandoffAction::read) {
        const Field channel = peers.contains(event.channel) ? peers.at(event.channel) : event.channel;
        counters[{data, channel}].takes.push_back(change);
        // A helper empties its pipe whatever the other threads do.
        counters[{room, channel}].gives.push_back(
            {event.time, event.amount, event.is_of_helper ? HandoffPlace() : places[i]});
      }
    }
  }
  for (auto& [key, counter] : counters) {
    std::ranges::stable_sort(counter.gives, {}, &HandoffCounter::Change::time);
    std::ranges::stable_sort(counter.takes, {}, &HandoffCounter::Change::time);
  }
  return counters;
}

}  // namespace forerun::traces::native
