#include "traces/native/handoff_order.hpp"

#include <algorithm>

#include "traces/native/shared_queue.hpp"

namespace forerun::traces::native {
namespace {

// Calls `visit(give, take)` for each give that a take uses up, in whole or in part. A give that was recorded
// after the take is never among them, which matters only if some calls are missing from the trace.
void match_handoffs(const HandoffCounter& counter, const auto& visit) {
  auto next = counter.gives.begin();
  Field value = counter.initial;
  for (const auto& take : counter.takes) {
    if (value > 0 && next != counter.gives.begin()) visit(std::prev(next)->place, take.place);
    for (value -= take.amount; value < 0 && next != counter.gives.end() && next->time < take.time; ++next) {
      value += next->amount;
      if (next->amount > 0) visit(next->place, take.place);
    }
  }
}

class HandoffPlanner {
 public:
  HandoffPlanner(const ProcessRankMap::RankProcesses& rank_processes,
                 std::map<ThreadId, RankThreadPlan>& plans)
      : rank_processes_(rank_processes), plans_(plans) {}

  // Makes each take wait for the very gives that it used in the recording.
  void keep_order(const HandoffCounter& counter, bool is_data) {
    match_handoffs(counter, [&](const HandoffPlace& give, const HandoffPlace& take) {
      if (links_threads(give, take))
        dependencies_[{give.thread, take.thread}].push_back({give.time, take.time, is_data});
    });
  }

  // Makes the only reader of a pipe wait for the number of writes that it had used, whoever makes them.
  // Writes that have the same place, such as a header and its data, count as one.
  void count_writes(const HandoffCounter& counter) {
    const Label semaphore = new_semaphore();
    std::set<HandoffPlace> counted;
    match_handoffs(counter, [&](const HandoffPlace& give, const HandoffPlace& take) {
      if (!links_threads(give, take) || !counted.insert(give).second) return;
      add_step(give, semaphore);
      add_step(take, semaphore, category_of_data(give.thread));
    });
    // A write that was never read may be read in the replay instead of another.
    for (const auto& give : counter.gives) {
      if (replays(give.place) && counted.insert(give.place).second) add_step(give.place, semaphore);
    }
  }

  // Lets the producers of a queue compete for its slots. The first producer brings the initial slots.
  void share_slots(const HandoffCounter& slots) {
    if (slots.initial >= std::ssize(slots.takes)) return;
    const Label semaphore = new_semaphore();
    auto opening = slots.takes.front().place;
    --opening.time;
    for (Field slot = 0; slot < slots.initial; ++slot) add_step(opening, semaphore);
    for (const auto& give : slots.gives) add_step(give.place, semaphore);
    for (const auto& take : slots.takes) add_step(take.place, semaphore, Category::idle);
  }

  bool replays(const HandoffPlace& place) const {
    return place.time > rank_processes_.begin && place.time < rank_processes_.end &&
           plans_.contains(place.thread);
  }

  void finish() {
    for (auto& [threads, dependencies] : dependencies_)
      add_steps(threads.first, threads.second, dependencies);
    // At the same time, a thread first takes and then gives, as when a put waits for its slot.
    for (auto& [id, plan] : plans_) {
      std::ranges::stable_sort(plan.steps, {}, [](const RankThreadPlan::Step& step) {
        return std::pair(step.time, !step.waits_as);
      });
    }
  }

 private:
  struct Dependency {
    Ticks given;
    Ticks taken;
    bool is_data;
  };

  bool links_threads(const HandoffPlace& give, const HandoffPlace& take) const {
    return give.thread != take.thread && replays(give) && replays(take);
  }

  // A worker that reads little more than its own script is computing.
  Category category_of_data(const ThreadId& writer) const {
    constexpr double min_file_bytes = 1 << 20;
    return plans_.at(writer).thread.file_bytes >= min_file_bytes ? Category::io : Category::idle;
  }

  // These labels are far above those of the semaphores for starts and ends.
  Label new_semaphore() { return (Label{1} << 32U) + ++semaphores_; }

  void add_step(const HandoffPlace& place, Label semaphore, std::optional<Category> waits_as = {}) {
    plans_.at(place.thread).steps.push_back({place.time, semaphore, waits_as});
  }

  // A dependency is left out if an earlier wait already implies it. The others are in order at both ends, so
  // they can share one semaphore.
  void add_steps(const ThreadId& giver, const ThreadId& taker, std::vector<Dependency>& dependencies) {
    const Label semaphore = new_semaphore();
    std::ranges::stable_sort(dependencies, {},
                             [](const Dependency& one) { return std::pair(one.taken, -one.given); });
    Ticks implied = Ticks::min();
    for (const auto& [given, taken, is_data] : dependencies) {
      if (given <= implied) continue;
      implied = given;
      add_step({giver, given}, semaphore);
      add_step({taker, taken}, semaphore, is_data ? category_of_data(giver) : Category::idle);
    }
  }

  const ProcessRankMap::RankProcesses& rank_processes_;
  std::map<ThreadId, RankThreadPlan>& plans_;
  std::map<std::pair<ThreadId, ThreadId>, std::vector<Dependency>> dependencies_;
  Label semaphores_ = 0;
};

}  // namespace

void plan_handoffs(const ProcessRankMap::RankProcesses& rank_processes,
                   std::map<ThreadId, RankThreadPlan>& plans) {
  HandoffPlanner planner(rank_processes, plans);
  const auto replays = [&](const HandoffCounter::Change& change) { return planner.replays(change.place); };
  const auto counters = count_handoffs(rank_processes);
  for (const auto& [key, counter] : counters) {
    const bool is_data = key.first == HandoffCounter::Of::data;
    if (is_data && has_many_writers_and_one_reader(counter)) {
      planner.count_writes(counter);
    } else if (key.first == HandoffCounter::Of::semaphore && std::ranges::all_of(counter.gives, replays) &&
               std::ranges::all_of(counter.takes, replays) &&
               may_share_slots(counter, counters, rank_processes, plans)) {
      planner.share_slots(counter);
    } else {
      planner.keep_order(counter, is_data || key.first == HandoffCounter::Of::notifications);
    }
  }
  planner.finish();
}

const Process* employer_of(const Process& worker, const Process& first) {
  const Process* employer = &worker;
  for (const Process* ancestor = &worker; ancestor != &first && ancestor->parent != nullptr;) {
    ancestor = ancestor->parent;
    if (ancestor->handoffs.shares_channel_with(worker.handoffs)) employer = ancestor;
  }
  return employer;
}

}  // namespace forerun::traces::native
