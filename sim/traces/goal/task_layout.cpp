#include "traces/goal/task_layout.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace forerun::traces {

void TaskLayout::add(TaskNumber number, const Task& task, std::vector<Task::Dependency> dependencies,
                     int successors) {
  Node& node = nodes_[number];
  static_cast<Task&>(node) = task;
  node.number = number;
  node.dependencies = std::move(dependencies);
  node.unplaced_successors = successors;
  for (const auto& dependency : node.dependencies) {
    Node& predecessor = nodes_[dependency.task];
    if (predecessor.is_placed) continue;
    predecessor.held_back.push_back(&node);
    ++node.unplaced_dependencies;
  }
  if (node.unplaced_dependencies > 0) return;
  for (std::map<TaskNumber, Node*> ready{{number, &node}}; !ready.empty();) {
    Node& next = *ready.extract(ready.begin()).mapped();
    for (Node* successor : next.held_back) {
      if (--successor->unplaced_dependencies == 0) ready.emplace(successor->number, successor);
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

bool TaskLayout::may_follow(const Task::Dependency& dependency) const {
  const Node& predecessor = nodes_.at(dependency.task);
  const Thread& thread = threads_[predecessor.thread];
  return predecessor.position >= thread.open_from &&
         (!thread.ends_in_compute || (thread.last == dependency.task && dependency.waits_for_end));
}

// Chooses the thread for the first task of a group: the lowest thread that the task can continue, or else a
// spare thread, or else a new one.
std::size_t TaskLayout::choose_thread(const Node& node) {
  std::size_t lowest = threads_.size();
  for (const auto& dependency : node.dependencies) {
    if (may_follow(dependency)) lowest = std::min(lowest, nodes_.at(dependency.task).thread);
  }
  for (const auto& dependency : node.dependencies) {
    auto& spare = nodes_.at(dependency.task).spare_threads;
    if (lowest < threads_.size() || spare.empty()) continue;
    lowest = spare.back();
    spare.pop_back();
  }
  if (lowest == threads_.size()) threads_.emplace_back();
  return lowest;
}

void TaskLayout::place(Node& node) {
  auto& siblings = node.dependencies.empty() ? roots_ : nodes_.at(node.dependencies.front().task).siblings;
  const auto [sibling, is_first] = siblings.try_emplace(node.dependencies);
  const Thread* sibling_thread = is_first ? nullptr : &threads_[sibling->second.thread];
  const bool leads_group = is_first || sibling_thread->last != sibling->second.number ||
                           sibling_thread->ends_in_compute ||
                           sibling_thread->open_from == sibling_thread->size;
  node.thread = leads_group ? choose_thread(node) : sibling->second.thread;
  sibling->second = {node.number, node.thread};

  Thread& thread = threads_[node.thread];
  if (std::ranges::binary_search(node.dependencies, Task::Dependency{thread.last, true}))
    nodes_.at(thread.last).blocks = true;
  if (leads_group) thread.open_from = thread.size;
  node.is_placed = true;
  node.position = thread.size++;
  node.blocks = thread.ends_in_compute = node.is_compute();
  thread.last = node.number;
  for (const auto& dependency : node.dependencies) enforce(node, dependency, leads_group);

  std::vector<std::size_t> affected_threads{node.thread};
  for (const auto& dependency : node.dependencies)
    affected_threads.push_back(nodes_.at(dependency.task).thread);
  thread.unvisited.push_back(&node);
  for (const auto thread_index : affected_threads) visit_ready(threads_[thread_index]);
}

void TaskLayout::enforce(Node& node, const Task::Dependency& dependency, bool leads_group) {
  Node& predecessor = nodes_.at(dependency.task);
  if (leads_group &&
      (node.thread != predecessor.thread || (dependency.waits_for_end && !predecessor.blocks))) {
    (dependency.waits_for_end ? predecessor.signals_at_end : predecessor.signals_at_start)
        .push_back(node.number);
    ++node.awaited_signals;
  }

  // The last successor of a task inherits its spare threads, so that the number of threads does not grow with
  // the schedule.
  if (--predecessor.unplaced_successors > 0) return;
  std::ranges::move(std::exchange(predecessor.spare_threads, {}), std::back_inserter(node.spare_threads));
  if (predecessor.thread == node.thread || !may_follow(dependency)) return;
  threads_[predecessor.thread].open_from = threads_[predecessor.thread].size;
  node.spare_threads.push_back(predecessor.thread);
}

void TaskLayout::visit_ready(Thread& thread) {
  for (auto& queue = thread.unvisited; !queue.empty() && queue.front()->unplaced_successors == 0;
       queue.pop_front()) {
    visit_(*queue.front());
    nodes_.erase(nodes_.find(queue.front()->number));
  }
}

}  // namespace forerun::traces
