#include "traces/native/shared_queue.hpp"

#include <algorithm>

namespace forerun::traces::native {
namespace {

// Returns each thread that makes one of the changes, with the time of its first.
std::map<ThreadId, Ticks> first_changes(const std::vector<HandoffCounter::Change>& changes) {
  std::map<ThreadId, Ticks> threads;
  for (const auto& change : changes) {
    if (change.place.thread.first != nullptr) threads.try_emplace(change.place.thread, change.place.time);
  }
  return threads;
}

// A trace may lack some posts, for example if their process was killed.
bool has_post_for_every_wait(const HandoffCounter& slots) {
  for (Field i = slots.initial; i < std::ssize(slots.takes); ++i) {
    const Field post = i - slots.initial;
    if (post >= std::ssize(slots.gives) || slots.gives[post].time >= slots.takes[i].time) return false;
  }
  return true;
}

// Returns whether a thread has no ties to others, apart from its start and its handoffs, up to `until`.
bool is_independent(const Process& process, const RankThreadPlan& plan, Ticks until,
                    const ProcessRankMap::RankProcesses& rank_processes) {
  const auto may_join_it = [&](const Process* other) {
    return std::ranges::any_of(other->handoffs.joins,
                               [&](Ticks time) { return time >= plan.thread.end && time <= until; });
  };
  return process.threads.size() == 1 && !process.mpi_rank && !process.has_gpu() && plan.starts.empty() &&
         plan.joins.empty() && std::ranges::none_of(rank_processes.processes, may_join_it);
}

}  // namespace

bool has_many_writers_and_one_reader(const HandoffCounter& data) {
  return first_changes(data.gives).size() > 1 && first_changes(data.takes).size() == 1;
}

bool may_share_slots(const HandoffCounter& slots, const HandoffCounters& counters,
                     const ProcessRankMap::RankProcesses& rank_processes,
                     const std::map<ThreadId, RankThreadPlan>& plans) {
  const auto producers = first_changes(slots.takes);
  if (producers.size() < 2 || slots.gives.empty() || !has_post_for_every_wait(slots)) return false;
  const Ticks until = std::max(slots.gives.back().time, slots.takes.back().time);
  for (const auto& [thread, first_put] : producers) {
    if (!is_independent(*thread.first, plans.at(thread), until, rank_processes)) return false;
  }
  const auto involves_producer = [&](const HandoffCounter::Change& change) {
    const auto found = producers.find(change.place.thread);
    return found != producers.end() && change.place.time >= found->second && change.place.time <= until;
  };
  std::set<HandoffPlace> puts;
  for (const auto& take : slots.takes) puts.insert(take.place);
  int pipes = 0;
  for (const auto& [key, counter] : counters) {
    if (&counter != &slots && std::ranges::any_of(counter.takes, involves_producer)) return false;
    std::set<HandoffPlace> items;
    for (const auto& give : counter.gives) {
      if (involves_producer(give)) items.insert(give.place);
    }
    if (items.empty()) continue;
    if (key.first != HandoffCounter::Of::data || !has_many_writers_and_one_reader(counter) || items != puts)
      return false;
    ++pipes;
  }
  return pipes == 1;
}

}  // namespace forerun::traces::native
