#include "traces/goal/task_layout.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace forerun::traces {

void TaskLayout::add(TaskNumber number, const Task& task, std::vector<Task::Need> needs, int followers) {
  Node& node = nodes_[number];
  static_cast<Task&>(node) = task;
  node.number = number;
  node.needs = std::move(needs);
  node.unplaced_followers = followers;
  for (const auto& need : node.needs) {
    Node& needed = nodes_[need.task];
    if (needed.is_placed) continue;
    needed.held_back.push_back(&node);
    ++node.unplaced_needs;
  }
  if (node.unplaced_needs > 0) return;
  for (std::map<TaskNumber, Node*> ready{{number, &node}}; !ready.empty();) {
    Node& next = *ready.extract(ready.begin()).mapped();
    for (Node* follower : next.held_back) {
      if (--follower->unplaced_needs == 0) ready.emplace(follower->number, follower);
    }
    place(next);
  }
}

std::size_t TaskLayout::finish() const {
  if (nodes_.empty()) return threads_.size();
  const auto stuck = std::ranges::min_element(
      nodes_, {}, [](const auto& entry) { return std::pair(entry.second.is_placed, entry.first); });
  throw InputError(stuck->second.operation.where,
                   "this operation can never start: its requirements form a cycle");
}

bool TaskLayout::may_follow(const Task::Need& need) const {
  const Node& needed = nodes_.at(need.task);
  const Thread& thread = threads_[needed.thread];
  return needed.position >= thread.open_from &&
         (!thread.ends_in_compute || (thread.last == need.task && need.needs_end));
}

// Chooses the thread for the first task of a group: the lowest thread that the task can continue, or else a
// spare thread, or else a new one.
std::size_t TaskLayout::choose_thread(const Node& node) {
  std::size_t lowest = threads_.size();
  for (const auto& need : node.needs) {
    if (may_follow(need)) lowest = std::min(lowest, nodes_.at(need.task).thread);
  }
  for (const auto& need : node.needs) {
    auto& spare = nodes_.at(need.task).spare_threads;
    if (lowest < threads_.size() || spare.empty()) continue;
    lowest = spare.back();
    spare.pop_back();
  }
  if (lowest == threads_.size()) threads_.emplace_back();
  return lowest;
}

void TaskLayout::place(Node& node) {
  auto& siblings = node.needs.empty() ? roots_ : nodes_.at(node.needs.front().task).siblings;
  const auto [sibling, is_first] = siblings.try_emplace(node.needs);
  const Thread* beside = is_first ? nullptr : &threads_[sibling->second.thread];
  const bool leads_group = is_first || beside->last != sibling->second.number || beside->ends_in_compute ||
                           beside->open_from == beside->size;
  node.thread = leads_group ? choose_thread(node) : sibling->second.thread;
  sibling->second = {node.number, node.thread};

  Thread& thread = threads_[node.thread];
  if (std::ranges::binary_search(node.needs, Task::Need{thread.last, true}))
    nodes_.at(thread.last).blocks = true;
  if (leads_group) thread.open_from = thread.size;
  node.is_placed = true;
  node.position = thread.size++;
  node.blocks = thread.ends_in_compute = node.is_compute();
  thread.last = node.number;
  for (const auto& need : node.needs) meet(node, need, leads_group);

  std::vector<std::size_t> touched{node.thread};
  for (const auto& need : node.needs) touched.push_back(nodes_.at(need.task).thread);
  thread.unvisited.push_back(&node);
  for (const auto one : touched) visit_settled(threads_[one]);
}

void TaskLayout::meet(Node& node, const Task::Need& need, bool leads_group) {
  Node& needed = nodes_.at(need.task);
  if (leads_group && (node.thread != needed.thread || (need.needs_end && !needed.blocks))) {
    (need.needs_end ? needed.opens_at_end : needed.opens_at_start).push_back(node.number);
    ++node.gated;
  }

  // The last successor of a task inherits its spare threads, so that the number of threads does not grow with
  // the schedule.
  if (--needed.unplaced_followers > 0) return;
  std::ranges::move(std::exchange(needed.spare_threads, {}), std::back_inserter(node.spare_threads));
  if (needed.thread == node.thread || !may_follow(need)) return;
  threads_[needed.thread].open_from = threads_[needed.thread].size;
  node.spare_threads.push_back(needed.thread);
}

void TaskLayout::visit_settled(Thread& thread) {
  for (auto& queue = thread.unvisited; !queue.empty() && queue.front()->unplaced_followers == 0;
       queue.pop_front()) {
    visit_(*queue.front());
    nodes_.erase(nodes_.find(queue.front()->number));
  }
}

}  // namespace forerun::traces
